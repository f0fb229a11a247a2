/* Leaves out the columns of a design that the earlier ones determine, and records how they do. */
#include "formula/overlaps.h"

#include <gsl/gsl_statistics_double.h>

/* As parts of an alias's own size: a term of its relation that is mere rounding, and how closely a new row
 * must keep the relation. */
static const double negligible = 1e-9, closeness = 1e-6;

/* 0.99999999999997 is 1. */
static double tidied(double number) {
    const double round = rounded_to_digits(number, 6);
    return fabs(round - number) <= negligible * fabs(number) ? round : rounded_to_digits(number, 12);
}

static Alias alias_of(const Sample *sample, const Design *design, const Overlap *overlaps, int column) {
    const Predictor *columns = design->columns.items;
    const size_t n = (size_t)sample->rows.count;
    const Overlap *overlap = &overlaps[column];
    const double *numbers = columns[column].value->numbers;
    Alias alias = {.column = columns[column]};
    double *rest = arena_copy(sample->arena, numbers, n, sizeof *rest);
    bool is_whole = alias.column.is_indicator;
    for (int c = 0; c < column; c++) {
        if (fabs(overlap->weights[c]) * overlaps[c].length <= negligible * overlap->length) continue;
        const double weight = tidied(overlap->weights[c]);
        LIST_PUSH(sample->arena, alias.parts, ((AliasPart){weight, columns[c]}));
        for (size_t i = 0; i < n; i++) rest[i] -= weight * columns[c].value->numbers[i];
        is_whole &= columns[c].is_indicator;
    }
    const double size = overlap->length > 0 ? overlap->length / sqrt((double)n) : fabs(numbers[0]);
    const double mean = gsl_stats_mean(rest, 1, n);
    if (design->has_intercept && fabs(mean) > negligible * size) alias.constant = tidied(mean);
    double worst = 0;
    for (size_t i = 0; i < n; i++) worst = fmax(worst, fabs(rest[i] - alias.constant));
    if (!is_whole || worst > 0) alias.tolerance = pow(10, ceil(log10(fmax(closeness * size, 2 * worst))));
    return alias;
}

/* Why the column tells nothing by itself, or NULL. */
static const char *blank_reason(const Sample *sample, const Design *design, const Value *value) {
    if (!value_is_constant(sample, value)) return NULL;
    if (value->numbers[0] == 0) return "it is 0 in every row";
    return design->has_intercept ? "it is the same in every row, as the intercept is" : NULL;
}

/* Once the columns can fit any outcome, all further ones are aliases, however much each may matter. But an
 * alias among the cells of a table, even of one with a row for each cell, stands for a cell that is empty. */
static bool has_too_few_rows(const Sample *sample, const Design *design, const Overlap *overlaps) {
    int rank = design->has_intercept;
    bool has_surplus = false;
    for (int c = 0; c < design->columns.count; c++) {
        const Predictor *column = &design->columns.items[c];
        rank += !overlaps[c].weights;
        has_surplus |= overlaps[c].weights && overlaps[c].length > 0 &&
                       !(column->is_indicator && column->is_interaction);
    }
    return has_surplus && rank >= sample->rows.count;
}

void design_drop_aliases(const Sample *sample, Design *design, BmodWords *warnings) {
    Arena *arena = sample->arena;
    const Predictors all = design->columns;
    if (!all.count) return;
    const Overlap *overlaps = overlaps_of(sample, design);
    const bool lacks_rows = has_too_few_rows(sample, design, overlaps);
    if (lacks_rows)
        LIST_PUSH(arena, *warnings,
                  "There are more coefficients than rows, so the estimates rest on the priors.");
    Predictors kept = {0};
    for (int c = 0; c < all.count; c++) {
        Predictor column = all.items[c];
        const char *reason = blank_reason(sample, design, column.value);
        if (!reason && overlaps[c].weights && !lacks_rows)
            reason = "the columns before it determine it, and their coefficients include its effect";
        if (reason) {
            LIST_PUSH(arena, *warnings,
                      arena_printf(arena, "%s is left out: %s.", text_shown(arena, column.label), reason));
            LIST_PUSH(arena, design->aliases, alias_of(sample, design, overlaps, c));
        } else {
            if (!lacks_rows) column.own_spread = overlaps[c].own_spread;
            LIST_PUSH(arena, kept, column);
        }
    }
    design->columns = kept;
}
