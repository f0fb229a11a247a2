#include "analysis/calibration/trials.h"

#include "analysis/calibration/bench.h"
#include "analysis/calibration/truths.h"
#include "analysis/calibration/uniformity.h"
#include "analysis/draws/derived.h"
#include "analysis/draws/efficiency.h"
#include "analysis/draws/health.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Draws from the priors know nothing of `reject` or of the bounds of transformed parameters. A trial that
 * these rule out is drawn again, which leaves the model's own joint distribution. */
enum { MOST_ATTEMPTS = 1000 };

/* The continuous parameters are copied by name, since questions lay the discrete ones out among them. */
static BmodStatus find_truths(const Bench *bench, Arena *arena, const BmodInstance *instance,
                              const double *parameters, int64_t trial, double *truths, BmodError *error) {
    double *values = bmod_array_in(arena, instance->n_values),
           *point = bmod_array_in(arena, instance->dimension);
    double *gradient = bmod_array_in(arena, instance->dimension), *log_density = bmod_array_in(arena, 1);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        const int64_t offset =
            variable->role == BMOD_PARAMETER ? study_parameter_offset(bench->study, variable->name) : -1;
        if (offset >= 0)
            memcpy(values + variable->offset, parameters + offset, (size_t)variable->count * sizeof *values);
    }
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, -1 - trial);
    evaluator->muted = true;
    const bool ok = bmod_unconstrain(evaluator, values, point, error) &&
                    bmod_generate(evaluator, point, values, error) != BMOD_FAULT;
    const BmodStatus status = ok ? bmod_log_density(evaluator, point, gradient, log_density) : BMOD_FAULT;
    const bool is_ruled_out = status == BMOD_REJECT || (status == BMOD_OK && *log_density == -INFINITY);
    if (is_ruled_out) bmod_explain(evaluator, point, error);
    if (status != BMOD_OK) *log_density = NAN;
    bmod_evaluator_free(evaluator);
    for (int q = 0; q < bench->quantities.count; q++) {
        const Quantity *quantity = &bench->quantities.items[q];
        truths[q] = quantity->parameter >= 0   ? parameters[quantity->parameter]
                    : quantity->generated >= 0 ? values[quantity->generated]
                                               : *log_density;
    }
    return is_ruled_out ? BMOD_REJECT : ok ? BMOD_OK : BMOD_FAULT;
}

static void place_all(const Bench *bench, const BmodDraws *draws, const double *truths, int64_t trial) {
    const Chains chains = chains_of(draws);
    const int64_t n = chains.n_chains * chains.length;
    double *series = bmod_array_in(draws->arena, n);
    Efficiency efficiency = efficiency_new(draws->arena, chains);
    BmodRandom random = bmod_random_new(bench->study->seed, -1 - trial, BMOD_STREAM_SAMPLER);
    TrialOutcome *outcome = &bench->trials->outcomes[trial];
    for (int q = 0; q < bench->quantities.count; q++) {
        read_column(draws, bench->quantities.items[q].column, series);
        bench->trials->placements[trial * bench->quantities.count + q] =
            place_truth(truths[q], series, draws->weights, n, &random);
        /* Half as many as the ranks are among: fewer, and the thinned draws are plainly correlated. */
        if (!draws->is_exact && 2 * relative_efficiency(&efficiency, series) * (double)n < N_RANKS)
            outcome->is_slow = true;
    }
    const int divergent = bmod_draws_find(draws, "divergent__");
    if (divergent < 0) return;
    read_column(draws, divergent, series);
    for (int64_t s = 0; s < n; s++) outcome->is_divergent = outcome->is_divergent || series[s] > 0;
}

/* The first call comes before any other thread starts. */
static bool judge_trial(Bench *bench, const BmodRun *refit, int64_t trial, BmodError *error) {
    Trials *trials = bench->trials;
    if (!bench->plan->standard.hypotheses.count) return true;
    if (!bench->judge) {
        bench->judge = judge_new(bench->study, refit, &bench->plan->standard, &trials->claims, error);
        if ((bench->is_refused = !bench->judge)) return false;
        trials->verdicts =
            ARENA_ARRAY(bench->study->arena, Verdict, bench->plan->n_trials * trials->claims.count);
    }
    return judge_fit(bench->judge, refit, trial, trials->verdicts + trial * trials->claims.count, error);
}

