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

/* A file of many cases. Each starts at the margin, and goes on over the lines that are indented by four
 * spaces. A comment at the margin is for the reader; every other is an expectation, `// KEY: TEXT`, in which
 * `\n` stands for a line break. An entry that holds `...` and expects nothing is the frame of the cases below
 * it, each of which takes the place of the dots. */
typedef struct {
    const char *key, *text;
    int line; /* of the case's code, from 1: the one that it is on, or under */
} Expectation;

typedef struct {
    const char *place; /* "file:line" */
    const char *code;  /* without the expectations */
    const char *frame; /* joined into one line, so that it moves no line of the code */
    LIST(Expectation) expectations;
} FileCase;
typedef LIST(FileCase) FileCases;

/* Fails the test if the file has no case, or a case has no expectation. */
FileCases cases_in(const char *path);
/* The frame with `code` in place of its dots. */
const char *framed(const char *frame, const char *code);

#endif
