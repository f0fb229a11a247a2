/* present/report/copies.h: the rows that a predictive check looks at, where the likelihood weights them. A
 * row is copied in proportion to its weight, so every figure and statistic can count rows alike. */
#ifndef BMOD_PRESENT_REPORT_COPIES_H
#define BMOD_PRESENT_REPORT_COPIES_H

#include "analysis/study/question.h"

typedef struct {
    int64_t count;
    int64_t *indices; /* among the outcome's values */
    int *rounds;      /* copies of a row that differ in this are simulated independently */
    int n_rounds;
    bool is_observed; /* else the outcome is missing in every row, and all are taken */
    bool is_weighted;
} Copies;

/* No row is simulated more than `most_rounds` times. */
Copies copies_of(Arena *arena, Study *study, const Outcome *outcome, int most_rounds);

#endif