static BmodStatus fit_trial(Bench *bench, const BmodData *data, const double *parameters, int64_t trial,
                            BmodError *error) {
    BmodInstance *instance = bmod_instance_new(bench->code, data, bench->study->seed, error);
    if (!instance) return BMOD_FAULT;
    instance->skips_unsaved = true;
    BmodPlan plan = bench->plan->refit;
    plan.first_chain = 1 + trial * plan.n_chains;
    plan.n_threads = 1;
    BmodRun refit;
    const bool ok = bmod_run_begin(&refit, instance, &plan, error) &&
                    ((instance->n_values == bench->layout.instance->n_values &&
                      refit.fit->draws->columns.count == bench->layout.fit->draws->columns.count) ||
                     bmod_fail(error, "the sizes of the model's variables depend on its outcomes"));
    double *truths = bmod_array_in(refit.fit->draws->arena, bench->quantities.count);
    BmodStatus status =
        ok ? find_truths(bench, refit.fit->draws->arena, instance, parameters, trial, truths, error)
           : BMOD_FAULT;
    refit.is_muted = true;
    if (status == BMOD_OK && bmod_run_chains(&refit, 1, &(BmodProgress){0}, error)) status = BMOD_FAULT;
    if (status == BMOD_OK && !judge_trial(bench, &refit, trial, error)) status = BMOD_FAULT;
    if (status == BMOD_OK) place_all(bench, refit.fit->draws, truths, trial);
    bmod_fit_free(refit.fit);
    bmod_instance_free(instance);
    return status;
}

static void run_trial(Bench *bench, int64_t trial) {
    if (bench->plan->progress->is_cancelled) return;
    BmodError error;
    Asker *prior = bench->prior ? asker_new(bench->prior) : NULL, *simulator = asker_new(bench->simulator);
    double *piloted = bench->pilot ? pilot_parameters(bench->pilot, trial) : NULL;
    const double *given = piloted ? piloted : bench->fixed;
    BmodStatus status = BMOD_REJECT;
    for (uint64_t attempt = 0; attempt < (prior ? MOST_ATTEMPTS : 1) && status == BMOD_REJECT; attempt++) {
        const uint64_t stream = (attempt << 40) + 2 * (uint64_t)trial;
        const double *parameters = prior ? ask(prior, given, stream, &error) : given;
        if (!parameters) bench_fail_to_draw(&error);
        const double *outcomes = parameters ? ask(simulator, parameters, stream + 1, &error) : NULL;
        BmodData *data = outcomes ? question_data_with(bench->simulator, outcomes, &error) : NULL;
        status = data ? fit_trial(bench, data, parameters, trial, &error) : BMOD_FAULT;
        if (data) bmod_data_free(data);
    }
    if (status != BMOD_OK) bench->trials->outcomes[trial].failure = strdup(error.text);
    free(piloted);
    asker_free(prior);
    asker_free(simulator);
    bmod_progress_add(bench->plan->progress, 1, "Simulating and fitting");
}

typedef struct {
    Bench *bench;
    int64_t first;
} LaterTrials;

static void run_later_trial(void *shared, int64_t job, int worker) {
    (void)worker;
    const LaterTrials *later = shared;
    run_trial(later->bench, later->first + job);
}

/* Hypotheses are bound to a fit, so trials go one by one until there is one. */
static bool run_all(Bench *bench, BmodError *error) {
    const TrialPlan *plan = bench->plan;
    LaterTrials later = {bench, 0};
    while (plan->standard.hypotheses.count && !bench->judge && !bench->is_refused &&
           later.first < plan->n_trials)
        run_trial(bench, later.first++);
    if (bench->is_refused) bmod_fail(error, "%s", bench->trials->outcomes[later.first - 1].failure);
    for (int64_t t = 0; bench->is_refused && t < later.first; t++) free(bench->trials->outcomes[t].failure);
    if (bench->is_refused) return false;
    bmod_run_jobs(plan->n_trials - later.first,
                  plan->refit.n_threads ? (int)plan->refit.n_threads : bmod_core_count(), run_later_trial,
                  &later);
    return true;
}

static void warn_of_trials(const Bench *bench, int64_t count, const char *what) {
    if (!count) return;
    LIST_PUSH(bench->study->arena, bench->trials->warnings,
              arena_printf(bench->study->arena, "%" PRId64 " of %" PRId64 " simulations %s", count,
                           bench->plan->n_trials, what));
}

