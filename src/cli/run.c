#include "cli/run.h"

#include "cli/commands.h"

void run_option_groups(RunRequest *request, BmodOptionGroup *groups) {
    groups[0] = bmod_run_options(&request->run);
    groups[1] = bmod_data_options(&request->data);
    groups[2] = compile_options(&request->compiling);
}

int run_model_file(Arena *arena, const char *command, const char *path, RunRequest *request) {
    Compiler compiler;
    int status = compiler_choose(arena, command, &request->compiling, &compiler);
    if (status != BMOD_EXIT_DONE) return status;
    TypedModel *model = analyse_model(arena, path);
    request->data.omits_outcomes = request->run.prior;
    LoadedModel *loaded = model ? load_model_for(arena, &compiler, model, &request->data) : NULL;
    if (!loaded) return BMOD_EXIT_FAULT;
    status = bmod_command_run(&loaded->model, &request->data, &request->run);
    unload_model(&compiler, loaded);
    return status;
}

int command_run(Arena *arena, int argc, char **argv) {
    RunRequest request;
    BmodOptionGroup groups[RUN_OPTION_GROUPS];
    run_option_groups(&request, groups);
    const BmodCommand command = {
        .name = "bmod run",
        .operands = "MODEL [DATA...]",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Compiles a model in memory, samples its posterior, saves the fit and prints its summary.",
        .example = "model.bmod data.csv --seed 1 -o first-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    request.data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    return run_model_file(arena, command.name, operands.items[0], &request);
}
