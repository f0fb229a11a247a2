#include "analysis/loo/standings.h"

#include "analysis/loo/counts.h"
#include "analysis/loo/remarks.h"
#include "analysis/loo/shared.h"
#include "analysis/loo/stacking.h"
#include "analysis/study/held_out.h"

#include <inttypes.h>
#include <math.h>

static bool check_comparable(Loo *const *loos, int count, BmodError *error) {
    const Loo *with_question = NULL;
    for (int f = 0; f < count; f++) {
        const Loo *loo = loos[f];
        if (loo->is_shared) continue;
        if (with_question && loo->question &&
            !question_same_points(with_question->question, loo->question, error))
            return bmod_reword(error, "cannot compare %s and %s: %s", with_question->name, loo->name,
                               error->text);
        if (!with_question && loo->question) with_question = loo;
        if (loo->n_points != loos[0]->n_points)
            return bmod_fail(error, "cannot compare %s and %s: they have %" PRId64 " and %" PRId64 " points",
                             loos[0]->name, loo->name, loos[0]->n_points, loo->n_points);
    }
    return true;
}

static LooTotal difference_of(const Loo *loo, const double *values, const double *best, double *scratch) {
    if (values == best) return (LooTotal){0, 0};
    for (int64_t i = 0; i < loo->n_points; i++) scratch[i] = values[i] - best[i];
    return loo_total(loo, scratch);
}

LooStanding *loo_compare(Arena *arena, Loo *const *loos, int count, BmodError *error) {
    if (!check_comparable(loos, count, error)) return NULL;
    LooStanding *standings = ARENA_ARRAY(arena, LooStanding, count);
    const double **pointwise = ARENA_ARRAY(arena, const double *, count);
    const Loo *best = loos[0];
    bool are_counted = true;
    for (int f = 0; f < count; f++) are_counted &= loos[f]->counts != NULL;
    for (int f = 0; f < count; f++) {
        const double own = loos[f]->total_elpd_loo.estimate;
        for (int other = 0; other < count; other++)
            standings[f].rank += other < f ? loos[other]->total_elpd_loo.estimate >= own
                                           : loos[other]->total_elpd_loo.estimate > own;
        if (standings[f].rank == 0) best = loos[f];
        pointwise[f] = are_counted ? loo_by_observation(loos[f], loos[f]->elpd_loo) : loos[f]->elpd_loo;
    }
    const int64_t n = best->n_points;
    double *weights = bmod_array_in(arena, count), *scratch = bmod_array_in(arena, n);
    stacking_weights(pointwise, count, are_counted ? loo_count_observations(best) : n, weights);
    for (int f = 0; f < count; f++) {
        standings[f].difference = difference_of(best, loos[f]->elpd_loo, best->elpd_loo, scratch);
        standings[f].waic_difference = difference_of(best, loos[f]->elpd_waic, best->elpd_waic, scratch);
        standings[f].weight = weights[f];
    }
    return standings;
}

int loo_with_rank(const LooStanding *standings, int rank) {
    int f = 0;
    while (standings[f].rank != rank) f++;
    return f;
}

/* Below a difference of 4 its standard error is itself unreliable (Sivula, Magnusson, Matamoros and Vehtari).
 */
const char *loo_verdict(Arena *arena, Loo *const *loos, const LooStanding *standings) {
    const int second = loo_with_rank(standings, 1);
    const Loo *best = loos[loo_with_rank(standings, 0)], *next = loos[second];
    const LooTotal gap = standings[second].difference;
    if (best->n_unreliable || next->n_unreliable)
        return arena_printf(arena,
                            "%s and %s cannot be ranked, since some points are unreliable: see the warnings.",
                            best->name, next->name);
    if (best->is_unmixed || next->is_unmixed)
        return arena_printf(arena, "%s and %s cannot be ranked, since the chains of %s have not mixed.",
                            best->name, next->name, best->is_unmixed ? best->name : next->name);
    if (gap.estimate > -4)
        return arena_printf(arena, "%s and %s predict about equally well.", best->name, next->name);
    if (!(-gap.estimate > 2 * gap.se))
        return arena_printf(arena, "%s is ahead of %s, but by less than two standard errors.", best->name,
                            next->name);
    return arena_printf(arena, "%s predicts best, %.1f standard errors ahead of %s%s.", best->name,
                        -gap.estimate / gap.se, next->name,
                        loo_lumps_weights(best) || loo_lumps_weights(next)
                            ? ", but weighted rows were left out whole: see the warnings"
                            : "");
}

double loo_worst_k(const Loo *loo) {
    double worst = -INFINITY;
    for (int64_t i = 0; i < loo->n_points; i++) worst = fmax(worst, loo->pareto_k[i]);
    return worst == -INFINITY && loo->n_unreliable ? NAN : worst;
}

