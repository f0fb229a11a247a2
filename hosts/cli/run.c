#include "hosts/cli/run.h"

#include "hosts/cli/commands.h"
#include "runtime/fit/directory.h"

void run_option_groups(RunRequest *request, BmodOptionGroup *groups) {
    groups[0] = bmod_run_options(&request->run);
    groups[1] = bmod_data_options(&request->data);
    groups[2] = compile_options(&request->compiling);
}

/* `name` is what messages call the file. */
static int run_model(Arena *arena, const char *command, const char *path, const char *name,
                     RunRequest *request) {
    Invocation it = {.data = request->data};
    const int status = compiler_choose(arena, command, &request->compiling, &it.compiler);
    if (status != BMOD_EXIT_DONE) return status;
    const Source *file = read_model(arena, path);
    if (!file) return BMOD_EXIT_FAULT;
    Source *source = arena_copy(arena, file, 1, sizeof *file);
    source->name = name;
    it.model = analyse_source(arena, source);
    it.data.omits_outcomes = request->run.plan.prior;
    BmodInstance *instance = it.model ? instantiate(arena, &it, request->run.plan.seed) : NULL;
    return instance ? bmod_command_run(arena, instance, &it.data, &request->run) : BMOD_EXIT_FAULT;
}

int run_model_file(Arena *arena, const char *command, const char *path, RunRequest *request) {
    return run_model(arena, command, path, path, request);
}

static int resume(Arena *arena, const BmodCommand *command, const BmodWords *operands, RunRequest *request) {
    const char *name = NULL, *path = arena_printf(arena, "%s/" BMOD_FIT_MODEL, request->run.resume);
    const int status = bmod_plan_resume(arena, command, operands, &request->run, &request->data, &name);
    return status == BMOD_EXIT_DONE ? run_model(arena, command->name, path, name, request) : status;
}

int command_run(Arena *arena, int argc, char **argv) {
    RunRequest request;
    BmodOptionGroup groups[RUN_OPTION_GROUPS + 1];
    run_option_groups(&request, groups);
    groups[RUN_OPTION_GROUPS] = bmod_resume_options(&request.run);
    BmodWords given = {0};
    const BmodCommand command = {
        .name = "bmod run",
        .operands = "MODEL [DATA...]",
        .max_operands = -1,
        .description =
            "Compiles a model in memory, samples its posterior, saves the fit and prints its summary.",
        .example = "model.bmod data.csv --seed 1 -o first-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups),
        .given = &given};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (request.run.resume) return resume(arena, &command, &operands, &request);
    if (!operands.count) return bmod_usage_error(command.name, "expected %s", command.operands);
    request.data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    return run_model_file(arena, command.name, operands.items[0], &request);
}
