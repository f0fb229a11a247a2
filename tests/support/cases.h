/* tests/support/cases.h: tests that are files of the language, with what is expected in their comments. */
#ifndef BMOD_TESTS_SUPPORT_CASES_H
#define BMOD_TESTS_SUPPORT_CASES_H

#include "tests/support/test.h"

/* Defines a test for each file that matches a pattern of the shell, named by its `path`. */
#define TEST_FILES(name, pattern) \
    static void name(const char *path); \
    static void name##_entry(void **state) { name(*state); } \
    __attribute__((constructor)) static void name##_register(void) { \
        test_register_files(pattern, name##_entry); \
    } \
    static void name(const char *path)

/* A comment such as `// error: text`. */
typedef struct {
    const char *text;
    int line; /* from 1 */
} Directive;
typedef LIST(Directive) Directives;

/* The comments `// KEY: ...` of a text, in order. */
Directives directives_in(const char *text, const char *key);
/* The text of the first, or `otherwise`. */
const char *directive_or(const char *text, const char *key, const char *otherwise);

#endif
