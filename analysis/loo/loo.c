#include "analysis/loo/loo.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/health.h"
#include "analysis/draws/psis.h"
#include "analysis/loo/counts.h"
#include "analysis/loo/points.h"
#include "analysis/loo/remarks.h"
#include "analysis/loo/walls.h"
#include "analysis/study/held_out.h"
#include "analysis/study/points.h"

#include <inttypes.h>
#include <string.h>

static Loo *loo_new(Arena *arena, const char *name, int64_t n_points, int64_t n_draws) {
    Loo *loo = ARENA_NEW(arena, Loo);
    *loo = (Loo){arena,
                 name,
                 .n_points = n_points,
                 .n_draws = n_draws,
                 .places = split_of_points(arena, n_points).parts,
                 .methods = ARENA_ARRAY(arena, LooMethod, n_points),
                 .is_unreliable = ARENA_ARRAY(arena, bool, n_points),
                 .k_threshold = psis_threshold(n_draws)};
    double **const arrays[] = {&loo->elpd_loo, &loo->p_loo, &loo->elpd_waic, &loo->p_waic, &loo->pareto_k};
    for (int i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = bmod_array_in(arena, n_points);
    return loo;
}

const char *loo_point_name(Arena *arena, const Loo *loo, int64_t point) {
    const int64_t place = loo->places[point];
    return loo->question ? question_point_name(arena, loo->question, place) : loo->column_names[place];
}

LooTotal loo_total(const Loo *loo, const double *values) {
    int64_t count = loo_count_observations(loo);
    values = loo_by_observation(loo, values);
    if (loo->split && loo->split->groups) {
        double *sums = bmod_array_in(loo->arena, count = loo->split->n_groups);
        for (int64_t i = 0; i < loo->n_points; i++) sums[loo->split->groups[loo->places[i]]] += values[i];
        values = sums;
    }
    return (LooTotal){array_sum(values, count), sqrt((double)count * array_moments(values, count).variance)};
}

void loo_set_point(const Loo *loo, int64_t point, double elpd, LooMethod method, bool is_reliable) {
    const double lpd = loo->elpd_waic[point] + loo->p_waic[point];
    loo->elpd_loo[point] = elpd;
    loo->p_loo[point] = lpd - elpd;
    loo->methods[point] = method;
    loo->is_unreliable[point] = !is_reliable;
}

void loo_conclude(Loo *loo) {
    loo->n_unreliable = 0;
    memset(loo->n_scored, 0, sizeof loo->n_scored);
    for (int64_t i = 0; i < loo->n_points; i++) {
        loo->n_unreliable += loo->is_unreliable[i];
        loo->n_scored[loo->methods[i]]++;
    }
    loo->total_elpd_loo = loo_total(loo, loo->elpd_loo);
    loo->total_p_loo = loo_total(loo, loo->p_loo);
    loo->total_elpd_waic = loo_total(loo, loo->elpd_waic);
    loo->total_p_waic = loo_total(loo, loo->p_waic);
    loo->warnings = loo_warnings(loo);
}

void loo_keep_points(Loo *loo, const bool *is_kept) {
    double *const arrays[] = {loo->elpd_loo, loo->p_loo, loo->elpd_waic, loo->p_waic, loo->pareto_k};
    int64_t count = 0;
    for (int64_t i = 0; i < loo->n_points; i++) {
        if (!is_kept[i]) continue;
        for (int a = 0; a < COUNT_OF(arrays); a++) arrays[a][count] = arrays[a][i];
        loo->places[count] = loo->places[i];
        loo->methods[count] = loo->methods[i];
        loo->is_unreliable[count++] = loo->is_unreliable[i];
    }
    loo->n_points = count;
    loo_conclude(loo);
}

static Loo *complete(Arena *arena, Loo *loo, BmodError *error) {
    for (int64_t i = 0; i < loo->n_points; i++) {
        loo->methods[i] = loo->is_exact ? BY_STATES : BY_WEIGHTS;
        loo->is_unreliable[i] = !(loo->pareto_k[i] <= loo->k_threshold);
        if (!isnan(loo->elpd_loo[i])) continue;
        bmod_fail(error,
                  "in some draws of %s, the log likelihood of %s is not a finite number. If its outcome is "
                  "transformed, as by sqrt at 0, shift it, or compare with a second fit, which rounds whole "
                  "numbers",
                  loo->name, loo_point_name(arena, loo, i));
        return NULL;
    }
    loo_conclude(loo);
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
    BmodWords unscored = {0};
    if (!scale.roundings.count) study = study_of_outcomes(study, &unscored);
    const Question *question = scale.roundings.count ? restated_points(study, RESTATE_UNSCALED, scale, error)
                                                     : question_new(study, ASK_POINTWISE, NULL, error);
    const bool is_exact = study->draws->is_exact;
    if (!question || !check_sizes(study->name, question_size(question), study->n_draws, is_exact, error))
        return NULL;
    Loo *loo = loo_new(study->arena, study->name, question_size(question), study->n_draws);
    loo->question = question;
    loo->is_exact = is_exact;
    loo->note = scale.note;
    loo->unscored = unscored;
    if (scale.roundings.count && !(loo->rounded = restated_points(study, RESTATE_ROUNDED, scale, error)))
        return NULL;
    loo_find_counts(loo);
    if (!(is_exact ? loo_exact_points(loo, study, error) : loo_sampled_points(loo, study->draws, error)))
        return NULL;
    if (!is_exact) loo_find_walls(loo);
    loo->is_unmixed = examine_draws(study->draws, study->manifest, study->name, &loo->doubts) > UNMIXED_RHAT;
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
    loo->is_unmixed = examine_draws(draws, NULL, name, &loo->doubts) > UNMIXED_RHAT;
    return complete(draws->arena, loo, error);
}
