/* The entry point of a built sampler. */
#include "runtime/commands.h"

#include <errno.h>

extern const BmodModel bmod_model;

static int run(Arena *arena, int argc, char **argv) {
    BmodDataOptions data;
    BmodRunOptions options;
    BmodWords given = {0};
    const BmodOptionGroup groups[] = {bmod_run_options(&options), bmod_resume_options(&options),
                                      bmod_data_options(&data)};
    const BmodCommand command = {
        .name = program_invocation_name,
        .operands = "[DATA...]",
        .max_operands = -1,
        .description =
            arena_printf(arena, "Samples the posterior of %s, saves the fit and prints its summary.",
                         bmod_model.source_name),
        .example = "data.csv --seed 1 -o first-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups),
        .given = &given};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &data.paths, &status)) return status;
    if (options.resume) status = bmod_plan_resume(arena, &command, &data.paths, &options, &data, NULL);
    return status == BMOD_EXIT_DONE ? bmod_command_run(&bmod_model, &data, &options) : status;
}

int main(int argc, char **argv) {
    Arena *arena = arena_new();
    const int status = run(arena, argc, argv);
    arena_free(arena);
    return status;
}
