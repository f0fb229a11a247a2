/* Whether a parameter has a Savage-Dickey ratio at a point, and its two densities there. */
#include "analysis/draws/derived.h"
#include "analysis/hypothesis/chance.h"
#include "analysis/study/question.h"

#include <math.h>
#include <string.h>

static double log_prior_at(void *prior, double x) { return marginal_prior_log_density(prior, x); }

/* Draws cannot tell a density that falls steeply to zero at a bound from one that stops short of zero, but
 * the likelihood can: on the way from a draw to the bound, it must settle. */
static bool settles_at_bound(Study *study, int column, double bound, BmodError *error) {
    const Question *totals = question_new(study, ASK_TOTALS, NULL, error);
    const int64_t count = totals ? study_count_parameters(study, error) : -1;
    if (count < 0) return false;
    const BmodColumn *columns = study->draws->columns.items;
    int first = column;
    while (first && !strcmp(columns[first - 1].variable, columns[column].variable)) first--;
    double *parameters = bmod_array_in(study->arena, count), log_likelihoods[2];
    double *value = parameters + study_parameter_offset(study, columns[column].variable) + (column - first);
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

bool savage_dickey(Study *study, Meter *meter, int column, double point, DensityRatio *ratio,
                   BmodError *error) {
    static const char advice[] = "Fit the model with that value fixed, and give both fits to 'bmod evidence'";
    const char *name = study->draws->columns.items[column].shown;
    BmodError reason;
    ratio->prior = study_marginal_prior(study, column, &ratio->lower, &ratio->upper, &reason);
    if (!ratio->prior)
        return bmod_fail(error, "there is no Savage-Dickey ratio for %s: %s", name, reason.text);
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
    return density_at(study->arena, meter, &question, &ratio->posterior_density, &ratio->relative_error) ||
           bmod_fail(error, "too few draws of %s are near %g to estimate its density there. %s", name, point,
                     advice);
}
