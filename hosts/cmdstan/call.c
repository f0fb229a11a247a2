#include "hosts/cmdstan/call.h"

#include "hosts/cmdstan/cmdstan.h"
#include "hosts/common/load.h"
#include "runtime/fit/comments.h"
#include "support/terminal.h"

#include <string.h>

/* With STAN_THREADS false, cmdstanpy starts a process for each chain. In one process, it would drop all but
 * the first of a list of seeds or step sizes. */
static const char info[] = "stan_version_major = " BMOD_STAN_MAJOR "\nstan_version_minor = " BMOD_STAN_MINOR
                           "\nstan_version_patch = 0\nSTAN_THREADS=false\nSTAN_MPI=false\nSTAN_OPENCL=false\n"
                           "STAN_NO_RANGE_CHECKS=false\nSTAN_CPP_OPTIMS=false\nbuilt_by = bmod\n";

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

static bool answer(StanCall *call, const BmodModel *model, const BmodData *data, BmodError *error) {
    static bool (*const methods[])(const StanCall *, BmodError *) = {
        bmod_stan_sample, bmod_stan_optimize, bmod_stan_log_prob, bmod_stan_generate_quantities};
    const StanArguments *it = &call->arguments;
    const uint64_t seed = bmod_choose_seed(it->seed);
    BmodInstance *instance =
        (it->jacobian ? bmod_instance_new : bmod_instance_without_jacobian)(model, data, seed, error);
    if (!instance) return false;
    instance->skips_unsaved = true;
    call->instance = instance;
    bmod_data_print_notes(data, stderr);
    const bool ok = methods[it->method](call, error);
    bmod_instance_free(instance);
    return ok;
}

/* cmdstanr always names a profile file, which CmdStan writes only for a model with `profile` blocks. */
static bool parse(StanCall *call, const BmodModel *model, const BmodWords *words, BmodError *error) {
    if (!bmod_stan_parse(call->arena, words, &call->arguments, error) || !bmod_stan_check_lists(call, error))
        return false;
    return !call->arguments.profile_file || !strstr(model->source, "profile(") ||
           bmod_fail(error, "this sampler cannot honour 'profile_file': it does not time profile blocks");
}

int bmod_run_as_cmdstan(Arena *arena, const BmodModel *model, const BmodWords *words) {
    const bool wants_help = bmod_has_word(words, "help") || bmod_has_word(words, "help-all");
    if (wants_help || bmod_has_word(words, "info")) {
        if (wants_help)
            bmod_stan_print_help();
        else
            fputs(info, stdout);
        return bmod_finish_output(BMOD_EXIT_DONE);
    }
    BmodError error;
    StanCall call = {.arena = arena};
    if (!parse(&call, model, words, &error)) {
        print_error(&error);
        return BMOD_EXIT_USAGE;
    }
    BmodData *data = bmod_read_data_file(model, call.arguments.data_file, &error);
    const bool ok = data && answer(&call, model, data, &error);
    bmod_data_free(data);
    if (!ok) print_error(&error);
    return ok ? bmod_finish_output(BMOD_EXIT_DONE) : BMOD_EXIT_FAULT;
}
