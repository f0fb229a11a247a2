#include "hosts/cli/commands.h"

#include "hosts/cli/compile.h"
#include "present/density/density.h"

typedef struct {
    bool as_json, as_stan_data;
} CheckOptions;

static int print_stan_data(const Invocation *it) {
    const BmodDataRequest request = bmod_data_request(&it->data);
    BmodError error;
    BmodData *data = bmod_data_load(it->model->schema, &request, &error);
    if (!data) return bmod_print_error(&error);
    bmod_data_write_block(data, stdout);
    bmod_data_free(data);
    return BMOD_EXIT_DONE;
}

/* With a `report`, the results go there. */
static int check_with_data(Arena *arena, const Invocation *it, json_t *report) {
    if (!report) putchar('\n');
    fflush(stdout);
    const BmodInstance *instance = instantiate(arena, it, 1);
    if (!instance) return BMOD_EXIT_FAULT;
    bmod_data_print_notes(instance->data, stderr);
    GradientCheck check;
    BmodError error;
    const bool agrees = check_gradient(arena, instance, &check, &error);
    if (report)
        json_object_update_new(report, gradient_check_json(instance, &check));
    else
        gradient_check_print(instance, &check, stdout);
    const int status = bmod_finish_output(BMOD_EXIT_DONE);
    return agrees ? status : bmod_print_error(&error);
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
    if (!invoke(arena, command, (BmodOptionGroup){"Output", own, COUNT_OF(own), &options}, argc, argv, &it))
        return it.status;
    if (options.as_stan_data) return print_stan_data(&it);
    json_t *report = options.as_json ? json_pack("{s:o}", "names", sema_names_json(it.model)) : NULL;
    if (!options.as_json) sema_print_names(it.model, stdout);
    const int status =
        it.data.paths.count || it.data.settings.count ? check_with_data(arena, &it, report) : BMOD_EXIT_DONE;
    if (report) bmod_print_json(report);
    return status;
}
