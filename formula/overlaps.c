/* Modified Gram-Schmidt. Each vector carries the combination of columns that it is, so the unit vectors' are
 * the columns of R^-1, where X = QR. */
#include "formula/overlaps.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_statistics_double.h>

/* A column is an alias if less than this part of its length is left. R's lm draws the same line. */
static const double least_remainder = 1e-7;

/* A coefficient's prior of 2.5 sd(y) / sd(x) can move it by VIF / (12.5 sqrt(n)) standard errors, where VIF
 * is the column's variance inflation factor. This allows about a quarter of one. The sd of a group effect
 * rests on the groups, which more rows do not make more. */
static double most_inflation(const Design *design, double n_rows) {
    enum { FEW_GROUPS = 10 };
    return 3 * sqrt(design->varies_by_group ? FEW_GROUPS : n_rows);
}

/* A trial has enough rows to tell the columns apart, and to show that a VIF is under a dozen. */
enum { TRIAL_ROWS_PER_COLUMN = 20, TRIAL_ROWS_PER_ROOT = 4 };

/* Copies `n` of a column's numbers, `stride` apart, and returns their length. */
static double load_column(const Design *design, int column, int n, int stride, double *vector) {
    const double *numbers = design->columns.items[column].value->numbers;
    const double centre = design->has_intercept ? gsl_stats_mean(numbers, (size_t)stride, (size_t)n) : 0;
    for (int i = 0; i < n; i++) vector[i] = numbers[(size_t)i * (size_t)stride] - centre;
    return cblas_dnrm2(n, vector, 1);
}

/* Judges by every `stride`th row, and returns whether any column overlaps. */
static bool find_overlaps(const Sample *sample, const Design *design, int stride, Overlap *overlaps) {
    const int n_rows = (int)sample->rows.count, n = n_rows / stride, n_columns = design->columns.count;
    const int size = n + n_columns;
    Arena *scratch = arena_new();
    double *basis = arena_alloc(scratch, (size_t)n_columns, (size_t)size * sizeof *basis), *next = basis;
    double *whole = ARENA_ARRAY(scratch, double, n_rows);
    for (int c = 0; c < n_columns; c++) {
        overlaps[c] = (Overlap){.length = load_column(design, c, n_rows, 1, whole)};
        load_column(design, c, n, stride, next);
        for (int k = 0; k < n_columns; k++) next[n + k] = k == c;
        for (const double *unit = basis; unit < next; unit += size)
            cblas_daxpy(size, -cblas_ddot(n, unit, 1, next, 1), unit, 1, next, 1);
        const double remainder = overlaps[c].remainder = cblas_dnrm2(n, next, 1);
        if (remainder > least_remainder * overlaps[c].length) {
            cblas_dscal(size, 1 / remainder, next, 1);
            next += size;
        } else {
            cblas_dscal(c, -1, next + n, 1);
            overlaps[c].weights = arena_copy(sample->arena, next + n, (size_t)c + 1, sizeof *next);
        }
    }
    const int rank = (int)((next - basis) / size);
    bool overlap = rank < n_columns;
    for (int c = 0; c < n_columns; c++) {
        if (overlaps[c].weights) continue;
        /* (X'X)^-1 = R^-1 R^-T, whose diagonal has 1 / (the squared length that the others leave). */
        const double own_length = 1 / cblas_dnrm2(rank, basis + n + c, size);
        if (pow(overlaps[c].length / own_length, 2) <= most_inflation(design, n_rows)) continue;
        overlaps[c].own_spread = own_length / sqrt(n_rows);
        overlap = true;
    }
    arena_free(scratch);
    return overlap;
}

/* What the others leave of a column only grows with more rows. So columns that do not overlap in a few rows
 * do not in all, which spares most large tables the full cost. */
const Overlap *overlaps_of(const Sample *sample, const Design *design) {
    Overlap *overlaps = ARENA_ARRAY(sample->arena, Overlap, design->columns.count);
    const double n_rows = (double)sample->rows.count;
    const double n_tried =
        fmax(TRIAL_ROWS_PER_COLUMN * design->columns.count, TRIAL_ROWS_PER_ROOT * sqrt(n_rows));
    const int stride = (int)(n_rows / n_tried) | 1;
    if (find_overlaps(sample, design, stride, overlaps) && stride > 1)
        find_overlaps(sample, design, 1, overlaps);
    return overlaps;
}

double overlaps_unexplained(const Sample *sample, const Design *design, const Value *value) {
    const int n_columns = design->columns.count;
    const double n_free = (double)sample->rows.count - 1;
    if (n_free <= n_columns) return 1;
    Design widened = {.has_intercept = true};
    for (int c = 0; c < n_columns; c++) LIST_PUSH(sample->arena, widened.columns, design->columns.items[c]);
    LIST_PUSH(sample->arena, widened.columns, ((Predictor){.value = value}));
    Overlap *overlaps = ARENA_ARRAY(sample->arena, Overlap, n_columns + 1);
    find_overlaps(sample, &widened, 1, overlaps);
    const Overlap *last = &overlaps[n_columns];
    return last->length > 0 ? last->remainder / last->length * sqrt(n_free / (n_free - n_columns)) : 1;
}
