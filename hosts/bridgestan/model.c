/* A model's life, its names, and the workspaces that calls borrow. */
#include "hosts/bridgestan/model.h"

#include "hosts/common/load.h"
#include "runtime/fit/comments.h"

#include <stdlib.h>
#include <string.h>

extern const BmodModel bmod_model;

const int bs_major_version = 2, bs_minor_version = 9, bs_patch_version = 0;

__attribute__((constructor)) static void start_printing(void) { bmod_printer = bmod_print_to_stdout; }

int bs_set_print_callback(BsPrinter *callback, char **message) {
    (void)message;
    bmod_printer = callback ? callback : bmod_print_to_stdout;
    return 0;
}

void bs_free_error_msg(char *message) { free(message); }

static BsWorkspace *workspace_for(const BmodInstance *instance) {
    Arena *arena = instance->arena;
    BsWorkspace *workspace = ARENA_NEW(arena, BsWorkspace);
    *workspace = (BsWorkspace){.evaluator = bmod_evaluator_new(instance, 1),
                               .point = bmod_array_in(arena, instance->dimension),
                               .gradient = bmod_array_in(arena, instance->dimension),
                               .log_density = bmod_array_in(arena, 1),
                               .values = bmod_array_in(arena, instance->n_values)};
    return workspace;
}

BsWorkspace *bmod_bs_borrow(const BsModel *model, bool jacobian, BmodError *error) {
    BsPool *pool = &model->pools[jacobian];
    pthread_mutex_lock(&pool->lock);
    if (!pool->instance)
        pool->instance =
            bmod_instance_without_jacobian(&bmod_model, model->data, model->instance->seed, error);
    BsWorkspace *workspace = pool->idle;
    if (workspace)
        pool->idle = workspace->next;
    else if (pool->instance)
        workspace = workspace_for(pool->instance);
    pthread_mutex_unlock(&pool->lock);
    return workspace;
}

int bmod_bs_finish(const BsModel *model, BsWorkspace *workspace, bool ok, const BmodError *error,
                   char **message) {
    if (workspace) {
        BsPool *pool = &model->pools[!workspace->evaluator->instance->omits_jacobian];
        pthread_mutex_lock(&pool->lock);
        workspace->next = pool->idle;
        pool->idle = workspace;
        pthread_mutex_unlock(&pool->lock);
    }
    if (!ok && message) *message = strdup(error->text);
    return ok ? 0 : -1;
}

static BmodData *read_data(const char *data, BmodError *error) {
    if (data[strspn(data, " \t\r\n")] != '{') return bmod_read_data_file(&bmod_model, data, error);
    const BmodSource source = bmod_bs_json(data);
    BmodDataRequest request = {.sources = &source, .n_sources = 1};
    bmod_settle_prior(&bmod_model, &request.omits_outcomes, error);
    return bmod_data_load_for(&bmod_model, &request, error);
}

static void list_names(BsModel *model, bool with_transformed, bool with_generated) {
    const bool is_listed[] = {[BMOD_PARAMETER] = true,
                              [BMOD_TRANSFORMED_PARAMETER] = with_transformed,
                              [BMOD_GENERATED_QUANTITY] = with_generated,
                              [BMOD_UNSAVED] = false};
    BmodColumns *columns = &model->columns[with_transformed][with_generated];
    for (int v = 0; v < model->instance->variables.count; v++)
        if (is_listed[model->instance->variables.items[v].role])
            bmod_columns_add(model->arena, columns, &model->instance->variables.items[v]);
    model->names[with_transformed][with_generated] = bmod_join(model->arena, &columns->names, ",");
}

static BsModel *model_of(BmodData *data, BmodInstance *instance) {
    Arena *arena = arena_new();
    BsModel *model = ARENA_NEW(arena, BsModel);
    const BmodWords coordinates = bmod_unconstrained_names(arena, instance);
    instance->skips_unsaved = true;
    *model = (BsModel){.arena = arena,
                       .data = data,
                       .instance = instance,
                       .pools = ARENA_ARRAY(arena, BsPool, 2),
                       .name = bmod_model_identifier(arena, &bmod_model),
                       .unconstrained_names = bmod_join(arena, &coordinates, ",")};
    model->pools[false] = (BsPool){.lock = PTHREAD_MUTEX_INITIALIZER};
    model->pools[true] = (BsPool){.lock = PTHREAD_MUTEX_INITIALIZER, .instance = instance};
    for (int choice = 0; choice < 4; choice++) list_names(model, choice / 2, choice % 2);
    return model;
}

BsModel *bs_model_construct(const char *data, unsigned seed, char **message) {
    BmodError error;
    BmodData *read = read_data(data ? data : "", &error);
    BmodInstance *instance = read ? bmod_instance_new(&bmod_model, read, seed, &error) : NULL;
    if (instance) return model_of(read, instance);
    bmod_data_free(read);
    bmod_bs_finish(NULL, NULL, false, &error, message);
    return NULL;
}

void bs_model_destruct(BsModel *model) {
    if (!model) return;
    for (const BsPool *pool = model->pools; pool < model->pools + 2; pool++) {
        for (const BsWorkspace *workspace = pool->idle; workspace; workspace = workspace->next)
            bmod_evaluator_free(workspace->evaluator);
        bmod_instance_free(pool->instance);
    }
    bmod_data_free(model->data);
    arena_free(model->arena);
}

const char *bs_name(const BsModel *model) { return model->name; }

/* Clients look for STAN_THREADS=true before they share a model between threads. */
const char *bs_model_info(const BsModel *model) {
    (void)model;
    return "Built by bmod, with the interface of BridgeStan 2.9.0\nSTAN_THREADS=true\n";
}

const char *bs_param_names(const BsModel *model, bool with_transformed, bool with_generated) {
    return model->names[with_transformed][with_generated];
}

const char *bs_param_unc_names(const BsModel *model) { return model->unconstrained_names; }

int bs_param_num(const BsModel *model, bool with_transformed, bool with_generated) {
    return model->columns[with_transformed][with_generated].names.count;
}

int bs_param_unc_num(const BsModel *model) { return (int)model->instance->dimension; }
