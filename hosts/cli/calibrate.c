#include "hosts/cli/commands.h"
#include "hosts/common/commands.h"

#include "hosts/common/progress_bar.h"
#include "parser/source.h"
#include "present/checks/checks.h"
#include "runtime/owned.h"
#include "support/path.h"

#include <string.h>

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
     "how many data sets to simulate and fit (200)", .low = FEWEST_SIMULATIONS, .high = MOST_SIMULATIONS},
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
    values->plan.n_chains = 0;
    return (BmodOptionGroup){group.title, kept.items, kept.count, values};
}

/* A fit stands for its model and its own data. New files are read as those were. */
static Study *open_operand(Arena *arena, const char *path, BmodDataRequest request, uint64_t seed,
                           BmodError *error) {
    const BmodFit *fit = is_directory(path) ? bmod_own_fit(arena, bmod_fit_read_inputs(path, error)) : NULL;
    const Source *source = fit                  ? fit_source(arena, fit, error)
                           : is_directory(path) ? NULL
                                                : source_read(arena, path, error);
    if (!source) return NULL;
    const BmodWords copy = fit ? bmod_fit_data(arena, fit).paths : (BmodWords){0};
    if (fit && request.n_paths) {
        request.fitted = bmod_own_data(arena, bmod_data_of_file(copy.items[0], error));
        if (!request.fitted) return NULL;
    } else if (fit) {
        request.paths = copy.items;
        request.n_paths = 1;
    }
    return study_of_model(arena, source, request, seed, error);
}

static int calibrate(Study *study, const BmodRunOptions *run, const CalibrateOptions *options) {
    if (!run->quiet) bmod_data_print_notes(study->data, stderr);
    const TrialPlan plan = {run->plan, options->n_simulations, &options->variables, &options->truths,
                            bmod_bar_start(run->quiet)};
    Findings findings;
    BmodError error;
    const bool ok = study_calibrate(study, plan, options->observed, &findings, &error);
    bmod_bar_erase();
    if (!ok) return bmod_print_error(&error);
    const bool *is_shown = findings_rows(&findings, options->all || options->variables.count);
    if (options->json)
        bmod_print_json(findings_json(&findings));
    else
        findings_print(&findings, is_shown, stdout);
    const int status = bmod_finish_with_warnings(&findings.trials.warnings, run->strict);
    if (options->plot && !figure_save(findings_figure(&findings, is_shown), options->plot, &error))
        return bmod_print_error(&error);
    return run->strict && findings.n_faults ? BMOD_EXIT_FAULT : status;
}

int command_calibrate(Arena *arena, int argc, char **argv) {
    CalibrateOptions options = {.n_simulations = USUAL_SIMULATIONS};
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
    BmodDataRequest request = bmod_data_request(&data);
    request.simulates_outcomes = !options.observed;
    BmodError error;
    if (options.plot && !figure_can_save(options.plot, &error)) return bmod_print_error(&error);
    Study *study = open_operand(arena, operands.items[0], request, bmod_choose_seed(run.plan.seed), &error);
    return study ? calibrate(study, &run, &options) : bmod_print_error(&error);
}
