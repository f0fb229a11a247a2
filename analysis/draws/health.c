#include "analysis/draws/health.h"

#include "analysis/draws/quantities.h"
#include "runtime/diagnostics/summary.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The summary warns from 1.01, which one of many parameters passes by chance. */
static const double doubtful_rhat = 1.05;

static BmodWords names_to_examine(const BmodDraws *draws, const json_t *manifest) {
    BmodWords names = {0};
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        if (c && !strcmp(column->variable, column[-1].variable)) continue;
        if (!strcmp(column->name, "lp__") || is_continuous_parameter(column, manifest))
            LIST_PUSH(draws->arena, names, column->variable);
    }
    return names;
}

double examine_draws(const BmodDraws *draws, const json_t *manifest, const char *name, BmodWords *warnings) {
    Arena *arena = draws->arena;
    if (draws->incomplete)
        LIST_PUSH(arena, *warnings,
                  arena_printf(arena, "%s is incomplete: %s", name,
                               draws->gap ? draws->gap : "its run did not finish."));
    if (draws->approximation_note)
        LIST_PUSH(arena, *warnings,
                  arena_printf(arena,
                               "%s is %s approximation, so its results may differ from a sampled fit's.",
                               name, draws->approximation_warning ? "a poor" : "an"));
    if (draws->is_exact || draws->approximation_note) return NAN;
    const BmodWords names = names_to_examine(draws, manifest);
    BmodError ignored;
    const BmodSummary *summary =
        names.count ? bmod_summarise(draws, &names, bmod_core_count(), &ignored) : NULL;
    if (!summary) return NAN;
    double worst = NAN;
    const char *culprit = NULL;
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        if (fmax(worst, estimate->of[BMOD_RHAT]) == estimate->of[BMOD_RHAT])
            culprit = estimate->column->shown;
        worst = fmax(worst, estimate->of[BMOD_RHAT]);
    }
    const bool is_one_chain = summary->chains.count == 1;
    if (worst > doubtful_rhat)
        LIST_PUSH(arena, *warnings,
                  arena_printf(
                      arena,
                      "The chain%s of %s %s not mixed (R-hat is %.2f for %s), so its results may be wrong.",
                      is_one_chain ? "" : "s", name, is_one_chain ? "has" : "have", worst, culprit));
    for (int c = 0; c < summary->chains.count && !(worst > doubtful_rhat); c++)
        if (summary->chains.items[c].is_stuck)
            LIST_PUSH(arena, *warnings,
                      arena_printf(arena, "Chain %" PRId64 " of %s never moved, so its results may be wrong.",
                                   summary->chains.items[c].id, name));
    if (summary->total.n_divergent)
        LIST_PUSH(arena, *warnings,
                  arena_printf(arena,
                               "%s has %" PRId64 " divergent draw%s, so it may miss part of the posterior.",
                               name, summary->total.n_divergent, summary->total.n_divergent == 1 ? "" : "s"));
    return worst;
}
