#include "analysis/evidence/evidence.h"

#include "analysis/draws/health.h"
#include "analysis/evidence/bridge.h"
#include "runtime/simd.h"

#include <limits.h>
#include <math.h>

/* The terms of the bridge are bounded, so with little overlap its error is understated, and levels off. */
static const double doubtful_error = 0.05, hopeless_error = 0.2;

static bool unconstrain_draws(Arena *arena, Study *study, const BmodInstance *instance, BmodRows *points,
                              BmodError *error) {
    const int64_t n_parameters = study_count_parameters(study, error);
    if (n_parameters < 0) return false;
    if (study->n_draws > INT_MAX) return bmod_fail(error, "it has too many draws");
    *points = bmod_rows_in(arena, (int)study->n_draws, bmod_whole_lanes(instance->dimension));
    double *parameters = bmod_array_in(arena, n_parameters + instance->n_values);
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
    bool ok = true;
    for (int64_t s = 0; ok && s < study->n_draws; s++) {
        study_parameters(study, s, parameters);
        ok = bmod_unconstrain(evaluator, parameters, bmod_row(points, s), error);
    }
    bmod_evaluator_free(evaluator);
    return ok;
}

/* A unit vector's draws leave out the length that the sampler gave it. */
static bool check_recoverable(const Study *study, BmodError *error) {
    const StmtList *parameters = &study->model->blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < parameters->count; i++) {
        const Variable *variable = parameters->items[i]->variable;
        if (variable && variable->constraint == CONSTRAINT_UNIT_VECTOR)
            return bmod_fail(error, "%s: bridge sampling cannot handle the unit vector '%s'",
                             span_location(study->arena, variable->span), variable->name);
    }
    return true;
}

static bool integrate(Study *study, Evidence *evidence, BmodError *error) {
    const BmodInstance *instance = study_instance(study, error);
    if (!instance || !check_recoverable(study, error)) return false;
    Arena *arena = arena_new();
    Bridged bridged = {0};
    bool ok;
    if (instance->dimension) {
        BmodRows points;
        ok = unconstrain_draws(arena, study, instance, &points, error) &&
             bridge_sample(instance, &points, chains_of(study->draws), study->seed, &bridged, error);
    } else {
        BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
        double *nothing = bmod_array_in(arena, 0), *log_density = bmod_array_in(arena, 1);
        ok = bmod_log_density_checked(evaluator, nothing, nothing, log_density) == BMOD_OK ||
             bmod_explain(evaluator, nothing, error);
        bridged.log_integral = *log_density;
        evidence->is_exact = true;
        bmod_evaluator_free(evaluator);
    }
    arena_free(arena);
    evidence->log_evidence += bridged.log_integral;
    evidence->error = bridged.error;
    return ok;
}

static bool estimate(Study *study, Evidence *evidence, BmodError *error) {
    if (study->is_prior) return bmod_fail(error, "it was run with --prior, and has not seen the outcomes");
    if (!study_log_normaliser(study, &evidence->log_evidence, error)) return false;
    if (!isnan(study->draws->log_evidence)) {
        evidence->log_evidence += study->draws->log_evidence;
        evidence->is_exact = true;
        return true;
    }
    const double rhat = examine_draws(study->draws, study->manifest, study->name, &evidence->warnings);
    if (rhat > UNMIXED_RHAT && study->n_draws >= LEAST_DRAWS_TO_BRIDGE)
        return bmod_fail(error, "its chains have not mixed (R-hat is %.2f). See 'bmod summary'.", rhat);
    if (!integrate(study, evidence, error)) return false;
    if (!(evidence->error <= hopeless_error))
        return bmod_fail(error,
                         "the posterior is too far from normal for bridge sampling with this many draws. "
                         "Fit it again with ten times as many (--draws).");
    if (evidence->error > doubtful_error)
        LIST_PUSH(study->arena, evidence->warnings,
                  arena_printf(
                      study->arena,
                      "The log evidence of %s has an error of %.2f, which may itself be understated. A fit "
                      "with more draws (--draws) would lessen it.",
                      study->name, evidence->error));
    return true;
}

bool study_evidence(Study *study, Evidence *evidence, BmodError *error) {
    *evidence = (Evidence){0};
    return estimate(study, evidence, error) ||
           bmod_fail(error, "no evidence for %s: %s", study->name, error->text);
}
