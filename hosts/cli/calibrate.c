#include "hosts/cli/commands.h"
#include "hosts/common/commands.h"

#include "analysis/calibration/designs.h"
#include "hosts/cli/numbers.h"
#include "hosts/common/progress_bar.h"
#include "parser/source.h"
#include "present/checks/checks.h"
#include "present/checks/power.h"
#include "runtime/owned.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

static const char name[] = "bmod calibrate";

typedef struct {
    BmodWords truths, variables, rope, sizes;
    Standard standard;
    int64_t n_simulations;
    const char *plot, *save, *pilot;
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
    {"save", BMOD_OPTION_TEXT, FIELD(save), "FILE.csv", .help = "also save the result of each simulation"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

static const BmodOption power_options[] = {
    {"hypothesis", BMOD_OPTION_WORDS, FIELD(standard.hypotheses), "EXPRESSION",
     .help = "how often the fits uphold it: power, or with no --true assurance"},
    {"level", BMOD_OPTION_REAL, FIELD(standard.level), "P",
     "the probability that upholds it, or the mass of its interval (0.95)", .low = 0, .high = 1},
    {"rope", BMOD_OPTION_NAMES, FIELD(rope), "LO,HI",
     .help = "how often a quantity is outside and inside this"},
    {"sizes", BMOD_OPTION_NAMES, FIELD(sizes), "[NAME=]N,...",
     .help = "with so many rows; or so many groups of a column; or a datum set to each"},
    {"pilot", BMOD_OPTION_TEXT, FIELD(pilot), "FIT",
     .help = "draw the true values from this fit's posterior"},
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

static int report(const Curve *curve, const CalibrateOptions *options, bool is_strict) {
    const Findings *findings = curve->findings;
    const bool has_claims = findings->trials.claims.count;
    const bool *is_shown = findings_rows(findings, options->all || options->variables.count);
    if (options->json)
        bmod_print_json(curve_json(curve));
    else if (has_claims)
        power_print(curve, stdout);
    else
        findings_print(findings, is_shown, stdout);
    const int status = bmod_finish_with_warnings(&curve->warnings, is_strict);
    BmodError error;
    if (options->save && !simulations_save(curve, options->save, &error)) return bmod_print_error(&error);
    if (options->plot && !figure_save(has_claims ? power_figure(curve) : findings_figure(findings, is_shown),
                                      options->plot, &error))
        return bmod_print_error(&error);
    return is_strict && findings->n_faults && !has_claims ? BMOD_EXIT_FAULT : status;
}

static int calibrate(Study *study, const BmodRunOptions *run, const CalibrateOptions *options, Curve *curve) {
    if (!run->quiet) bmod_data_print_notes(study->data, stderr);
    BmodError error;
    const BmodWords pilot_paths = {(const char *[]){options->pilot}, 1};
    const BmodFit *pilot =
        options->pilot ? bmod_own_fit(study->arena, bmod_fit_read(&pilot_paths, &error)) : NULL;
    if (options->pilot && !pilot) return bmod_print_error(&error);
    const TrialPlan plan = {run->plan,
                            options->n_simulations,
                            &options->variables,
                            &options->truths,
                            bmod_bar_start(run->quiet),
                            options->standard,
                            pilot};
    const bool ok = study_curve(study, plan, options->observed, curve, &error);
    bmod_bar_erase();
    return ok ? report(curve, options, run->strict) : bmod_print_error(&error);
}

static int by_size(const void *one, const void *other) {
    const double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

/* Returns an exit status. */
static int read_options(Arena *arena, CalibrateOptions *options, Curve *curve) {
    const bool has_hypotheses = options->standard.hypotheses.count;
    if (options->observed && (!options->truths.count || options->variables.count))
        return bmod_usage_error(name, "--observed needs --true, which also chooses the variables");
    if (options->observed && (has_hypotheses || options->pilot))
        return bmod_usage_error(name, "--observed simulates nothing, so it takes no --hypothesis or --pilot");
    if (!has_hypotheses && (options->sizes.count || options->rope.count))
        return bmod_usage_error(name, "--sizes and --rope need --hypothesis");
    const char *first = options->sizes.count ? options->sizes.items[0] : "", *equals = strchr(first, '=');
    if (equals) {
        curve->unit = arena_strndup(arena, first, (size_t)(equals - first));
        options->sizes.items[0] = equals + 1;
    }
    const int status =
        bmod_parse_numbers(arena, name, "sizes", options->sizes, 1, LARGEST_DESIGN, &curve->sizes);
    if (curve->sizes.count) qsort(curve->sizes.items, (size_t)curve->sizes.count, sizeof(double), by_size);
    return status ? status : bmod_parse_range(arena, name, "rope", options->rope, &options->standard.rope);
}

int command_calibrate(Arena *arena, int argc, char **argv) {
    CalibrateOptions options = {.n_simulations = USUAL_SIMULATIONS, .standard.level = USUAL_LEVEL};
    BmodRunOptions run;
    BmodDataOptions data;
    const BmodOptionGroup groups[] = {
        {"Calibration", calibrate_options, COUNT_OF(calibrate_options), &options},
        {"Power", power_options, COUNT_OF(power_options), &options},
        sampling_options(arena, &run),
        bmod_data_options(&data)};
    const BmodCommand command = {
        .name = name,
        .operands = "MODEL|FIT [DATA...]",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Simulates outcomes for the data's rows many times, and fits the model to each set. Parameters "
            "are\n"
            "drawn from their priors, and their ranks in the fits are tested (simulation-based "
            "calibration).\n"
            "With --true it reports instead how well those values are recovered: bias and coverage.\n"
            "With --hypothesis it reports how often a study of this design would uphold it.",
        .example = "model.bmod data.csv --true b=0.5,sigma=1",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    Curve curve = {0};
    if ((status = read_options(arena, &options, &curve))) return status;
    data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    BmodDataRequest request = bmod_data_request(&data);
    request.simulates_outcomes = !options.observed;
    BmodError error;
    if ((options.plot && !figure_can_save(options.plot, &error)) ||
        (options.save && !simulations_can_save(options.save, &error)))
        return bmod_print_error(&error);
    Study *study = open_operand(arena, operands.items[0], request, bmod_choose_seed(run.plan.seed), &error);
    return study ? calibrate(study, &run, &options, &curve) : bmod_print_error(&error);
}
