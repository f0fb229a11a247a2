/* Whether a parameter has a Savage-Dickey ratio at a point, and its two densities there. */
#include "analysis/draws/derived.h"
#include "analysis/hypothesis/chance.h"
#include "analysis/study/cut_prior.h"
#include "analysis/study/question.h"
#include "analysis/study/unconstrained.h"

#include <math.h>

static double log_prior_at(void *prior, double x) { return marginal_prior_log_density(prior, x); }

/* Draws cannot tell a density that falls steeply to zero at a bound from one that stops short of zero, but
 * the likelihood can: on the way from a draw to the bound, it must settle. */
static bool settles_at_bound(Study *study, int column, double bound, BmodError *error) {
    const Question *totals = question_new(study, ASK_TOTALS, NULL, error);
    const int64_t count = totals ? study_count_parameters(study, error) : -1;
    if (count < 0) return false;
    double *parameters = bmod_array_in(study->arena, count), log_likelihoods[2];
    double *value = parameters + study_parameter_place(study, column);
    study_parameters(study, 0, parameters);
    Asker *asker = asker_new(totals);
    for (int i = 0; i < 2; i++) {
        *value = bound + (*value - bound) * (i ? 1e-3 : 1e-6);
        const double *answer = ask(asker, parameters, 0, error);
        log_likelihoods[i] = answer ? answer[1] : NAN;
    }
    asker_free(asker);
    return fabs(log_likelihoods[1] - log_likelihoods[0]) < 0.01 ||
           bmod_fail(error, "the likelihood goes to %s at %g",
                     log_likelihoods[1] > log_likelihoods[0] ? "infinity" : "zero", bound);
}

/* Sliding misses any part of the posterior at the point that is unlike the draws, which counting them would
 * see. */
static bool find_posterior_density(Study *study, Meter *meter, int column, const DensityQuestion *question,
                                   DensityRatio *ratio) {
    const double most_errors_apart = 4;
    double slid = 0, error = 0;
    const bool is_counted =
        density_at(study->arena, meter, question, &ratio->posterior_density, &ratio->relative_error);
    if (!density_by_sliding(study, meter, column, question, &slid, &error)) return is_counted;
    if (is_counted &&
        (error > ratio->relative_error ||
         log(ratio->posterior_density / slid) > most_errors_apart * hypot(error, ratio->relative_error)))
        return true;
    ratio->posterior_density = slid;
    ratio->relative_error = error;
    return true;
}

bool savage_dickey(Study *study, Meter *meter, int column, double point, DensityRatio *ratio,
                   BmodError *error) {
    static const char advice[] = "Fit the model with that value fixed, and give both fits to 'bmod evidence'";
    const char *name = study->draws->columns.items[column].shown;
    BmodError reason;
    ratio->prior = study_marginal_prior(study, column, &ratio->lower, &ratio->upper, &reason);
    if (!ratio->prior)
        return bmod_fail(error, "there is no Savage-Dickey ratio for %s: %s. %s", name, reason.text, advice);
    ratio->prior_density = exp(marginal_prior_log_density(ratio->prior, point));
    if (!(ratio->prior_density > 0 && isfinite(ratio->prior_density)))
        return bmod_fail(error, "there is no Savage-Dickey ratio for %s: its prior density at %g is %s. %s",
                         name, point, ratio->prior_density > 0 ? "infinite" : "zero", advice);
    if ((point == ratio->lower || point == ratio->upper) && !settles_at_bound(study, column, point, &reason))
        return bmod_fail(error, "there is no Savage-Dickey ratio for %s: %s", name, reason.text);
    DensityQuestion question = {column_values(study->arena, study->draws, column),
                                point,
                                ratio->lower,
                                ratio->upper,
                                log_prior_at,
                                ratio->prior};
    Uncut uncut;
    if (!study_uncut_ratio(study, column, point, &uncut, &reason))
        return bmod_fail(error, "there is no Savage-Dickey ratio for %s: %s", name, reason.text);
    ratio->prior_density *= exp(uncut.log_share);
    ratio->is_out_of_reach = !find_posterior_density(study, meter, column, &question, ratio);
    if (ratio->is_out_of_reach)
        return bmod_fail(error, "too few draws of %s are near %g to estimate its density there. %s", name,
                         point, advice);
    ratio->relative_error = hypot(ratio->relative_error, uncut.error);
    return true;
}
