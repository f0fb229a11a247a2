#include "analysis/loo/loo.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/health.h"
#include "analysis/draws/psis.h"
#include "analysis/loo/points.h"
#include "analysis/study/points.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_POINTS_NAMED = 8 };

static Loo *loo_new(Arena *arena, const char *name, int64_t n_points, int64_t n_draws) {
    Loo *loo = ARENA_NEW(arena, Loo);
    *loo =
        (Loo){.name = name, .n_points = n_points, .n_draws = n_draws, .k_threshold = psis_threshold(n_draws)};
    double **const arrays[] = {&loo->elpd_loo, &loo->p_loo, &loo->elpd_waic, &loo->p_waic, &loo->pareto_k};
    for (int i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = bmod_array_in(arena, n_points);
    return loo;
}

const char *loo_point_name(Arena *arena, const Loo *loo, int64_t point) {
    return loo->question ? question_point_name(arena, loo->question, point) : loo->column_names[point];
}

LooTotal loo_total(const double *values, int64_t count) {
    return (LooTotal){array_sum(values, count), sqrt((double)count * array_moments(values, count).variance)};
}

/* The worst of the points whose k is above the threshold, worst first; or the first of those that have no k.
 */
static const char *name_points(Arena *arena, const Loo *loo, bool without_k, int64_t count) {
    const char *list = "";
    bool *is_named = ARENA_ARRAY(arena, bool, loo->n_points);
    const double *k = loo->pareto_k;
    for (int n = 0; n < count && n < MOST_POINTS_NAMED; n++) {
        int64_t next = -1;
        for (int64_t i = 0; i < loo->n_points; i++)
            if (!is_named[i] && (isnan(k[i]) != 0) == without_k && (next < 0 || k[i] > k[next])) next = i;
        is_named[next] = true;
        list = arena_printf(arena, "%s%s%s%s", list, n ? "; " : "", loo_point_name(arena, loo, next),
                            without_k ? "" : arena_printf(arena, " (%.2f)", k[next]));
    }
    return count > MOST_POINTS_NAMED
               ? arena_printf(arena, "%s; and %" PRId64 " more", list, count - MOST_POINTS_NAMED)
               : list;
}

static void warn_of_tails(Arena *arena, Loo *loo) {
    int64_t n_high = 0, n_unfitted = 0;
    bool more_draws_help = true;
    for (int64_t i = 0; i < loo->n_points; i++) {
        n_high += loo->pareto_k[i] > loo->k_threshold;
        n_unfitted += isnan(loo->pareto_k[i]) != 0;
        more_draws_help = more_draws_help && !(loo->pareto_k[i] > 0.7);
    }
    loo->n_unreliable = n_high + n_unfitted;
    if (n_high)
        LIST_PUSH(
            arena, loo->warnings,
            arena_printf(
                arena, "In %s, Pareto k is above %.2f at %" PRId64 " of %" PRId64 " points: %s. %s",
                loo->name, loo->k_threshold, n_high, loo->n_points, name_points(arena, loo, false, n_high),
                more_draws_help ? "More draws would make their estimates reliable."
                                : "Leaving such a point out moves the posterior too far to estimate from "
                                  "these draws, so elpd_loo is likely too high."));
    if (n_unfitted)
        LIST_PUSH(arena, loo->warnings,
                  arena_printf(
                      arena,
                      "In %s, Pareto k is undefined at %" PRId64 " of %" PRId64 " points: %s. The draws are "
                      "too few, or too many are tied, to tell whether those estimates are reliable.",
                      loo->name, n_unfitted, loo->n_points, name_points(arena, loo, true, n_unfitted)));
}

static Loo *complete(Arena *arena, Loo *loo, BmodError *error) {
    for (int64_t i = 0; i < loo->n_points; i++) {
        if (!isnan(loo->elpd_loo[i])) continue;
        bmod_fail(error,
                  "in some draws of %s, the log likelihood of %s is not a finite number. If its outcome is "
                  "transformed, as by sqrt at 0, shift it, or compare with a second fit, which rounds whole "
                  "numbers",
                  loo->name, loo_point_name(arena, loo, i));
        return NULL;
    }
    loo->total_elpd_loo = loo_total(loo->elpd_loo, loo->n_points);
    loo->total_p_loo = loo_total(loo->p_loo, loo->n_points);
    loo->total_elpd_waic = loo_total(loo->elpd_waic, loo->n_points);
    loo->total_p_waic = loo_total(loo->p_waic, loo->n_points);
    warn_of_tails(arena, loo);
    return loo;
}

static bool check_sizes(const char *name, int64_t n_points, int64_t n_draws, bool is_exact,
                        BmodError *error) {
    if (!n_points) return bmod_fail(error, "%s has no observation to leave out", name);
    return is_exact || (n_draws >= 2 && n_draws <= UINT32_MAX) ||
           bmod_fail(error, "cannot cross-validate %s with %" PRId64 " draw%s", name, n_draws,
                     n_draws == 1 ? "" : "s");
}

static const Question *restated_points(Study *study, Restatement how, Scale scale, BmodError *error) {
    Study *restated = study_restated(study, how, scale.roundings, error);
    if (!restated) scale_failure(study, error);
    return restated ? question_new(restated, ASK_POINTWISE, NULL, error) : NULL;
}

Loo *study_loo(Study *study, BmodError *error) { return study_loo_on(study, (Scale){0}, error); }

Loo *study_loo_on(Study *study, Scale scale, BmodError *error) {
    if (study->is_prior) {
        bmod_fail(error, "%s was run with --prior, and cross-validation needs the posterior", study->name);
        return NULL;
    }
    const Question *question = scale.roundings.count ? restated_points(study, RESTATE_UNSCALED, scale, error)
                                                     : question_new(study, ASK_POINTWISE, NULL, error);
    const bool is_exact = study->draws->is_exact;
    if (!question || !check_sizes(study->name, question_size(question), study->n_draws, is_exact, error))
        return NULL;
    Loo *loo = loo_new(study->arena, study->name, question_size(question), study->n_draws);
    loo->question = question;
    loo->is_exact = is_exact;
    loo->note = scale.note;
    if (scale.roundings.count && !(loo->rounded = restated_points(study, RESTATE_ROUNDED, scale, error)))
        return NULL;
    if (!(is_exact ? loo_exact_points(loo, study, error) : loo_sampled_points(loo, study->draws, error)))
        return NULL;
    loo->is_unmixed =
        examine_draws(study->draws, study->manifest, study->name, &loo->warnings) > UNMIXED_RHAT;
    return complete(study->arena, loo, error);
}

/* log_lik, log_lik.1 or log_lik[1] */
static bool is_log_lik(const char *name) {
    return strcspn(name, ".[") == strlen("log_lik") && !strncmp(name, "log_lik", strlen("log_lik"));
}

Loo *draws_loo(const BmodDraws *draws, const char *name, BmodError *error) {
    LIST(int) columns = {0};
    BmodWords names = {0};
    for (int c = 0; c < draws->columns.count; c++) {
        if (!is_log_lik(draws->columns.items[c].name)) continue;
        LIST_PUSH(draws->arena, columns, c);
        LIST_PUSH(draws->arena, names, draws->columns.items[c].shown);
    }
    if (!columns.count) {
        bmod_fail(error, "%s has no log_lik columns; give a fit's directory, which needs none", name);
        return NULL;
    }
    const int64_t n_draws = count_draws(draws);
    if (!check_sizes(name, columns.count, n_draws, false, error)) return NULL;
    Loo *loo = loo_new(draws->arena, name, columns.count, n_draws);
    loo->column_names = names.items;
    loo_column_points(loo, draws, columns.items);
    loo->is_unmixed = examine_draws(draws, NULL, name, &loo->warnings) > UNMIXED_RHAT;
    return complete(draws->arena, loo, error);
}
