#include "abi/processor.h"

#include <string.h>

#if defined(__x86_64__)
/* glibc's inline function shifts a signed 1 into bit 31. */
// NOLINTNEXTLINE(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
static inline bool x86_cpu_active(unsigned index) __attribute__((no_sanitize("shift")));
#include <sys/platform/x86.h>

enum { IN_NO_LEVEL = 9 };

#define EXTENSION(name, level) \
    { #name, x86_cpu_##name, level }

/* In the order of their bits. */
static const struct {
    const char *name;
    unsigned index;
    int level;
} extensions[] = {EXTENSION(SSE3, 2),
                  EXTENSION(SSSE3, 2),
                  EXTENSION(SSE4_1, 2),
                  EXTENSION(SSE4_2, 2),
                  EXTENSION(POPCNT, 2),
                  EXTENSION(AVX, 3),
                  EXTENSION(AVX2, 3),
                  EXTENSION(FMA, 3),
                  EXTENSION(BMI1, 3),
                  EXTENSION(BMI2, 3),
                  EXTENSION(F16C, 3),
                  EXTENSION(LZCNT, 3),
                  EXTENSION(MOVBE, 3),
                  EXTENSION(AVX512F, 4),
                  EXTENSION(AVX512BW, 4),
                  EXTENSION(AVX512CD, 4),
                  EXTENSION(AVX512DQ, 4),
                  EXTENSION(AVX512VL, 4),
                  EXTENSION(AVX512_VBMI, IN_NO_LEVEL),
                  EXTENSION(AVX512_VBMI2, IN_NO_LEVEL),
                  EXTENSION(AVX512_IFMA, IN_NO_LEVEL),
                  EXTENSION(AVX512_VNNI, IN_NO_LEVEL),
                  EXTENSION(AVX512_BITALG, IN_NO_LEVEL),
                  EXTENSION(AVX512_VPOPCNTDQ, IN_NO_LEVEL),
                  EXTENSION(AVX512_FP16, IN_NO_LEVEL),
                  EXTENSION(AVX_VNNI, IN_NO_LEVEL),
                  EXTENSION(GFNI, IN_NO_LEVEL),
                  EXTENSION(SSE4A, IN_NO_LEVEL),
                  EXTENSION(FMA4, IN_NO_LEVEL),
                  EXTENSION(XOP, IN_NO_LEVEL),
                  EXTENSION(TBM, IN_NO_LEVEL)};

enum { N_EXTENSIONS = sizeof extensions / sizeof *extensions };

BmodExtensions bmod_extensions_here(void) {
    BmodExtensions found = 0;
    for (int i = 0; i < N_EXTENSIONS; i++) found |= (BmodExtensions)x86_cpu_active(extensions[i].index) << i;
    return found;
}

BmodExtensions bmod_extensions_of_level(int level) {
    BmodExtensions found = 0;
    for (int i = 0; i < N_EXTENSIONS; i++) found |= (BmodExtensions)(extensions[i].level <= level) << i;
    return found;
}

bool bmod_check_extensions(BmodExtensions needed, BmodError *error) {
    const BmodExtensions lacking = needed & ~bmod_extensions_here();
    char names[N_EXTENSIONS * sizeof " AVX512_VPOPCNTDQ"] = "", *end = names;
    for (int i = 0; i < N_EXTENSIONS; i++)
        if (lacking >> i & 1) end = stpcpy(stpcpy(end, " "), extensions[i].name);
    return !lacking || bmod_fail(error,
                                 "the model was compiled for a processor with instructions that this one "
                                 "lacks:%s. Build it again, here or with --cpu x86-64-v2",
                                 names);
}
#else
BmodExtensions bmod_extensions_here(void) { return 0; }

BmodExtensions bmod_extensions_of_level(int level) {
    (void)level;
    return 0;
}

bool bmod_check_extensions(BmodExtensions needed, BmodError *error) {
    (void)needed, (void)error;
    return true;
}
#endif
