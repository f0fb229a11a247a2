/* Whether a model is to be trusted: sensitivity, vary calibrate and power. */
#include "analysis/calibration/curve.h"
#include "analysis/sensitivity/power_scaling.h"
#include "analysis/sensitivity/variants.h"
#include "library/program.h"
#include "runtime/fit/comments.h"

#include <math.h>

static bool scale_powers(const Call *call, const BmodFit *fit, BmodTexts variables,
                         BmodSensitivityAnswer *answer) {
    const BmodWords names = given_words(call->work, variables);
    Study *study = study_of_fit(call->work, fit, call->error);
    PowerScaling scaling;
    if (!study || !study_power_scaling(study, &names, &scaling, call->error)) return false;
    BmodSensitivityRow *rows = ARENA_ARRAY(call->kept, BmodSensitivityRow, scaling.count);
    for (int i = 0; i < scaling.count; i++) {
        const Sensitivity *item = &scaling.items[i];
        rows[i] = (BmodSensitivityRow){keep_text(call, item->column->shown), sensitivity_diagnosis(item),
                                       item->distance[SCALED_PRIOR], item->distance[SCALED_LIKELIHOOD]};
    }
    *answer = (BmodSensitivityAnswer){rows, scaling.count, keep_texts(call, scaling.warnings)};
    return true;
}

const BmodSensitivityAnswer *bmod_sensitivity(const BmodFit *fit, BmodTexts variables, BmodError *error) {
    const Call call = call_begin(sizeof(BmodSensitivityAnswer), error);
    return call_end(&call, scale_powers(&call, fit, variables, call.result));
}

static bool vary(Call *call, const BmodFit *fit, BmodVaryOptions options, BmodVaryAnswer *answer) {
    if (!options.name || options.n_values < 1)
        return bmod_fail(call->error, "there is no name and values to vary");
    Variation variation = {.name = options.name};
    for (int v = 0; v < options.n_values; v++) {
        if (!isfinite(options.values[v]))
            return bmod_fail(call->error, "a value of '%s' is not finite", options.name);
        add_word(call, &variation.values, bmod_numbers_text(call->work, &options.values[v], 1, ""));
    }
    const Study *study = study_of_fit(call->work, fit, call->error);
    if (!study || !study_vary(study, given_words(call->work, options.variables), &variation,
                              progress_for(call, options.listener), call->error))
        return false;
    BmodVaryRow *rows = ARENA_ARRAY(call->kept, BmodVaryRow, options.n_values);
    for (int v = 0; v < options.n_values; v++) {
        const Variant *variant = &variation.variants[v];
        const BmodSummary *summary = variation.summaries[v];
        rows[v] = (BmodVaryRow){estimate_rows(call, summary, (BmodIntervals){0}), summary->estimates.count,
                                variant->has_evidence ? variant->evidence.log_evidence : NAN,
                                variant->has_evidence ? variant->evidence.error : NAN,
                                variant_log_factor(&variation, v)};
    }
    add_word(call, &call->notes, variation.lack);
    *answer = (BmodVaryAnswer){rows, keep_texts(call, variation.warnings), keep_texts(call, call->notes)};
    return true;
}

const BmodVaryAnswer *bmod_vary(const BmodFit *fit, const BmodVaryOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodVaryAnswer), error);
    return call_end(&call, vary(&call, fit, options ? *options : (BmodVaryOptions){0}, call.result));
}

static bool plan_trials(const Call *call, const BmodCalibrateOptions *options, TrialPlan *plan) {
    BmodSampling sampling = options->sampling ? *options->sampling : bmod_usual_sampling();
    const bool chooses_chains = options->sampling && sampling.chains;
    if (!chooses_chains) sampling.chains = 1;
    if (!given_plan(call, &sampling, &plan->refit)) return false;
    if (!chooses_chains) plan->refit.n_chains = 0;
    plan->n_trials = options->simulations ? options->simulations : USUAL_SIMULATIONS;
    plan->progress = progress_for(call, sampling.listener);
    if (plan->n_trials < FEWEST_SIMULATIONS || plan->n_trials > MOST_SIMULATIONS || sampling.draws < N_RANKS)
        return bmod_fail(call->error, "calibration takes from %d to %d simulations, with %d draws or more",
                         FEWEST_SIMULATIONS, MOST_SIMULATIONS, N_RANKS);
    return !options->observed || (plan->truths->count && !plan->names->count) ||
           bmod_fail(call->error, "'observed' needs truths, which also choose the variables");
}

