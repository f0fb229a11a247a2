#include "hosts/cli/commands.h"

#include "hosts/common/commands.h"
#include "present/prediction/rows.h"

typedef struct {
    PredictRequest request;
    bool draws, all, csv, json;
} PredictOptions;

#define FIELD(name) offsetof(PredictOptions, name)

static const BmodOption own_options[] = {
    {"mean", BMOD_OPTION_FLAG, FIELD(request.mean),
     .help = "expected values, in place of simulated outcomes"},
    {"along", BMOD_OPTION_TEXT, FIELD(request.along), "COLUMN",
     .help = "expected values over this predictor's range; --set holds the others"},
    {"missing", BMOD_OPTION_FLAG, FIELD(request.missing), .help = "only the rows whose outcome is missing"},
    {"new-levels", BMOD_OPTION_FLAG, FIELD(request.new_levels),
     .help = "draw the parameters of unseen levels from their prior"},
    {"mass", BMOD_OPTION_REAL, FIELD(request.mass), "P", "the mass of the intervals (0.95)", .high = 1},
    {"hdi", BMOD_OPTION_FLAG, FIELD(request.hdi),
     .help = "the narrowest intervals, in place of central ones"},
    {"draws", BMOD_OPTION_FLAG, FIELD(draws),
     .help = "print every draw, as CSV that `summary` and `hypothesis` read"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(request.seed), "N", "for the simulation (the fit's)",
     .high = BMOD_SEED_MAX},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row of a long table"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print the results as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

static void print_notes(const BmodWords *notes) {
    for (int i = 0; i < notes->count; i++) {
        fputs("note: ", stderr);
        bmod_print_text(stderr, notes->items[i]);
        fputc('\n', stderr);
    }
}

static bool predict(Study *study, const PredictOptions *options, BmodError *error) {
    Prediction prediction;
    const bool is_begun = prediction_begin(&prediction, study, &options->request, error);
    if (prediction.caveat) bmod_print_warning(prediction.caveat);
    print_notes(&prediction.notes);
    if (is_begun && options->draws) return prediction_print_draws(&prediction, stdout, error);
    if (!is_begun || !prediction_summarise(&prediction, error)) return false;
    if (options->json)
        prediction_print_json(&prediction, stdout);
    else if (options->csv)
        prediction_print_csv(&prediction, stdout);
    else
        prediction_print_table(&prediction, options->all, stdout);
    print_notes(&prediction.footnotes);
    for (int i = 0; i < prediction.warnings.count; i++) bmod_print_warning(prediction.warnings.items[i]);
    return true;
}

int command_predict(Arena *arena, int argc, char **argv) {
    BmodDataOptions data;
    PredictOptions options = {.request = {&data, .mass = 0.95, .seed = -1}};
    const BmodOptionGroup groups[] = {{"Prediction", own_options, COUNT_OF(own_options), &options},
                                      bmod_data_options(&data)};
    const BmodCommand command = {.name = "bmod predict",
                                 .operands = "FIT [NEWDATA...]",
                                 .min_operands = 1,
                                 .max_operands = -1,
                                 .description = "Simulates the outcome of each fitted row, or of each new "
                                                "one, and prints intervals. For a fit made\n"
                                                "with --prior, these are predictions from the prior.",
                                 .example = "first-fit new-rows.csv --mean",
                                 .groups = groups,
                                 .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    if (options.request.along &&
        (data.paths.count || options.draws || options.request.hdi || options.request.missing))
        return bmod_usage_error(command.name,
                                "--along makes its own rows, and gives central intervals for them");
    if (options.json && (options.draws || options.csv))
        return bmod_usage_error(command.name, "choose one of --json, --csv and --draws");
    BmodError error;
    Study *study = study_open(arena, operands.items[0], &error);
    return study && predict(study, &options, &error) ? BMOD_EXIT_DONE : bmod_print_error(&error);
}
