#include "runtime/fit/run.h"

#include "runtime/exact/exact.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/saved.h"
#include "runtime/sampler/chain.h"
#include "support/terminal.h"

static bool choose_columns(BmodRun *run, BmodError *error) {
    const BmodInstance *instance = run->instance;
    const BmodFit *fit = run->fit;
    if (!bmod_check_saved(instance, &run->plan.save, error)) return false;
    const BmodLeadingColumns of_chains = instance->dimension ? BMOD_WITH_TRAJECTORY : BMOD_WITH_ACCEPTANCE;
    run->columns =
        bmod_columns_new(fit->arena, run->plan.method == BMOD_METHOD_SAMPLE ? of_chains : BMOD_WITH_DENSITY);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (!bmod_is_saved(variable, &run->plan.save)) continue;
        bmod_columns_add(fit->arena, &run->columns, variable);
        bmod_manifest_add_variable(fit->manifest, instance, variable);
    }
    for (int i = 0; i < run->columns.names.count; i++)
        bmod_draws_add_column(fit->draws, run->columns.names.items[i], true);
    bmod_draws_describe(fit->draws, json_object_get(fit->manifest, "variables"));
    return true;
}

static bool tabulate(const BmodRun *run, BmodError *error) {
    json_t *manifest = run->fit->manifest;
    if (!bmod_exact_tabulate(run->instance, &run->plan.save, run->fit->draws, manifest, error)) return false;
    json_object_update_new(manifest, json_pack("{sb s{sb} si}", "complete", true, "options", "prior",
                                               run->plan.prior, "gradient_evaluations", 0));
    return true;
}

bool bmod_run_begin(BmodRun *run, const BmodInstance *instance, const BmodPlan *plan, BmodError *error) {
    BmodFit *fit = bmod_fit_new(instance->model->source_name, bmod_draws_new());
    *run = (BmodRun){instance, *plan, .fit = fit};
    run->plan.sampler = bmod_settings_for(instance, &plan->sampler);
    fit->manifest = bmod_manifest_new(instance);
    if (bmod_is_exact(instance) && !plan->is_resumed) return tabulate(run, error);
    if (!bmod_plan_start(fit->arena, plan, instance, &run->start, error) || !choose_columns(run, error))
        return false;
    fit->draws->max_depth = plan->sampler.max_depth;
    fit->outcomes = ARENA_ARRAY(fit->arena, BmodChainOutcome, plan->n_chains);
    json_object_set_new(fit->manifest, "options",
                        bmod_plan_record(fit->arena, &run->plan, instance, &run->start));
    if (!instance->dimension) bmod_record_evidence(instance, fit->manifest);
    bmod_draws_take_evidence(fit->draws, fit->manifest);
    return true;
}

bool bmod_run_add_chains(const BmodRun *run, BmodError *error) {
    const BmodFit *fit = run->fit;
    if (fit->draws->chains.count) return true;
    for (int64_t c = 0; c < run->plan.n_chains; c++)
        if (!bmod_draws_add_chain(fit->draws, run->plan.first_chain + c, run->plan.sampler.n_draws,
                                  fit->home ? fit->home : bmod_spill_directory(), error))
            return false;
    bmod_draws_grow_gradually(fit->draws);
    return true;
}

static void warn_of_rejections(BmodFit *fit) {
    BmodRejections all = {0};
    BmodUnsolved unsolved = {0};
    for (int c = 0; c < fit->draws->chains.count; c++) {
        if (!all.count) all.first = fit->outcomes[c].rejections.first;
        all.count += fit->outcomes[c].rejections.count;
        bmod_unsolved_add(&unsolved, fit->outcomes[c].unsolved);
    }
    if (unsolved.count) LIST_PUSH(fit->arena, fit->warnings, bmod_unsolved_warning(fit->arena, unsolved));
    if (all.count) LIST_PUSH(fit->arena, fit->warnings, bmod_rejections_warning(fit->arena, &all));
}

/* Returns the scouts' gradients. */
static int64_t record_modes(BmodFit *fit) {
    BmodFindings all = {0};
    for (int c = 0; c < fit->draws->chains.count; c++) bmod_findings_add(&all, &fit->outcomes[c].findings);
    if (!all.n_modes) return 0;
    json_t *shares = json_array();
    for (int m = 0; m < all.n_modes; m++)
        json_array_append_new(shares, json_real(bmod_share_in_mode(&all, m)));
    json_object_set_new(
        fit->manifest, "modes",
        json_pack("{so sI si sI ss? ss?}", "shares", shares, "changes", (json_int_t)all.visits.n_changes,
                  "labellings", all.n_labellings, "gradient_evaluations", (json_int_t)all.n_gradients, "note",
                  bmod_modes_note(fit->arena, &all), "warning", bmod_modes_warning(fit->arena, &all)));
    bmod_draws_take_modes(fit->draws, fit->manifest);
    return all.n_gradients;
}

void bmod_run_record(const BmodRun *run, bool is_complete) {
    const BmodDraws *draws = run->fit->draws;
    json_t *chains = json_array();
    int64_t n_gradients = record_modes(run->fit);
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainOutcome *outcome = &run->fit->outcomes[c];
        n_gradients += outcome->n_gradients;
        json_array_append_new(
            chains,
            json_pack("{sI sI sI sI sI so ss? si sI sI}", "chain", (json_int_t)draws->chains.items[c].id,
                      "draws", (json_int_t)draws->chains.items[c].count, "warmup",
                      (json_int_t)outcome->n_warmup, "thin", (json_int_t)outcome->thin,
                      "gradient_evaluations", (json_int_t)outcome->n_gradients, "step_size",
                      bmod_json_number(outcome->step), "metric", outcome->metric, "metric_rank",
                      outcome->rank, "recentred", (json_int_t)outcome->n_recentred, "whitened",
                      (json_int_t)outcome->n_whitened));
    }
    json_object_update_new(run->fit->manifest,
                           json_pack("{sb sI so}", "complete", is_complete, "gradient_evaluations",
                                     (json_int_t)n_gradients, "chains", chains));
    warn_of_rejections(run->fit);
}