static void keep_trial(Trials *trials, int64_t trial) {
    const int64_t place = trials->n_trials++;
    for (int q = 0; q < trials->quantities.count; q++)
        trials->placements[place * trials->quantities.count + q] = *placement_of(trials, trial, q);
    for (int c = 0; c < trials->claims.count; c++)
        trials->verdicts[place * trials->claims.count + c] = *verdict_of(trials, trial, c);
    trials->outcomes[place] = trials->outcomes[trial];
    trials->outcomes[place].number = trial;
}

/* Closes the gaps that failed trials leave. */
static bool collect(const Bench *bench, BmodError *error) {
    Trials *trials = bench->trials;
    const char *first_failure = "";
    int64_t n_divergent = 0, n_slow = 0;
    for (int64_t t = 0; t < bench->plan->n_trials; t++) {
        const TrialOutcome *outcome = &bench->trials->outcomes[t];
        n_divergent += outcome->is_divergent;
        n_slow += outcome->is_slow;
        if (!outcome->failure)
            keep_trial(trials, t);
        else if (!trials->n_failed++)
            first_failure = arena_printf(bench->study->arena, "%s", outcome->failure);
        free(outcome->failure);
    }
    warn_of_trials(
        bench, trials->n_failed,
        arena_printf(bench->study->arena, "failed and are left out. The first: %s", first_failure));
    warn_of_trials(bench, n_divergent, "had divergent draws. A higher --target-accept may remove them.");
    warn_of_trials(bench, n_slow,
                   "had fewer than 50 effective draws of some quantity. More --draws may be needed.");
    if (bench->plan->progress->is_cancelled) return bmod_fail(error, "interrupted");
    return trials->n_trials >= 2 || bmod_fail(error, "the simulations failed. The first: %s", first_failure);
}

static bool open_bench(Bench *bench, BmodError *error) {
    *bench->trials = (Trials){0};
    const BmodInstance *instance = study_instance(bench->study, error);
    return instance && bmod_run_begin(&bench->layout, instance, &bench->plan->refit, error);
}

static void reserve_results(Bench *bench, int64_t n_trials) {
    bench->trials->outcomes = ARENA_ARRAY(bench->study->arena, TrialOutcome, n_trials);
    bench->trials->placements =
        ARENA_ARRAY(bench->study->arena, Placement, n_trials * bench->quantities.count);
}

bool run_trials(Study *study, const TrialPlan *plan, Trials *trials, BmodError *error) {
    Bench bench = {study, plan, .trials = trials};
    bool ok = open_bench(&bench, error) && bench_prepare(&bench, error);
    if (ok) {
        reserve_results(&bench, plan->n_trials);
        bmod_progress_start(plan->progress, plan->n_trials);
        ok = run_all(&bench, error) && collect(&bench, error);
    }
    bmod_fit_free(bench.layout.fit);
    return ok;
}

static bool place_given(Bench *bench, BmodError *error) {
    const BmodDraws *draws = bench->layout.fit->draws;
    const double *given = read_truths(&bench->layout, bench->plan->truths, error);
    BmodRun *refit = &bench->layout;
    refit->is_muted = true;
    if (!given || bmod_run_chains(refit, 1, bench->plan->progress, error)) return false;
    double *truths = bmod_array_in(draws->arena, draws->columns.count);
    for (int c = 0; c < draws->columns.count; c++) {
        if (isnan(given[c])) continue;
        truths[bench->quantities.count] = given[c];
        bench_add_quantity(bench, (Quantity){c, -1, -1});
    }
    reserve_results(bench, bench->trials->n_trials = 1);
    place_all(bench, draws, truths, 0);
    BmodWords warnings = {0};
    examine_draws(draws, refit->fit->manifest, "the fit", &warnings);
    for (int w = 0; w < warnings.count; w++)
        LIST_PUSH(bench->study->arena, bench->trials->warnings,
                  arena_printf(bench->study->arena, "%s", warnings.items[w]));
    return true;
}

bool place_truths(Study *study, const TrialPlan *plan, Trials *trials, BmodError *error) {
    Bench bench = {study, plan, .trials = trials};
    const bool ok = open_bench(&bench, error) && place_given(&bench, error);
    bmod_fit_free(bench.layout.fit);
    return ok;
}
