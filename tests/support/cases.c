#include "tests/support/cases.h"

#include <string.h>

Directives directives_in(const char *text, const char *key) {
    Arena *arena = test_arena();
    const char *opening = arena_printf(arena, "// %s: ", key);
    Directives found = {0};
    char *rest = arena_printf(arena, "%s", text);
    for (int line = 1; rest; line++) {
        const char *comment = strstr(strsep(&rest, "\n"), opening);
        if (comment) LIST_PUSH(arena, found, ((Directive){comment + strlen(opening), line}));
    }
    return found;
}

const char *directive_or(const char *text, const char *key, const char *otherwise) {
    const Directives found = directives_in(text, key);
    return found.count ? found.items[0].text : otherwise;
}
