#include "codegen/target.h"

#include "support/arena.h"

#include <string.h>

#if defined(__x86_64__)
#define NATIVE_FLAG "-march=native"
#define NAMES "native, x86-64, x86-64-v2, x86-64-v3 (AVX2) and x86-64-v4 (AVX-512)"

static const Target levels[] = {
    {"x86-64", "-march=x86-64", 2, "__builtin_ia32_movmskpd((reals)(m))", 0},
    {"x86-64-v2", "-march=x86-64-v2", 2, "__builtin_ia32_movmskpd((reals)(m))", 0},
    {"x86-64-v3", "-march=x86-64-v3", 4, "__builtin_ia32_movmskpd256((reals)(m))", 0},
    {"x86-64-v4", "-march=x86-64-v4", 8, "__builtin_ia32_cvtq2mask512(m)", 0},
};
#else
#define NATIVE_FLAG "-mcpu=native"
#define NAMES "native and generic"

static const Target levels[] = {{"generic", "-mtune=generic", 2, NULL, 0}};
#endif

static bool is_here(BmodExtensions extensions) { return !(extensions & ~bmod_extensions_here()); }

static int host_level(void) {
    int level = COUNT_OF(levels) - 1;
    while (level > 0 && !is_here(bmod_extensions_of_level(level + 1))) level--;
    return level;
}

static int level_named(const char *name) {
    int level = 0;
    while (level < COUNT_OF(levels) && strcmp(levels[level].name, name) != 0) level++;
    return level;
}

bool target_find(const char *name, Target *target, BmodError *error) {
    if (!name || strcmp(name, "native") == 0) {
        *target = levels[host_level()];
        target->name = "native";
        target->cc_flag = NATIVE_FLAG;
        target->extensions = bmod_extensions_here();
        return true;
    }
    int level = level_named(name);
    if (level == COUNT_OF(levels))
        return bmod_fail(error, "'%s' is not a processor; the names are " NAMES, name);
    *target = levels[level];
    target->extensions = bmod_extensions_of_level(level + 1);
    return true;
}

bool target_runs_here(const Target *target) { return is_here(target->extensions); }
