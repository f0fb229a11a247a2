#include "analysis/summary.h"

#include "analysis/draws/derived.h"
#include "analysis/prediction/r_squared.h"
#include "runtime/owned.h"
#include "support/parallel.h"

static BmodDraws *r_squared_draws(Study *study, BmodError *error) {
    int count = 0;
    const RSquared *all = study_r_squared(study, &count, error);
    if (!all) return NULL;
    BmodWords names = {0};
    LIST(const double *) series = {0};
    for (int i = 0; i < count; i++) {
        const char *outcome = count > 1 ? arena_printf(study->arena, "[%s]", all[i].outcome) : "";
        if (all[i].by_model) {
            LIST_PUSH(study->arena, names, arena_printf(study->arena, "R2%s", outcome));
            LIST_PUSH(study->arena, series, all[i].by_model);
        }
        LIST_PUSH(study->arena, names, arena_printf(study->arena, "R2_residual%s", outcome));
        LIST_PUSH(study->arena, series, all[i].by_residuals);
    }
    if (count) return derived_draws_of(study->draws, names, series.items, error);
    bmod_fail(error, "there is no R-squared: it needs an outcome that has a mean, and three rows or more");
    return NULL;
}

BmodSummary *fit_summary(Arena *arena, const BmodFit *fit, BmodSummaryRequest request, bool with_r_squared,
                         BmodError *error) {
    BmodSummary *summary = bmod_summarise_as(bmod_fit_view(arena, fit), &request, bmod_core_count(), error);
    if (summary) bmod_add_words(arena, &summary->warnings, &fit->warnings);
    if (!summary || !with_r_squared) return summary;
    Study *study = study_of_fit(arena, fit, error);
    const BmodDraws *r_squared = study ? bmod_own_draws(arena, r_squared_draws(study, error)) : NULL;
    request.names = (BmodWords){0};
    const BmodSummary *more = r_squared ? bmod_summarise_as(r_squared, &request, 1, error) : NULL;
    for (int e = 0; more && e < more->estimates.count; e++)
        LIST_PUSH(arena, summary->estimates, more->estimates.items[e]);
    return more ? summary : NULL;
}
