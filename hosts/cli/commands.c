/* The commands that compile a model in memory, if they need one, and hand over to the runtime. */
#include "hosts/cli/commands.h"

#include "hosts/cli/compile.h"
#include "hosts/common/commands.h"
#include "support/terminal.h"

/* A command whose operands are MODEL [DATA...]. */
typedef struct {
    BmodDataOptions data;
    Compiler compiler;
    TypedModel *model;
    int status; /* to exit with, if the command goes no further */
} Invocation;

static bool begin(Arena *arena, BmodCommand command, BmodOptionGroup own, int argc, char **argv,
                  Invocation *it) {
    CompileOptions compiling;
    BmodWords operands = {0};
    const BmodOptionGroup groups[] = {own, bmod_data_options(&it->data), compile_options(&compiling)};
    command.operands = "MODEL [DATA...]";
    command.min_operands = 1;
    command.max_operands = -1;
    command.groups = groups;
    command.n_groups = COUNT_OF(groups);
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &it->status)) return false;
    it->status = compiler_choose(arena, command.name, &compiling, &it->compiler);
    if (it->status != BMOD_EXIT_DONE) return false;
    it->data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    it->status = BMOD_EXIT_FAULT;
    it->model = analyse_model(arena, operands.items[0]);
    return it->model != NULL;
}

static LoadedModel *load(Arena *arena, Invocation *it) {
    return load_model_for(arena, &it->compiler, it->model, &it->data);
}

static int finish(Invocation *it, LoadedModel *loaded, int status) {
    unload_model(&it->compiler, loaded);
    return status;
}

int command_logp(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {.name = "bmod logp",
                                 .description = "Prints the log density, with its constants and Jacobian, "
                                                "and its gradient at unconstrained points.",
                                 .example = "model.bmod data.csv --at points.csv"};
    BmodLogpOptions options;
    Invocation it;
    LoadedModel *loaded =
        begin(arena, command, bmod_logp_options(&options), argc, argv, &it) ? load(arena, &it) : NULL;
    return loaded ? finish(&it, loaded, bmod_command_logp(&loaded->model, &it.data, &options)) : it.status;
}

int command_optimize(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {
        .name = "bmod optimize",
        .description =
            "Finds the posterior mode, which with flat priors is the maximum likelihood estimate, and\n"
            "standard errors from the curvature there.",
        .example = "model.bmod data.csv"};
    BmodOptimizeOptions options;
    Invocation it;
    if (!begin(arena, command, bmod_optimize_options(&options), argc, argv, &it)) return it.status;
    it.compiler.omits_jacobian = !options.jacobian;
    LoadedModel *loaded = load(arena, &it);
    return loaded ? finish(&it, loaded, bmod_command_optimize(&loaded->model, &it.data, &options))
                  : it.status;
}

typedef struct {
    bool as_json, as_stan_data;
} CheckOptions;

static int print_stan_data(const Invocation *it) {
    BmodData *data = bmod_read_data(it->model->schema, &it->data);
    if (!data) return BMOD_EXIT_FAULT;
    bmod_data_write_block(data, stdout);
    bmod_data_free(data);
    return bmod_finish_output(BMOD_EXIT_DONE);
}

int command_check(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {
        .name = "bmod check",
        .description =
            "Reports a model's errors, and each name's role, shape and support. With data, it also checks\n"
            "the data, and the gradient against finite differences.",
        .example = "model.bmod data.csv"};
    static const BmodOption own[] = {
        {"json", BMOD_OPTION_FLAG, offsetof(CheckOptions, as_json), .help = "print the results as JSON"},
        {"stan-data", BMOD_OPTION_FLAG, offsetof(CheckOptions, as_stan_data),
         .help = "print only the data, as Stan's JSON for `build --emit blocks`"},
    };
    CheckOptions options = {0};
    Invocation it;
    if (!begin(arena, command, (BmodOptionGroup){"Output", own, COUNT_OF(own), &options}, argc, argv, &it))
        return it.status;
    if (options.as_stan_data) return print_stan_data(&it);
    json_t *report = options.as_json ? json_pack("{s:o}", "names", sema_names_json(it.model)) : NULL;
    if (!options.as_json) sema_print_names(it.model, stdout);
    int status = BMOD_EXIT_DONE;
    if (it.data.paths.count || it.data.settings.count) {
        if (!options.as_json) putchar('\n');
        fflush(stdout);
        LoadedModel *loaded = load(arena, &it);
        status = loaded ? finish(&it, loaded, bmod_command_check(&loaded->model, &it.data, report))
                        : BMOD_EXIT_FAULT;
    }
    if (report) bmod_print_json(report);
    return bmod_finish_output(status);
}
