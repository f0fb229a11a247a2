/* The entry point of a built sampler. */
#include "runtime/commands.h"

#include <errno.h>

extern const BmodModel bmod_model;

int main(int argc, char **argv) {
    Arena *arena = arena_new();
    BmodDataOptions data;
    BmodRunOptions options;
    const BmodOptionGroup groups[] = {bmod_run_options(&options), bmod_data_options(&data)};
    const BmodCommand command = {
        .name = program_invocation_name,
        .operands = "[DATA...]",
        .max_operands = -1,
        .description =
            arena_printf(arena, "Samples the posterior of %s, saves the fit and prints its summary.",
                         bmod_model.source_name),
        .example = "data.csv --seed 1 -o first-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    int status = BMOD_EXIT_DONE;
    if (bmod_parse_options(arena, &command, argc, argv, &data.paths, &status))
        status = bmod_command_run(&bmod_model, &data, &options);
    arena_free(arena);
    return status;
}
