/* tests/course/rows.h: whole rows of a summary against their right answers. */
#ifndef BMOD_TESTS_COURSE_ROWS_H
#define BMOD_TESTS_COURSE_ROWS_H

#include "tests/course/course.h"

/* Mean, sd and three quantiles, each with its tolerance. */
typedef struct {
    const char *variable;
    double cells[5][2];
} Row;

void check_rows(const json_t *summary, const char *lower, const char *upper, const Row *rows, int count);

#define CHECK_ROWS(summary, lower, upper, ...) \
    check_rows(summary, lower, upper, (Row[]){__VA_ARGS__}, COUNT_OF(((Row[]){__VA_ARGS__})))
#define CHECK_FIT(fit, ...) CHECK_ROWS(BMOD_JSON("summary", fit), "q2.5", "q97.5", __VA_ARGS__)

#endif