static const BmodCalibrateRow *calibration_rows(const Call *call, const Findings *findings) {
    BmodCalibrateRow *rows = ARENA_ARRAY(call->kept, BmodCalibrateRow, findings->count);
    for (int q = 0; q < findings->count; q++) {
        const Calibration *of = &findings->calibrations[q];
        rows[q] = (BmodCalibrateRow){keep_text(call, of->column->shown),
                                     of->truth,
                                     of->mean,
                                     of->sd,
                                     of->bias,
                                     of->rmse,
                                     of->coverage[0],
                                     of->coverage[1],
                                     of->coverage[2],
                                     findings->check == CHECK_RANKS ? of->p_value : NAN,
                                     keep_text(call, of->fault)};
    }
    return rows;
}

/* Also makes the plan. NULL on failure. */
static Study *open_design(const Call *call, const BmodProblem *problem, const BmodCalibrateOptions *options,
                          TrialPlan *plan) {
    BmodWords *truths = ARENA_NEW(call->work, BmodWords), *names = ARENA_NEW(call->work, BmodWords);
    *truths = given_words(call->work, options->truths);
    *names = given_words(call->work, options->variables);
    *plan = (TrialPlan){.names = names, .truths = truths};
    const bool can_plan = (!problem->prior || bmod_fail(call->error, "calibration needs the likelihood")) &&
                          plan_trials(call, options, plan);
    const Source *source = can_plan ? given_source(call->work, problem, call->error) : NULL;
    if (!source) return NULL;
    const BmodDataOptions data = given_data(call->work, &problem->data);
    BmodDataRequest request = bmod_data_request(&data);
    request.simulates_outcomes = !options->observed;
    return study_of_model(call->work, source, request, bmod_choose_seed(plan->refit.seed), call->error);
}

static bool calibrate(const Call *call, const BmodProblem *problem, BmodCalibrateOptions options,
                      BmodCalibrateAnswer *answer) {
    TrialPlan plan;
    Study *study = open_design(call, problem, &options, &plan);
    Findings findings;
    if (!study || !study_calibrate(study, plan, options.observed, &findings, call->error)) return false;
    *answer = (BmodCalibrateAnswer){calibration_rows(call, &findings),
                                    findings.count,
                                    (int64_t)findings.seed,
                                    options.observed ? 0 : findings.trials.n_trials,
                                    findings.trials.n_failed,
                                    findings.is_inconclusive,
                                    keep_texts(call, findings.trials.warnings),
                                    keep_texts(call, bmod_data_notes(study->data))};
    return true;
}

const BmodCalibrateAnswer *bmod_calibrate(const BmodProblem *problem, const BmodCalibrateOptions *options,
                                          BmodError *error) {
    const Call call = call_begin(sizeof(BmodCalibrateAnswer), error);
    return call_end(&call,
                    calibrate(&call, problem, options ? *options : (BmodCalibrateOptions){0}, call.result));
}

static void keep_powers(const Call *call, const Curve *curve, BmodPowerAnswer *answer) {
    LIST(BmodPowerRow) rows = {0};
    for (int i = 0; i < curve->count; i++) {
        const Trials *trials = &curve->findings[i].trials;
        for (int c = 0; c < trials->claims.count; c++) {
            const Power power = power_of(trials, c);
            LIST_PUSH(call->kept, rows,
                      ((BmodPowerRow){keep_text(call, trials->claims.items[c].name),
                                      curve->sizes.count ? curve->sizes.items[i] : NAN, power.share,
                                      power.low, power.high, power.probability, power.sd}));
        }
        answer->is_inconclusive |= curve->findings[i].is_inconclusive;
    }
    answer->rows = rows.items;
    answer->n_rows = rows.count;
}

static bool find_power(const Call *call, const BmodProblem *problem, BmodPowerOptions options,
                       BmodPowerAnswer *answer) {
    Standard standard = {.hypotheses = given_words(call->work, options.hypotheses)};
    if (!standard.hypotheses.count || options.calibration.observed)
        return bmod_fail(call->error, "power needs a hypothesis, and simulated data");
    if (!given_mass(call, options.level, &standard.level) ||
        !given_range(call, "rope", options.rope, &standard.rope))
        return false;
    TrialPlan plan;
    Study *study = open_design(call, problem, &options.calibration, &plan);
    plan.standard = standard;
    plan.pilot = options.pilot;
    Curve curve = {.unit = options.unit};
    for (int i = 0; i < options.n_sizes; i++) LIST_PUSH(call->work, curve.sizes, options.sizes[i]);
    if (!study || !study_curve(study, plan, false, &curve, call->error)) return false;
    *answer = (BmodPowerAnswer){.seed = (int64_t)study->seed,
                                .warnings = keep_texts(call, curve.warnings),
                                .notes = keep_texts(call, bmod_data_notes(study->data))};
    keep_powers(call, &curve, answer);
    return true;
}

const BmodPowerAnswer *bmod_power(const BmodProblem *problem, const BmodPowerOptions *options,
                                  BmodError *error) {
    const Call call = call_begin(sizeof(BmodPowerAnswer), error);
    return call_end(&call,
                    find_power(&call, problem, options ? *options : (BmodPowerOptions){0}, call.result));
}
