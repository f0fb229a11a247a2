/* The prior of one parameter, as a density in its own right. */
#include "analysis/study/cache.h"
#include "sema/questions/terms.h"

#include <math.h>

struct MarginalPrior {
    Asker *asker;
    double *parameters, *value;
    KeyRange key;
    double lower, upper;
};

static void release_asker(void *asker) { asker_free(asker); }

MarginalPrior *study_stated_prior(Study *study, int column, double *lower, double *upper, BmodError *error) {
    if (study_count_parameters(study, error) < 0) return NULL;
    const BmodColumn *named = &study->draws->columns.items[column];
    const Parameter *parameter = study_parameter(study, named->variable);
    if (!parameter || named->is_discrete) {
        bmod_fail(error, "%s is not a continuous parameter with a prior of its own", named->shown);
        return NULL;
    }
    const Question *question = question_derive(study, DERIVE_MARGINAL, NULL, named->variable, error);
    if (!question) return NULL;
    const int index = column - parameter->first_column;
    if (index >= question->elements[0].count || !question->elements[0].items[index].weight) {
        refuse_improper(&question->derived->subjects.items[0], error);
        return NULL;
    }
    MarginalPrior *prior = ARENA_NEW(study->arena, MarginalPrior);
    *prior = (MarginalPrior){asker_new(question), bmod_array_in(study->arena, study->cache->n_parameters),
                             .key = {index + 1, index + 1}};
    arena_defer(study->arena, release_asker, prior->asker);
    prior->value = &prior->parameters[parameter->offset + index];
    prior->asker->wanted = &prior->key;
    study_parameters(study, 0, prior->parameters);
    if (!asker_run(prior->asker, prior->parameters, 0, error)) return NULL;
    *lower = prior->lower = prior->asker->answer[1];
    *upper = prior->upper = prior->asker->answer[2];
    return prior;
}

MarginalPrior *study_marginal_prior(Study *study, int column, double *lower, double *upper,
                                    BmodError *error) {
    MarginalPrior *prior = study_stated_prior(study, column, lower, upper, error);
    const Span *dependent = prior ? prior->asker->question->derived->dependent_prior : NULL;
    if (!dependent) return prior;
    refuse_at(*dependent, error, "this ties the prior of '%s' to other parameters",
              study->draws->columns.items[column].variable);
    return NULL;
}

double marginal_prior_log_density(MarginalPrior *prior, double value) {
    BmodError outside;
    *prior->value = value;
    const bool is_inside = value >= prior->lower && value <= prior->upper &&
                           asker_run(prior->asker, prior->parameters, 0, &outside);
    return is_inside ? prior->asker->answer[0] : -INFINITY;
}
