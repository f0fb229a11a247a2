/* Finds the columns of a design that the earlier ones determine, by modified Gram-Schmidt. */
#include "formula/design.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_statistics_double.h>

/* A column is an alias if less than this part of its length is left. R's lm draws the same line. */
static const double least_remainder = 1e-7;
enum { TRIAL_ROWS_PER_COLUMN = 20 };

/* Looks at `n` rows, `stride` apart. Returns how many columns are aliases there. */
static int mark_aliases(const Design *design, int n, size_t stride, bool *is_alias) {
    Arena *scratch = arena_new();
    double *basis = arena_alloc(scratch, (size_t)design->columns.count, (size_t)n * sizeof *basis);
    double *next = basis;
    int count = 0;
    for (int c = 0; c < design->columns.count; c++) {
        const double *numbers = design->columns.items[c].value->numbers;
        const double centre = design->has_intercept ? gsl_stats_mean(numbers, stride, (size_t)n) : 0;
        for (int i = 0; i < n; i++) next[i] = numbers[(size_t)i * stride] - centre;
        const double length = cblas_dnrm2(n, next, 1);
        for (const double *unit = basis; unit < next; unit += n)
            cblas_daxpy(n, -cblas_ddot(n, unit, 1, next, 1), unit, 1, next, 1);
        const double remainder = cblas_dnrm2(n, next, 1);
        is_alias[c] = remainder <= least_remainder * length;
        count += is_alias[c];
        if (is_alias[c]) continue;
        cblas_dscal(n, 1 / remainder, next, 1);
        next += n;
    }
    arena_free(scratch);
    return count;
}

/* Columns that are independent in a few rows are so in all, which spares most large tables the full cost. */
static void find_aliases(const Sample *sample, const Design *design, bool *is_alias) {
    const int n = (int)sample->rows.count, stride = (n / (TRIAL_ROWS_PER_COLUMN * design->columns.count)) | 1;
    if (mark_aliases(design, n / stride, (size_t)stride, is_alias) && stride > 1)
        mark_aliases(design, n, 1, is_alias);
}

/* Why the column tells nothing by itself, or NULL. */
static const char *blank_reason(const Sample *sample, const Design *design, const Value *value) {
    if (!value_is_constant(sample, value)) return NULL;
    if (value->numbers[0] == 0) return "it is 0 in every row";
    return design->has_intercept ? "it is the same in every row, as the intercept is" : NULL;
}

void design_drop_aliases(const Sample *sample, Design *design, BmodWords *warnings) {
    Arena *arena = sample->arena;
    const Predictors all = design->columns;
    if (!all.count) return;
    bool *is_alias = ARENA_ARRAY(arena, bool, all.count);
    /* With too few rows the last columns are always aliases, however much each may matter. */
    if (all.count + design->has_intercept <= sample->rows.count)
        find_aliases(sample, design, is_alias);
    else
        LIST_PUSH(arena, *warnings,
                  "There are more coefficients than rows, so the estimates rest on the priors.");
    design->columns = (Predictors){0};
    for (int c = 0; c < all.count; c++) {
        const char *reason = blank_reason(sample, design, all.items[c].value);
        if (!reason && is_alias[c])
            reason = "the columns before it determine it, and their coefficients include its effect";
        if (reason)
            LIST_PUSH(
                arena, *warnings,
                arena_printf(arena, "%s is left out: %s.", text_shown(arena, all.items[c].label), reason));
        else
            LIST_PUSH(arena, design->columns, all.items[c]);
    }
}
