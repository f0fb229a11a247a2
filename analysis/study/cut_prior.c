/* The share is measured by drawing from the priors as they are written. */
#include "analysis/study/cut_prior.h"

#include "analysis/study/cache.h"
#include "analysis/study/unconstrained.h"
#include "sema/questions/guards.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first draws only look for a cut. The share is refused with an error above a tenth. */
enum { LEAST_DRAWS = 4000, MOST_DRAWS = 100000, SHARE_THAT_LOOKS = 10, LEAST_LEFT = 100 };

/* What all the draws may cost, and how much slower than a gradient one is if it must be explained. */
static const double cycles_for_draws = 2e9, gradients_a_draw = 10;

/* Beyond its last digits, a value that is computed as a probability is not above 1 nor below 0. */
static const double rounding_error = 1e-12;

typedef struct {
    Study *study;
    Asker *drawer;
    BmodEvaluator *evaluator;
    double *given; /* NaN where a value is drawn */
    double *parameters, *point, *gradient, *log_density;
    int64_t drawn_place; /* if not negative, the one value that is drawn; the rest come from the posterior */
    bool guards_cut;
    int64_t n_draws, n_left;
    const char *cause;
} Survey;

/* A vague prior also reaches values at which arithmetic overflows, or rounds to the end of a domain. The
 * model is defined there, with a likelihood of about zero. Only the failure's message tells the two apart,
 * and tells a bad argument from a variate, which the library calls y, that is impossible. */
static bool shows_cut(const Survey *survey, const char *message) {
    const bool is_out_of_range = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW | FE_DIVBYZERO);
    if (strstr(message, "in 'reject(") || strstr(message, ", but must be at ")) return survey->guards_cut;
    if (strstr(message, ": y must be ")) return false;
    const char *shown = strstr(message, ", but is ");
    if (!shown) shown = strstr(message, ", but holds ");
    if (!shown) return strcasestr(message, "log density is nan") && !is_out_of_range;
    const char *digits = strchr(shown + strlen(", but "), ' ');
    char *end = NULL;
    const double value = strtod(digits, &end);
    if (end == digits || isnan(value)) return !is_out_of_range;
    return isfinite(value) && fabs(value) > rounding_error && fabs(value - 1) > rounding_error;
}

static bool is_cut(Survey *survey, int64_t draw, BmodError *why) {
    const int64_t count = survey->study->cache->n_parameters;
    if (survey->drawn_place >= 0) {
        study_parameters(survey->study, draw % survey->study->n_draws, survey->given);
        survey->given[survey->drawn_place] = NAN;
    }
    feclearexcept(FE_ALL_EXCEPT);
    if (!asker_run(survey->drawer, survey->given, (uint64_t)draw, why)) return shows_cut(survey, why->text);
    memcpy(survey->parameters, survey->drawer->answer, (size_t)count * sizeof(double));
    if (!bmod_unconstrain(survey->evaluator, survey->parameters, survey->point, why) ||
        bmod_log_density_checked(survey->evaluator, survey->point, survey->gradient, survey->log_density) ==
            BMOD_OK)
        return false;
    feclearexcept(FE_ALL_EXCEPT);
    bmod_explain(survey->evaluator, survey->point, why);
    return shows_cut(survey, why->text);
}

static void take_draws(Survey *survey) {
    const double affordable =
        cycles_for_draws / (gradients_a_draw * survey->evaluator->instance->gradient_cycles + 1);
    const int64_t most = (int64_t)fmax(LEAST_DRAWS, fmin(MOST_DRAWS, affordable));
    survey->n_left = 0;
    for (survey->n_draws = 0; survey->n_draws < (survey->cause ? most : most / SHARE_THAT_LOOKS);
         survey->n_draws++) {
        BmodError why;
        if (!is_cut(survey, survey->n_draws, &why))
            survey->n_left++;
        else if (!survey->cause)
            survey->cause = arena_printf(survey->study->arena, "%s", why.text);
    }
}

static bool measure(Survey *survey, Uncut *uncut, BmodError *error) {
    take_draws(survey);
    const double share = (double)survey->n_left / (double)survey->n_draws;
    *uncut = (Uncut){log(share), sqrt((1 - share) / (double)survey->n_left), survey->cause};
    return survey->n_left >= LEAST_LEFT ||
           bmod_fail(
               error,
               "nearly all of the prior lies where the model is not defined (%s). Declare the parameters' "
               "bounds, or use a link that keeps this value valid",
               survey->cause);
}

static Survey survey_begin(Study *study, const BmodInstance *instance, const Question *draws) {
    Arena *arena = study->arena;
    Survey survey = {.study = study,
                     .drawer = asker_new(draws),
                     .evaluator = bmod_evaluator_new(instance, 0),
                     .given = study_parameter_room(arena, study, instance),
                     .parameters = study_parameter_room(arena, study, instance),
                     .point = bmod_array_in(arena, instance->dimension),
                     .gradient = bmod_array_in(arena, instance->dimension),
                     .log_density = bmod_array_in(arena, 1),
                     .drawn_place = -1,
                     .guards_cut = guards_bound_prior(arena, study->model)};
    survey.evaluator->muted = true;
    for (int64_t i = 0; i < study->cache->n_parameters; i++) survey.given[i] = NAN;
    return survey;
}

static void survey_end(const Survey *survey) {
    asker_free(survey->drawer);
    bmod_evaluator_free(survey->evaluator);
}

bool study_uncut_prior(Study *study, Uncut *uncut, BmodError *error) {
    const BmodInstance *instance = study_instance(study, error);
    const Question *draws = instance ? question_derive(study, DERIVE_PRIOR_DRAW, NULL, NULL, error) : NULL;
    if (!draws) return false;
    Survey survey = survey_begin(study, instance, draws);
    const bool ok = measure(&survey, uncut, error);
    survey_end(&survey);
    return ok;
}

static bool has_flat_prior(const Question *draws) {
    for (int s = 0; s < draws->derived->subjects.count; s++)
        for (int k = 0; k < draws->elements[s].count; k++)
            if (!draws->elements[s].items[k].weight) return true;
    return false;
}

static bool measure_ratio(Survey *survey, int64_t place, double value, Uncut *ratio, BmodError *error) {
    if (has_flat_prior(survey->drawer->question)) {
        survey->drawn_place = place;
        take_draws(survey);
        return !survey->cause ||
               bmod_fail(
                   error,
                   "its prior reaches where the model is not defined (%s), and is cut off there. Declare "
                   "its bounds, or give every parameter a proper prior",
                   survey->cause);
    }
    Uncut whole;
    if (!measure(survey, &whole, error)) return false;
    if (!whole.cause) return true;
    survey->given[place] = value;
    if (!measure(survey, ratio, error)) return false;
    ratio->log_share -= whole.log_share;
    ratio->error = hypot(ratio->error, whole.error);
    return true;
}

bool study_uncut_ratio(Study *study, int column, double value, Uncut *ratio, BmodError *error) {
    *ratio = (Uncut){0};
    const BmodInstance *instance = study_instance(study, error);
    if (!instance) return false;
    BmodError undrawable;
    const Question *draws = question_derive(study, DERIVE_PRIOR_DRAW, NULL, NULL, &undrawable);
    if (!draws) return true;
    Survey survey = survey_begin(study, instance, draws);
    const bool ok = measure_ratio(&survey, study_parameter_place(study, column), value, ratio, error);
    survey_end(&survey);
    return ok;
}
