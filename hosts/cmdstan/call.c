#include "hosts/cmdstan/call.h"

#include "hosts/cmdstan/cmdstan.h"
#include "hosts/common/load.h"
#include "runtime/fit/comments.h"
#include "runtime/owned.h"
#include "support/terminal.h"

#include <inttypes.h>

/* With STAN_THREADS false, cmdstanpy starts a process for each chain. In one process, it would drop all but
 * the first of a list of seeds or step sizes. */
static void print_info(const StanProgram *program) {
    printf("stan_version_major = " BMOD_STAN_MAJOR "\nstan_version_minor = " BMOD_STAN_MINOR
           "\nstan_version_patch = 0\nSTAN_THREADS=%s\nSTAN_MPI=false\nSTAN_OPENCL=false\n"
           "STAN_NO_RANGE_CHECKS=false\nSTAN_CPP_OPTIMS=false\nbuilt_by = bmod\n",
           program->has_threads ? "true" : "false");
}

/* Clients pass on the lines that start with "Error". */
static void print_error(const BmodError *error) {
    fflush(stdout);
    fputs("Error: ", stderr);
    bmod_print_lines(stderr, error->text);
    fputc('\n', stderr);
}

BmodColumns bmod_stan_columns(const StanCall *call, BmodLeadingColumns n_leading) {
    BmodColumns columns = bmod_columns_new(call->arena, n_leading);
    for (int v = 0; v < call->instance->variables.count; v++)
        if (bmod_is_saved(&call->instance->variables.items[v], &(BmodWords){0}))
            bmod_columns_add(call->arena, &columns, &call->instance->variables.items[v]);
    return columns;
}

static const BmodModel *load_built(Arena *arena, const void *model, const StanNeeds *needs,
                                   const BmodData **data, BmodError *error) {
    *data = bmod_own_data(arena, bmod_read_data_file(model, needs->data_file, error));
    return *data ? model : NULL;
}

StanProgram bmod_stan_program_of(const BmodModel *model) {
    return (StanProgram){load_built, .context = model};
}

static bool instantiate(StanCall *call, const StanProgram *program, BmodError *error) {
    StanArguments *it = &call->arguments;
    const StanNeeds needs = {it->data_file ? it->data_file : "", !it->jacobian, it->method == STAN_LAPLACE};
    const BmodData *data = NULL;
    const BmodModel *model = program->load(call->arena, program->context, &needs, &data, error);
    if (!model) return false;
    it->seed = (int64_t)bmod_choose_seed(it->seed);
    BmodInstance *instance = (it->jacobian ? bmod_instance_new : bmod_instance_without_jacobian)(
        model, data, (uint64_t)it->seed, error);
    if (!bmod_own_instance(call->arena, instance)) return false;
    instance->skips_unsaved = true;
    call->instance = instance;
    bmod_data_print_notes(data, stderr);
    return true;
}

static bool answer(const StanCall *call, BmodError *error) {
    static const struct {
        bool (*run)(const StanCall *, BmodError *);
        bool needs_parameters;
    } methods[] = {[STAN_SAMPLE] = {bmod_stan_sample, false},
                   [STAN_OPTIMIZE] = {bmod_stan_optimize, true},
                   [STAN_LOG_PROB] = {bmod_stan_log_prob, false},
                   [STAN_GENERATE_QUANTITIES] = {bmod_stan_generate_quantities, false},
                   [STAN_PATHFINDER] = {bmod_stan_pathfinder, true},
                   [STAN_LAPLACE] = {bmod_stan_laplace, true},
                   [STAN_VARIATIONAL] = {bmod_stan_variational, true},
                   [STAN_DIAGNOSE] = {bmod_stan_diagnose, true}};
    const StanArguments *it = &call->arguments;
    const char *name = bmod_stan_method_name(it->method);
    if (methods[it->method].needs_parameters && !call->instance->dimension)
        return bmod_fail(error, "the model has no continuous parameters, which the method %s needs", name);
    /* cmdstanr shows only what follows the line of `refresh` and an empty one. */
    printf("method = %s\nseed = %" PRId64 "\nrefresh = %" PRId64 "\n\n", name, it->seed, it->refresh);
    fflush(stdout);
    return bmod_stan_save_config(call, error) && methods[it->method].run(call, error);
}

int bmod_run_as_cmdstan(Arena *arena, const StanProgram *program, const BmodWords *words) {
    const bool wants_help = bmod_has_word(words, "help") || bmod_has_word(words, "help-all");
    if (wants_help || bmod_has_word(words, "info")) {
        if (wants_help)
            bmod_stan_print_help();
        else
            print_info(program);
        return bmod_finish_output(BMOD_EXIT_DONE);
    }
    BmodError error;
    StanCall call = {.arena = arena};
    if (!bmod_stan_parse(arena, words, &call.arguments, &error) || !bmod_stan_check_lists(&call, &error)) {
        print_error(&error);
        return BMOD_EXIT_USAGE;
    }
    bmod_printer = bmod_print_to_stdout;
    if (instantiate(&call, program, &error) && answer(&call, &error))
        return bmod_finish_output(BMOD_EXIT_DONE);
    print_error(&error);
    return BMOD_EXIT_FAULT;
}
