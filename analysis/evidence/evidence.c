#include "analysis/evidence/evidence.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/health.h"
#include "analysis/evidence/bridge.h"
#include "analysis/evidence/retrace.h"
#include "analysis/study/cut_prior.h"
#include "analysis/study/unconstrained.h"

#include <math.h>

/* The terms of the bridge are bounded, so with little overlap its error is understated, and levels off. */
static const double doubtful_error = 0.05, hopeless_error = 0.2;

/* Where the posterior is this many times as dense as the proposal at some draw, it has a tail that is far
 * from normal, and the chains may not have followed it to its end. */
static const double heavy_tail_ratio = 8;

/* Chains turn back from a region that is too sharply curved for them far more often than they diverge in it.
 * In funnels and curved ridges of known evidence, the mass that they miss is up to this many times that
 * share. A heavy tail counts as a few divergences. */
static const double missed_per_divergence = 15, signs_in_a_heavy_tail = 2;

static int64_t count_divergent(Arena *arena, const Study *study) {
    const int column = bmod_draws_find(study->draws, "divergent__");
    return column < 0 ? 0 : (int64_t)array_sum(column_values(arena, study->draws, column), study->n_draws);
}

static bool bridge_trace(Arena *arena, const Study *study, const BmodAtlas *atlas, const Trace *trace,
                         Bridged *bridged, BmodError *error) {
    Territory territory;
    return territory_find(arena, atlas, &trace->points, trace->chains, &territory, error) &&
           bridge_sample(&territory, study->seed, bridged, error);
}

static bool has_heavy_tail(const Bridged *bridged) {
    return bridged->greatest_log_ratio > log(heavy_tail_ratio);
}

/* A bridge measures only the part of the posterior that its draws cover. Where the prior is cut, trajectories
 * also diverge as the density falls away towards the cut, which hides nothing. */
static bool bridge_study(Arena *arena, Study *study, const BmodAtlas *atlas, bool has_own_draws, bool is_cut,
                         Bridged *bridged, BmodError *error) {
    const BmodInstance *instance = atlas->symmetry->instance;
    Trace trace = {.chains = chains_of(study->draws), .n_divergent = count_divergent(arena, study)};
    if (!study_unconstrained_draws(arena, study, &trace.points, error) ||
        (has_own_draws && !bridge_trace(arena, study, atlas, &trace, bridged, error)))
        return false;
    const Trace fit = trace;
    if (!has_own_draws || fit.n_divergent ||
        (has_heavy_tail(bridged) && retracing_is_cheap(instance, &fit))) {
        if (!retrace(arena, atlas, &fit, &trace, error) ||
            !bridge_trace(arena, study, atlas, &trace, bridged, error))
            return false;
    }
    const double n_signs =
        (is_cut ? 0 : (double)trace.n_divergent) + (has_heavy_tail(bridged) ? signs_in_a_heavy_tail : 0);
    bridged->error = hypot(bridged->error, missed_per_divergence * n_signs / trace.points.count);
    return true;
}

/* With no continuous parameter, the density is the sum over all states. */
static bool sum_exactly(Arena *arena, const BmodInstance *instance, Evidence *evidence, BmodError *error) {
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
    evaluator->muted = true;
    double *nothing = bmod_array_in(arena, 0), *log_density = bmod_array_in(arena, 1);
    const bool ok = bmod_log_density_checked(evaluator, nothing, nothing, log_density) == BMOD_OK ||
                    bmod_explain(evaluator, nothing, error);
    bmod_evaluator_free(evaluator);
    evidence->log_evidence += *log_density;
    evidence->is_exact = true;
    return ok;
}

static bool integrate(Arena *arena, Study *study, bool has_own_draws, Evidence *evidence, BmodError *error) {
    const double rhat = examine_draws(study->draws, study->manifest, study->name, &evidence->warnings);
    if (rhat > UNMIXED_RHAT && study->n_draws >= LEAST_DRAWS_TO_BRIDGE)
        return bmod_fail(error, "its chains have not mixed (R-hat is %.2f). See 'bmod summary'.", rhat);
    Uncut uncut;
    Bridged bridged = {0};
    if (!study_uncut_prior(study, &uncut, error)) return false;
    const BmodAtlas *atlas = scout_for_evidence(arena, study_instance(study, error), error);
    if (!atlas || !bridge_study(arena, study, atlas, has_own_draws, uncut.cause, &bridged, error))
        return false;
    if (atlas->symmetry->members.count > 1)
        LIST_PUSH(study->arena, evidence->notes,
                  arena_printf(study->arena,
                               "The evidence of %s counts all %d labellings, of which its draws show one.",
                               study->name, atlas->symmetry->members.count));
    evidence->log_evidence += bridged.log_integral - uncut.log_share;
    evidence->error = hypot(bridged.error, uncut.error);
    if (uncut.cause)
        LIST_PUSH(
            study->arena, evidence->notes,
            arena_printf(study->arena,
                         "The prior of %s is renormalised over the %.3g%% of it where the model is defined. "
                         "The rest is rejected, as at %s",
                         study->name, 100 * exp(uncut.log_share), uncut.cause));
    return true;
}

static bool judge_error(Study *study, Evidence *evidence, BmodError *error) {
    if (!(evidence->error <= hopeless_error))
        return bmod_fail(error,
                         "the posterior is too far from normal for bridge sampling with this many draws. "
                         "Fit it again with ten times as many (--draws), and deal with any divergences.");
    if (evidence->error > doubtful_error)
        LIST_PUSH(study->arena, evidence->warnings,
                  arena_printf(
                      study->arena,
                      "The log evidence of %s has an error of %.2f, which may itself be understated. A fit "
                      "with more draws (--draws) would lessen it.",
                      study->name, evidence->error));
    return true;
}

static bool estimate(Study *fit, Scale scale, Evidence *evidence, BmodError *error) {
    if (fit->is_prior) return bmod_fail(error, "it was run with --prior, and has not seen the outcomes");
    Study *study = scale.roundings.count ? study_restated(fit, RESTATE_ROUNDED, scale.roundings, error) : fit;
    if (!study) return scale_failure(fit, error);
    if (scale.note) LIST_PUSH(study->arena, evidence->notes, scale.note);
    evidence->is_rounded = study != fit;
    if (!study_log_normaliser(study, &evidence->log_evidence, error)) return false;
    const BmodInstance *instance = study_instance(study, error);
    if (!instance) return false;
    Arena *arena = arena_new();
    const bool ok = instance->dimension ? integrate(arena, study, study == fit, evidence, error)
                                        : sum_exactly(arena, instance, evidence, error);
    arena_free(arena);
    return ok && judge_error(study, evidence, error);
}

bool study_evidence(Study *study, Scale scale, Evidence *evidence, BmodError *error) {
    *evidence = (Evidence){0};
    if (study->draws->approximation_note)
        return bmod_fail(error,
                         "no evidence for %s: its draws are approximate. Fit it again without --method",
                         study->name);
    return estimate(study, scale, evidence, error) ||
           bmod_fail(error, "no evidence for %s: %s", study->name, error->text);
}
