#include "hosts/cli/commands.h"

#include "hosts/cli/compile.h"
#include "present/density/density.h"

typedef struct {
    OptimumRequest request;
    int64_t seed;
    bool json;
} OptimizeOptions;

#define FIELD(name) offsetof(OptimizeOptions, name)

static const BmodOption optimize_options[] = {
    {"jacobian", BMOD_OPTION_FLAG, FIELD(request.jacobian),
     .help = "find the mode on the unconstrained scale"},
    {"starts", BMOD_OPTION_INTEGER, FIELD(request.n_starts), "N",
     "how many places to climb from (8, or fewer)", .low = 1, .high = 1e6},
    {"init", BMOD_OPTION_TEXT, FIELD(request.init), "FILE|RADIUS",
     .help = "starting values, or how far from 0 to draw them (2)"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(seed), "N", "for the starting values (1)", .high = BMOD_SEED_MAX},
    {"save", BMOD_OPTION_NAMES, FIELD(request.save), "NAMES",
     .help = "the derived values to show, beside the parameters"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print the results as JSON"},
};

int command_optimize(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {
        .name = "bmod optimize",
        .description =
            "Finds the posterior mode, which with flat priors is the maximum likelihood estimate, and\n"
            "standard errors from the curvature there.",
        .example = "model.bmod data.csv"};
    OptimizeOptions options = {.seed = 1};
    Invocation it;
    if (!invoke(arena, command,
                (BmodOptionGroup){"Optimising", optimize_options, COUNT_OF(optimize_options), &options}, argc,
                argv, &it))
        return it.status;
    it.compiler.omits_jacobian = !options.request.jacobian;
    it.compiler.wants_hessian = true;
    const BmodInstance *instance = instantiate(arena, &it, options.seed);
    if (!instance) return BMOD_EXIT_FAULT;
    bmod_data_print_notes(instance->data, stderr);
    BmodError error;
    const Optimum *optimum = find_optimum(arena, instance, &options.request, &error);
    if (!optimum) return bmod_print_error(&error);
    if (options.json)
        bmod_print_json(optimum_json(optimum));
    else
        optimum_print(optimum, stdout);
    const int status = bmod_finish_with_warnings(&optimum->warnings, false);
    return optimum_is_maximum(optimum, &error) ? status : bmod_print_error(&error);
}
