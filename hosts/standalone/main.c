/* The entry point of a built sampler. */
#include "hosts/cmdstan/cmdstan.h"
#include "hosts/common/commands.h"
#include "support/terminal.h"

extern const BmodModel bmod_model;

int main(int argc, char **argv) {
    bmod_prepare_output();
    Arena *arena = arena_new();
    const BmodWords words = {(const char **)argv + 1, argc - 1};
    const StanProgram program = bmod_stan_program_of(&bmod_model);
    const int status = bmod_is_cmdstan_line(&words) ? bmod_run_as_cmdstan(arena, &program, &words)
                                                    : bmod_run_command_line(arena, &bmod_model, argc, argv);
    arena_free(arena);
    return bmod_finish_output(status);
}
