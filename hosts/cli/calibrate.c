#include "hosts/cli/commands.h"
#include "hosts/common/commands.h"

#include "hosts/cli/calibrate_report.h"
#include "present/plot/plot.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/read.h"
#include "runtime/parallel.h"
#include "support/path.h"
#include "support/terminal.h"

#include <stdlib.h>
#include <string.h>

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

static int calibrate(Arena *arena, const char *model, BmodDataRequest request, const BmodRunOptions *run,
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
    request.simulates_outcomes = !options->observed;
    Study *study = study_of_model(model, request, findings.seed, &error);
    if (!study) return bmod_print_error(&error);
    if (!run->quiet) bmod_data_print_notes(study->data, stderr);
    const bool ok = (options->observed ? place_truths : run_trials)(study, &plan, &findings.trials, &error);
    const int status = ok ? report_findings(&findings, options, run->strict) : bmod_print_error(&error);
    study_close(study);
    return status;
}

/* On the fit's own data, or on new files, which are read as those were. */
static int calibrate_fit(Arena *arena, const char *fit, BmodDataRequest request, const BmodRunOptions *run,
                         const CalibrateOptions *options) {
    BmodError error;
    if (!bmod_fit_check_inputs(arena, fit, &error)) return bmod_print_error(&error);
    const char *home = bmod_fit_home(arena, fit), *copy = arena_printf(arena, "%s/" BMOD_FIT_DATA, home);
    BmodData *fitted = NULL;
    if (request.n_paths) {
        request.fitted = fitted = bmod_data_of_file(copy, &error);
        if (!fitted) return bmod_print_error(&error);
    } else {
        request.paths = &copy;
        request.n_paths = 1;
    }
    const int status =
        calibrate(arena, arena_printf(arena, "%s/" BMOD_FIT_MODEL, home), request, run, options);
    bmod_data_free(fitted);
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
    return (is_directory(model) ? calibrate_fit : calibrate)(arena, model, bmod_data_request(&data), &run,
                                                             &options);
}
