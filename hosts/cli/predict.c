#include "hosts/cli/commands.h"

#include "hosts/cli/predictions.h"

#define FIELD(name) offsetof(PredictRequest, name)

static const BmodOption own_options[] = {
    {"along", BMOD_OPTION_NAMES, FIELD(along), "COLUMNS",
     .help = "expected values over these predictors' ranges; --set holds the others"},
    {"values", BMOD_OPTION_NAMES, FIELD(values), "V,...",
     .help = "of the first of them, in place of its range"},
    {"average", BMOD_OPTION_FLAG, FIELD(average), .help = "the mean over the rows of their expected values"},
    {"missing", BMOD_OPTION_FLAG, FIELD(missing), .help = "only the rows whose outcome is missing"},
};

static bool predict(Study *study, const PredictOptions *options, BmodError *error) {
    Prediction prediction;
    const bool is_begun = prediction_begin(&prediction, study, &options->request, error);
    prediction_print_notes(&prediction);
    const bool needs_statistics = !options->draws || options->plot;
    return is_begun && (!needs_statistics || prediction_summarise(&prediction, error)) &&
           prediction_print(&prediction, options, error);
}

int command_predict(Arena *arena, int argc, char **argv) {
    PredictOptions options;
    BmodOptionGroup groups[1 + N_PREDICTION_GROUPS] = {
        {"Rows", own_options, COUNT_OF(own_options), &options.request}};
    prediction_options(&options, groups + 1);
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
    status = prediction_options_finish(arena, command.name,
                                       (BmodWords){operands.items + 1, operands.count - 1}, &options);
    if (status) return status;
    const char *fault = predict_request_fault(&options.request);
    if (fault) return bmod_usage_error(command.name, "%s", fault);
    BmodError error;
    Study *study = study_open(arena, operands.items[0], &error);
    return study && predict(study, &options, &error) ? BMOD_EXIT_DONE : bmod_print_error(&error);
}
