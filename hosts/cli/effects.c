#include "hosts/cli/commands.h"

#include "analysis/prediction/effects.h"
#include "hosts/cli/numbers.h"
#include "hosts/cli/predictions.h"

typedef struct {
    EffectRequest request;
    BmodWords values, rope;
} EffectOptions;

#define FIELD(name) offsetof(EffectOptions, name)

static const BmodOption own_options[] = {
    {"values", BMOD_OPTION_NAMES, FIELD(values), "V,...",
     .help = "compare these levels or numbers, each with the first"},
    {"pairs", BMOD_OPTION_FLAG, FIELD(request.pairs), .help = "compare every two"},
    {"ratio", BMOD_OPTION_FLAG, FIELD(request.ratio), .help = "ratios, in place of differences"},
    {"odds-ratio", BMOD_OPTION_FLAG, FIELD(request.odds_ratio), .help = "ratios of the odds"},
    {"rope", BMOD_OPTION_NAMES, FIELD(rope), "LO,HI",
     .help = "how likely each effect is below, inside and above this"},
};

static bool print_effect(Study *study, const EffectRequest *request, const PredictOptions *options,
                         BmodError *error) {
    Prediction prediction;
    const bool is_found = prediction_of_effect(&prediction, study, request, error);
    prediction_print_notes(&prediction);
    return is_found && prediction_print(&prediction, options, error);
}

int command_effects(Arena *arena, int argc, char **argv) {
    EffectOptions own = {0};
    PredictOptions options;
    BmodOptionGroup groups[1 + N_PREDICTION_GROUPS] = {{"Effect", own_options, COUNT_OF(own_options), &own}};
    prediction_options(&options, groups + 1);
    const BmodCommand command = {.name = "bmod effects",
                                 .operands = "FIT COLUMN [NEWDATA...]",
                                 .min_operands = 2,
                                 .max_operands = -1,
                                 .description = "Gives the slope of the expected outcome along a number, or "
                                                "its contrasts between the levels of a\n"
                                                "factor, on average over the fitted rows or new ones.",
                                 .example = "trial-fit treatment --by sex --ratio",
                                 .groups = groups,
                                 .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    BmodNumbers rope = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    status = prediction_options_finish(arena, command.name,
                                       (BmodWords){operands.items + 2, operands.count - 2}, &options);
    if (!status) status = bmod_parse_range(arena, command.name, "rope", own.rope, &rope);
    if (status) return status;
    own.request.average = options.request;
    own.request.average.values = own.values;
    own.request.column = operands.items[1];
    own.request.rope = rope.items;
    const char *fault = effect_request_fault(&own.request);
    if (fault) return bmod_usage_error(command.name, "%s", fault);
    BmodError error;
    Study *study = study_open(arena, operands.items[0], &error);
    return study && print_effect(study, &own.request, &options, &error) ? BMOD_EXIT_DONE
                                                                        : bmod_print_error(&error);
}
