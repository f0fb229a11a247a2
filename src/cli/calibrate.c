#include "cli/commands.h"

#include "cli/check_figures.h"
#include "cli/results.h"
#include "runtime/commands/load.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/read.h"
#include "runtime/parallel.h"
#include "runtime/terminal.h"
#include "support/path.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this share of failed simulations, the rest no longer stand for the prior. */
static const double most_failures = 0.05;

typedef struct {
    BmodWords truths, variables;
    int64_t n_simulations;
    const char *plot;
    bool observed, all, json;
} CalibrateOptions;

#define FIELD(name) offsetof(CalibrateOptions, name)

static const BmodOption calibrate_options[] = {
    {"true", BMOD_OPTION_NAMES, FIELD(truths), "NAME=VALUE,...|FILE",
     .help = "true values to recover; other parameters come from their priors"},
    {"observed", BMOD_OPTION_FLAG, FIELD(observed),
     .help = "simulate nothing: place the true values in the data's posterior"},
    {"simulations", BMOD_OPTION_INTEGER, FIELD(n_simulations), "N",
     "how many data sets to simulate and fit (200)", .low = 10, .high = 1e6},
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES",
     .help = "follow only these variables or elements"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row, however long the table"},
    {"plot", BMOD_OPTION_TEXT, FIELD(plot), "FILE.svg", .help = "also draw the results"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

/* Those options of `run` that apply, with their own help. */
static BmodOptionGroup sampling_options(Arena *arena, BmodRunOptions *values) {
    static const char applicable[] =
        " seed chains draws warmup threads target-accept max-depth metric as-written quiet strict ";
    BmodOptionGroup group = bmod_run_options(values);
    LIST(BmodOption) kept = {0};
    for (int i = 0; i < group.n_options; i++) {
        BmodOption option = group.options[i];
        if (!strcmp(option.name, "chains")) option.help = "chains for each fit (1, or 4 with --observed)";
        if (!strcmp(option.name, "draws")) option.low = N_RANKS;
        if (strstr(applicable, arena_printf(arena, " %s ", option.name))) LIST_PUSH(arena, kept, option);
    }
    values->n_chains = 0;
    return (BmodOptionGroup){group.title, kept.items, kept.count, values};
}

typedef enum { CHECK_RANKS, CHECK_RECOVERY, CHECK_PLACEMENT } Check;

typedef struct {
    Arena *arena;
    Check check;
    uint64_t seed;
    Trials trials;
    const Calibration *calibrations;
    int count, n_faults;
} Findings;

static bool is_inconclusive(const Findings *findings) {
    const Trials *trials = &findings->trials;
    return (double)trials->n_failed > most_failures * (double)(trials->n_failed + trials->n_trials);
}

static json_t *quantity_json(const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    json_t *object = json_pack("{so?}", "variable", json_string(of->column->shown));
    if (findings->check != CHECK_RANKS) {
        set_number(object, "true", of->truth);
        set_number(object, "mean", of->mean);
        set_number(object, "sd", of->sd);
    }
    for (int m = 0; m < N_COVERAGES; m++) {
        if (findings->check == CHECK_PLACEMENT)
            json_object_set_new(object, arena_printf(findings->arena, "inside_%g", 100 * coverage_masses[m]),
                                json_boolean(of->coverage[m] > 0));
        else
            set_number(object, arena_printf(findings->arena, "coverage_%g", 100 * coverage_masses[m]),
                       of->coverage[m]);
    }
    if (findings->check == CHECK_PLACEMENT) {
        set_number(object, "probability_below",
                   of->n_trials ? placement_of(&findings->trials, 0, q)->below : NAN);
    } else if (findings->check == CHECK_RECOVERY) {
        set_number(object, "bias", of->bias);
        set_number(object, "bias_error", of->bias_error);
        set_number(object, "rmse", of->rmse);
    } else {
        json_t *counts = json_array();
        for (int r = 0; r < N_RANKS; r++) json_array_append_new(counts, json_integer(of->rank_counts[r]));
        json_object_update_new(object, json_pack("{so ss? so}", "p_value", bmod_json_number(of->p_value),
                                                 "fault", of->fault, "rank_counts", counts));
    }
    return object;
}

static void print_json(const Findings *findings) {
    static const char *const checks[] = {"sbc", "recovery", "observed"};
    json_t *variables = json_array();
    for (int q = 0; q < findings->count; q++) json_array_append_new(variables, quantity_json(findings, q));
    const char *verdict = findings->check != CHECK_RANKS ? NULL
                          : is_inconclusive(findings)    ? "inconclusive"
                          : findings->n_faults           ? "fails"
                                                         : "passes";
    const bool simulates = findings->check != CHECK_PLACEMENT;
    bmod_print_json(json_pack("{ss sI sI sI ss* so so}", "check", checks[findings->check], "seed",
                              (json_int_t)findings->seed, "simulations",
                              (json_int_t)(simulates ? findings->trials.n_trials : 0), "failed",
                              (json_int_t)findings->trials.n_failed, "verdict", verdict, "variables",
                              variables, "warnings", words_json(&findings->trials.warnings)));
}

static void add_row(BmodTable *table, const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    const int decimals = decimals_for_spread(of->sd);
    bmod_table_row(table, of->column->shown);
    if (findings->check != CHECK_RANKS) {
        const bool is_drawn = isnan(of->truth) && of->n_trials;
        if (is_drawn)
            bmod_table_cell(table, "true", "drawn");
        else
            number_cell(table, "true", of->truth, -1);
        number_cell(table, "mean", is_drawn ? NAN : of->mean, decimals);
        number_cell(table, "sd", of->sd, decimals);
    }
    if (findings->check == CHECK_PLACEMENT)
        number_cell(table, "p_below", of->n_trials ? placement_of(&findings->trials, 0, q)->below : NAN, 3);
    if (findings->check == CHECK_RECOVERY) {
        number_cell(table, "bias", of->bias, decimals);
        number_cell(table, "se_bias", of->bias_error, decimals);
        number_cell(table, "rmse", of->rmse, decimals);
    }
    for (int m = 0; m < N_COVERAGES; m++) {
        const char *heading = arena_printf(table->arena, "in_%g%%", 100 * coverage_masses[m]);
        if (findings->check == CHECK_PLACEMENT && of->n_trials)
            bmod_table_cell(table, heading, "%s", of->coverage[m] > 0 ? "yes" : "no");
        else
            number_cell(table, heading, of->coverage[m], 2);
    }
    if (findings->check != CHECK_RANKS) return;
    if (of->p_value < 1e-3)
        bmod_table_cell(table, "p_uniform", "%.0e", of->p_value);
    else
        number_cell(table, "p_uniform", of->p_value, 3);
    bmod_table_cell(table, "posterior", "%s", of->fault ? of->fault : of->n_trials ? "ok" : "NA");
}

static const char *conclusion(const Findings *findings) {
    Arena *arena = findings->arena;
    const Trials *trials = &findings->trials;
    const int count = findings->count;
    if (findings->check == CHECK_PLACEMENT) {
        int n_inside = 0;
        for (int q = 0; q < count; q++) n_inside += findings->calibrations[q].coverage[N_COVERAGES - 1] > 0;
        return arena_printf(arena, "The central 95%% intervals hold %d of %d true values (seed %" PRIu64 ").",
                            n_inside, count, findings->seed);
    }
    const char *run =
        arena_printf(arena, "%" PRId64 " simulations (seed %" PRIu64 ").", trials->n_trials, findings->seed);
    if (is_inconclusive(findings))
        return arena_printf(arena, "%s Inconclusive: so many others failed that these are a biased sample.",
                            run);
    if (findings->check == CHECK_RECOVERY)
        return arena_printf(arena,
                            "%s Chance alone moves the coverage of a 95%% interval by up to about %.2f.", run,
                            2 * sqrt(0.95 * 0.05 / (double)trials->n_trials));
    if (!findings->n_faults)
        return arena_printf(arena, "%s Passes: the true values' ranks are as uniform as chance allows.", run);
    return arena_printf(
        arena, "%s Fails: for %d of %d quantities the fits are not the posterior of the simulated data.", run,
        findings->n_faults, count);
}

static double concern_for(const Findings *findings, int q) {
    const Calibration *of = &findings->calibrations[q];
    return findings->check == CHECK_RANKS ? -of->p_value : fabs(of->bias) / of->sd;
}

static Figure *figure_of(const Findings *findings, const bool *is_shown) {
    const Trials *trials = &findings->trials;
    if (findings->check == CHECK_RANKS)
        return ranks_figure(findings->arena, findings->calibrations, findings->count, is_shown);
    if (findings->check == CHECK_RECOVERY)
        return recovery_figure(findings->arena, trials, findings->calibrations, findings->count, is_shown);
    return placement_figure(findings->arena, trials, is_shown);
}

static int report(Findings *findings, const CalibrateOptions *options, bool strict) {
    Arena *arena = findings->arena;
    findings->calibrations =
        calibrations_of(arena, &findings->trials, findings->check == CHECK_RANKS, &findings->count);
    const int count = findings->count;
    Concerns concerns = {0};
    for (int q = 0; q < count; q++) {
        findings->n_faults += findings->calibrations[q].fault != NULL;
        LIST_PUSH(arena, concerns, ((Concern){findings->calibrations[q].column, concern_for(findings, q)}));
    }
    const bool *is_shown = rows_to_show(arena, &concerns, options->all || options->variables.count);
    if (options->json) {
        print_json(findings);
    } else {
        BmodTable table = {.arena = arena, .corner = "variable"};
        for (int q = 0; q < count; q++)
            if (is_shown[q]) add_row(&table, findings, q);
        note_hidden_rows(&table, is_shown, count);
        bmod_table_print(&table, stdout);
        print_remark(conclusion(findings));
    }
    const int status = finish_with_warnings(&findings->trials.warnings, strict);
    BmodError error;
    if (options->plot && !figure_save(figure_of(findings, is_shown), options->plot, &error))
        return bmod_print_error(&error);
    return strict && findings->n_faults ? BMOD_EXIT_FAULT : status;
}

static int calibrate(Arena *arena, const char *model, const BmodDataOptions *data, const BmodRunOptions *run,
                     const CalibrateOptions *options) {
    Findings findings = {arena,
                         options->observed       ? CHECK_PLACEMENT
                         : options->truths.count ? CHECK_RECOVERY
                                                 : CHECK_RANKS,
                         .seed = run->seed < 0 ? arc4random() >> 1 : (uint64_t)run->seed};
    const TrialPlan plan = {.refit = {run->sampler,
                                      run->n_chains       ? run->n_chains
                                      : options->observed ? 4
                                                          : 1,
                                      1},
                            .n_trials = options->n_simulations,
                            .names = &options->variables,
                            .truths = &options->truths,
                            .n_threads = run->n_threads ? (int)run->n_threads : bmod_core_count(),
                            .quiet = run->quiet};
    BmodError error;
    if (options->plot && !figure_can_save(options->plot, &error)) return bmod_print_error(&error);
    BmodDataRequest request = bmod_data_request(data);
    request.simulates_outcomes = !options->observed;
    Study *study = study_of_model(model, request, findings.seed, &error);
    if (!study) return bmod_print_error(&error);
    if (!run->quiet) bmod_data_print_notes(study->data, stderr);
    const bool ok = (options->observed ? place_truths : run_trials)(study, &plan, &findings.trials, &error);
    const int status = ok ? report(&findings, options, run->strict) : bmod_print_error(&error);
    study_close(study);
    return status;
}

int command_calibrate(Arena *arena, int argc, char **argv) {
    CalibrateOptions options = {.n_simulations = 200};
    BmodRunOptions run;
    BmodDataOptions data;
    const BmodOptionGroup groups[] = {
        {"Calibration", calibrate_options, COUNT_OF(calibrate_options), &options},
        sampling_options(arena, &run),
        bmod_data_options(&data)};
    const BmodCommand command = {
        .name = "bmod calibrate",
        .operands = "MODEL|FIT [DATA...]",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Simulates outcomes for the data's rows many times, and fits the model to each set. Parameters "
            "are\n"
            "drawn from their priors, and their ranks in the fits are tested (simulation-based "
            "calibration).\n"
            "With --true it reports instead how well those values are recovered: bias and coverage.",
        .example = "model.bmod data.csv --true b=0.5,sigma=1",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (options.observed && (!options.truths.count || options.variables.count))
        return bmod_usage_error(command.name, "--observed needs --true, which also chooses the variables");
    data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    const char *model = operands.items[0];
    if (is_directory(model)) {
        const char *home = bmod_fit_home(arena, model);
        model = arena_printf(arena, "%s/" BMOD_FIT_MODEL, home);
        if (!data.paths.count) {
            data.paths = (BmodWords){0};
            LIST_PUSH(arena, data.paths, arena_printf(arena, "%s/" BMOD_FIT_DATA, home));
        }
    }
    return calibrate(arena, model, &data, &run, &options);
}