const char *compare_request_conflict(const CompareRequest *request) {
    const SplitRequest *split = &request->split;
    if (split->time && (split->group || split->n_folds))
        return "--future goes with neither --folds nor --leave-out";
    if (split->n_first && !split->time) return "--after needs --future";
    if (split->table && !split->time && !split->group) return "--data needs --leave-out or --future";
    if (split->n_folds == 1 || split->n_folds < 0 || split->n_first < 0)
        return "--folds or --after is too low";
    return request->only_weighs && split_is_requested(split)
               ? "--no-mending is for leaving out one row at a time"
               : NULL;
}

static bool cross_validate(const Comparison *comparison, const CompareRequest *request, BmodError *error) {
    Arena *arena = comparison->arena;
    const Question **points = ARENA_ARRAY(arena, const Question *, comparison->count);
    for (int f = 0; f < comparison->count; f++)
        if (!(points[f] = comparison->loos[f]->question))
            return bmod_fail(error, "%s holds only draws, and a refit needs a fit's directory",
                             comparison->loos[f]->name);
    Split *split = ARENA_NEW(arena, Split);
    if (!split_new(arena, &request->split, points, comparison->count, comparison->loos[0]->is_shared, split,
                   error))
        return false;
    for (int f = 0; f < comparison->count; f++) {
        Loo *loo = comparison->loos[f];
        Split *own = ARENA_NEW(arena, Split);
        *own = split_widened(arena, split, loo->is_shared, loo->n_points);
        if (!loo_cross_validate(loo, own, request->mending, error)) return false;
    }
    return true;
}

static bool score_again(const Comparison *comparison, const CompareRequest *request, BmodError *error) {
    if (split_is_requested(&request->split)) return cross_validate(comparison, request, error);
    for (int f = 0; f < comparison->count; f++) {
        Loo *loo = comparison->loos[f];
        if (!request->only_weighs && !loo_mend(loo, request->mending, error)) return false;
        if (loo->is_shared) loo_keep_points(loo, loo->is_shared);
    }
    return true;
}

static void gather_remarks(Comparison *comparison) {
    Arena *arena = comparison->arena;
    const Loo *first = comparison->loos[0];
    bool has_lags = false;
    for (int f = 0; f < comparison->count; f++) {
        const BmodWords notes = loo_notes(comparison->loos[f]);
        bmod_add_words(arena, &comparison->notes, &notes);
        bmod_add_words(arena, &comparison->warnings, &comparison->loos[f]->warnings);
        has_lags |= loo_has_lags(comparison->loos[f]);
    }
    if (first->is_shared)
        LIST_PUSH(arena, comparison->notes,
                  "The fits' lags leave out different rows, so only those that all have are scored.");
    if (has_lags && !(first->split && (first->split->is_future || first->split->groups)))
        LIST_PUSH(arena, comparison->notes,
                  "In a series, the later rows tell of one that is left out. To score forecasts, give "
                  "--future COLUMN.");
}

bool compare_fits(Arena *arena, const BmodFit *const *fits, int count, const CompareRequest *request,
                  Comparison *comparison, BmodError *error) {
    *comparison = (Comparison){arena, count, .loos = ARENA_ARRAY(arena, Loo *, count)};
    Study **studies = ARENA_ARRAY(arena, Study *, count);
    for (int f = 0; f < count; f++) {
        studies[f] = fits[f]->manifest ? study_of_fit(arena, fits[f], error) : NULL;
        if (fits[f]->manifest && !studies[f]) return false;
        if (!studies[f] && count > 1)
            comparison->caveat = "A CSV of draws holds no data or model, so only the number of points was "
                                 "checked to be the same,\n"
                                 "and not that each is a density in all the fits or a probability in all.";
    }
    Study **scored = ARENA_ARRAY(arena, Study *, count);
    for (int f = 0; f < count; f++)
        scored[f] = studies[f] ? study_of_outcomes(studies[f], &(BmodWords){0}) : NULL;
    const Scale *scales = studies_scales(arena, scored, count, error);
    if (!scales) return false;
    for (int f = 0; f < count; f++) {
        comparison->loos[f] = studies[f] ? study_loo_on(studies[f], scales[f], error)
                                         : draws_loo(bmod_fit_view(arena, fits[f]), fits[f]->name, error);
        if (!comparison->loos[f]) return false;
    }
    loos_mark_shared(comparison->loos, count);
    if (!check_comparable(comparison->loos, count, error) || !score_again(comparison, request, error))
        return false;
    comparison->standings = loo_compare(arena, comparison->loos, count, error);
    gather_remarks(comparison);
    return comparison->standings;
}
