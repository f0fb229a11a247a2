#include "hosts/cli/commands.h"

#include "hosts/cli/numbers.h"
#include "present/comparison/comparison.h"

#include <math.h>

typedef struct {
    BmodWords odds;
    bool json, strict;
} EvidenceOptions;

static const BmodOption evidence_options[] = {
    {"prior-odds", BMOD_OPTION_NAMES, offsetof(EvidenceOptions, odds), "A,B,...",
     .help = "the models' weights before the data, in order (equal)"},
    {"json", BMOD_OPTION_FLAG, offsetof(EvidenceOptions, json), .help = "print an object for each fit"},
    {"strict", BMOD_OPTION_FLAG, offsetof(EvidenceOptions, strict),
     .help = "exit with status 1 if there is a warning"},
};

static int weigh(Rivals *rivals, const BmodWords *paths, const EvidenceOptions *options) {
    BmodError error;
    Study **studies = ARENA_ARRAY(rivals->arena, Study *, paths->count);
    for (int f = 0; f < paths->count; f++) {
        studies[f] = study_open(rivals->arena, paths->items[f], &error);
        if (!studies[f]) return bmod_print_error(&error);
    }
    if (!rivals_weigh(rivals, studies, &error)) return bmod_print_error(&error);
    if (options->json)
        bmod_print_json(rivals_json(rivals));
    else
        rivals_print(rivals, options->odds.count > 0, stdout);
    return bmod_finish_with_warnings(&rivals->warnings, options->strict);
}

int command_evidence(Arena *arena, int argc, char **argv) {
    EvidenceOptions options = {0};
    const BmodOptionGroup group = {"Evidence", evidence_options, COUNT_OF(evidence_options), &options};
    const BmodCommand command = {
        .name = "bmod evidence",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Gives each model's log marginal likelihood with its error, its Bayes factor against the last\n"
            "one, and its posterior probability. Every prior must be proper, and the data the same.",
        .example = "effect-fit null-fit",
        .groups = &group,
        .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    BmodNumbers odds = {0};
    status = bmod_parse_numbers(arena, command.name, "prior-odds", options.odds, 0, INFINITY, &odds);
    if (status != BMOD_EXIT_DONE) return status;
    Rivals rivals;
    BmodError error;
    return rivals_begin(arena, paths.count, odds.items, odds.count, &rivals, &error)
               ? weigh(&rivals, &paths, &options)
               : bmod_usage_error(command.name, "%s", error.text);
}
