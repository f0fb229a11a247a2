/* tests/support/test.h: cmocka, with tests that register themselves, and the helpers that many share. */
#ifndef BMOD_TESTS_SUPPORT_TEST_H
#define BMOD_TESTS_SUPPORT_TEST_H

#include "support/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

void test_register(const char *name, CMUnitTestFunction function);
/* One test for each file that matches; its state is the path. */
void test_register_files(const char *pattern, CMUnitTestFunction function);

/* Defines a test. It runs from the project's root. */
#define TEST(name) \
    static void name(void); \
    static void name##_entry(void **state) { \
        (void)state; \
        name(); \
    } \
    __attribute__((constructor)) static void name##_register(void) { test_register(#name, name##_entry); } \
    static void name(void)

/* Lives until the current test ends. */
Arena *test_arena(void);

/* Calls `release` on `resource` when the current test ends, also if it fails; the latest first. */
void test_defer(void (*release)(void *), void *resource);

/* A path in the current test's own folder, which is removed afterwards. */
const char *test_path(const char *name);
/* Writes that file and returns its path. */
const char *test_file(const char *name, const char *content);
const char *test_read(const char *path);

typedef struct {
    int status; /* 128 + the signal, if one ended it */
    const char *out, *err;
} TestRun;

/* The bmod that was built beside these tests. */
const char *test_bmod(void);
TestRun test_run_words(const char *const *words);
#define TEST_RUN(...) test_run_words((const char *const[]){__VA_ARGS__, NULL})
#define BMOD(...) TEST_RUN(test_bmod(), __VA_ARGS__)

/* |got - want| <= tolerance * max(1, |want|); equal infinities also agree, and a NaN never does. */
#define assert_close(got, want, tolerance) test_close(got, want, tolerance, #got, __FILE__, __LINE__)
void test_close(double got, double want, double tolerance, const char *what, const char *file, int line);

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
void test_contains(const char *text, const char *part, const char *file, int line);

#endif
