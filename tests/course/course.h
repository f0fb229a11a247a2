/* tests/course/course.h: for tests that hold the analyses of models/course to their right answers. A
 * tolerance is four Monte Carlo standard errors at an effective sample size of 1000. */
#ifndef BMOD_TESTS_COURSE_COURSE_H
#define BMOD_TESTS_COURSE_COURSE_H

#include "tests/support/test.h"

#include <jansson.h>

#define COURSE(name) "models/course/" name

/* Runs bmod with these words and `--seed 1 -o FIT`, which must succeed, and returns the new FIT. */
const char *fit_words(const char *const *words);
#define FIT(...) fit_words((const char *const[]){__VA_ARGS__, NULL})

/* What a command printed; it must have succeeded. */
const json_t *printed_json(TestRun run);
#define BMOD_JSON(...) printed_json(BMOD(__VA_ARGS__, "--json"))

/* The number at a path of keys and positions such as "0/probability", which must be there. */
double number_at(const json_t *root, const char *path);

/* A statistic of one variable, from what `summary --json` printed. */
double statistic_of(const json_t *summary, const char *variable, const char *statistic);

/* |got - want| <= tolerance */
#define assert_within(got, want, tolerance) test_within(got, want, tolerance, #got, __FILE__, __LINE__)
void test_within(double got, double want, double tolerance, const char *what, const char *file, int line);

#endif
