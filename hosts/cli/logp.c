#include "hosts/cli/commands.h"

#include "hosts/cli/compile.h"
#include "present/density/density.h"
#include "runtime/owned.h"

typedef struct {
    const char *at;
    int64_t repeat, seed;
    bool json;
} LogpOptions;

#define FIELD(name) offsetof(LogpOptions, name)

static const BmodOption logp_options[] = {
    {"at", BMOD_OPTION_TEXT, FIELD(at), "FILE", .help = "unconstrained points: one a line, comma-separated"},
    {"repeat", BMOD_OPTION_INTEGER, FIELD(repeat), "N", "evaluate N more times in all, for timing",
     .high = 1e15},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", "for random numbers in transformed data (1)",
     .high = BMOD_SEED_MAX},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print JSON instead of CSV"},
};

static void repeat(BmodEvaluator *evaluator, const DensityPoints *points, int64_t times) {
    const DensityPoint *first = points->items, *end = first + points->count, *point = first;
    for (; times > 0 && point != end; times--) {
        bmod_log_density(evaluator, point->position, point->gradient, point->log_density);
        if (++point == end) point = first;
    }
}

int command_logp(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {.name = "bmod logp",
                                 .description = "Prints the log density, with its constants and Jacobian, "
                                                "and its gradient at unconstrained points.",
                                 .example = "model.bmod data.csv --at points.csv"};
    LogpOptions options = {.seed = 1};
    Invocation it;
    if (!invoke(arena, command,
                (BmodOptionGroup){"Evaluation", logp_options, COUNT_OF(logp_options), &options}, argc, argv,
                &it))
        return it.status;
    if (!options.at) return bmod_usage_error(command.name, "--at FILE is required");
    const BmodInstance *instance = instantiate(arena, &it, options.seed);
    if (!instance) return BMOD_EXIT_FAULT;
    BmodEvaluator *evaluator = bmod_own_evaluator(arena, bmod_evaluator_new(instance, 1));
    DensityPoints points = {0};
    BmodError error;
    if (!points_read(arena, options.at, instance->dimension, &points, &error) ||
        !points_evaluate(evaluator, &points, &error))
        return bmod_print_error(&error);
    if (options.json)
        bmod_print_json(points_json(instance, &points));
    else
        points_print_csv(instance, &points, stdout);
    repeat(evaluator, &points, options.repeat);
    return BMOD_EXIT_DONE;
}
