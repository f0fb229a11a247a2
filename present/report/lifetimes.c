/* The check of a right-censored outcome that needs no completed values. */
#include "analysis/prediction/kaplan_meier.h"
#include "present/report/replicas.h"

enum { N_TIMES = 120, MOST_SETS = 200 };

/* False unless some row is censored, and all such on the right. */
static bool list_recorded(const Replicas *replicas, double *values, bool *is_limit) {
    const Outcome *outcome = replicas->outcome;
    bool has_limit = false;
    for (int64_t i = 0; i < replicas->n_rows; i++) {
        const int64_t index = replicas->slots[i] - outcome->offset;
        const CensoredSide side = outcome_censoring(outcome, index);
        if (side && side != CENSORED_RIGHT) return false;
        has_limit |= is_limit[i] = side;
        values[i] = side ? outcome->observations[index].above : outcome->observed[index];
    }
    return has_limit;
}

/* It is not judged: where censoring goes with the predictors, the curve departs from even a right model's. */
void add_kaplan_meier(Section *section, const Replicas *replicas) {
    Arena *arena = section->page->arena;
    double *values = bmod_array_in(arena, replicas->n_rows), times[N_TIMES], observed[N_TIMES];
    bool *is_limit = ARENA_ARRAY(arena, bool, replicas->n_rows);
    if (!list_recorded(replicas, values, is_limit)) return;
    const BmodSorted sorted = sorted_draws(arena, values, replicas->n_rows);
    if (!sorted.count) return;
    const double first = sorted.values[0], range = sorted.values[sorted.count - 1] - first;
    for (int t = 0; t < N_TIMES; t++) times[t] = first + range * (t - 1) / (N_TIMES - 2);
    kaplan_meier(values, is_limit, replicas->n_rows, times, N_TIMES, observed);
    const int n_sets = replicas->n_sets < MOST_SETS ? replicas->n_sets : MOST_SETS;
    double *simulated = bmod_array_in(arena, (int64_t)n_sets * N_TIMES);
    for (int64_t i = 0; i < n_sets; i++)
        kaplan_meier(replica(replicas, (int)(i * replicas->n_sets / n_sets)), NULL, replicas->n_rows, times,
                     N_TIMES, simulated + i * N_TIMES);
    const Spread spread = spread_of(arena, simulated, n_sets, N_TIMES);
    Panel *panel = figure_add_panel(outcome_figure(section, replicas, "kaplan-meier", "survival"), NULL,
                                    (Axis){.label = replicas->categories.name},
                                    (Axis){"Share with a greater value", .includes_zero = true});
    PLOT(panel, MARK_BAND, N_TIMES, times, .low = spread.low, .high = spread.high, .label = "Simulated: 90%");
    PLOT(panel, MARK_LINE, N_TIMES, times, observed, .colour = COLOUR_INK, .size = 2,
         .label = "Observed (Kaplan-Meier)");
}
