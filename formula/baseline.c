/* The baseline hazard of the family cox: cubic M-splines, with their knots where brms has them. */
#include "formula/regression.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>

enum { CUBIC_ORDER = 4, DEFAULT_SPLINES = 5, MOST_SPLINES = 50 };

/* The outer knots lie this part of the range beyond the times. */
static const double margin = 0.02;

/* At quantiles of the times. Those that ties make equal count once. */
static BmodWords knots_of(const Sample *sample, const Value *outcome, int n_intervals) {
    const size_t n = (size_t)sample->rows.count;
    double *times = arena_copy(sample->arena, outcome->numbers, n, sizeof *times), last = -1;
    gsl_sort(times, 1, n);
    const double beyond = margin * (times[n - 1] - times[0]);
    BmodWords knots = {0};
    for (int k = 0; k <= n_intervals; k++) {
        double knot = gsl_stats_quantile_from_sorted_data(times, 1, n, (double)k / n_intervals);
        if (k == 0) knot = fmax(knot - beyond, 0);
        if (k == n_intervals) knot += beyond;
        knot = rounded_to_digits(knot, 12);
        if (knot > last) LIST_PUSH(sample->arena, knots, written_number(sample->arena, knot));
        last = knot;
    }
    return knots;
}

bool regression_write_baseline(Regression *it) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    const Node *node = it->sample.equation->additions[ADDITION_BHAZ];
    FormulaCall call;
    int n_splines = DEFAULT_SPLINES;
    if (node && !(call_match(arena, it->sample.error, node, "df?", &call) &&
                  call_whole(&call, "df", CUBIC_ORDER, MOST_SPLINES, &n_splines)))
        return false;
    const BmodWords knots = knots_of(&it->sample, it->response.outcome, n_splines - CUBIC_ORDER + 1);
    draft_comment(draft, PART_PRIORS,
                  "Each spline's share of the baseline hazard, which adds up to 1 between the outer knots.");
    const char *shares =
        draft_simplex(draft, PART_PRIORS, (PriorTarget){regression_stem(it, "sbhaz"), .class = "sbhaz"},
                      knots.count + CUBIC_ORDER - 2);
    if (shares)
        regression_fill_in(it, "baseline",
                           arena_printf(arena, "%s, [%s]'", shares, bmod_join(arena, &knots, ", ")));
    return shares;
}
