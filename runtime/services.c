/* What compiled models call for their buffers and data, and to declare their variables. */
#include "runtime/data/column.h"
#include "runtime/instance.h"

#include <stdlib.h>
#include <string.h>

void *bmod_rt_reserve(BmodContext *context, BmodBuffer *buffer, int64_t count) {
    if (buffer->elements && count <= buffer->capacity) return buffer->elements;
    int64_t capacity = count > 2 * buffer->capacity ? count : 2 * buffer->capacity;
    double *elements = bmod_array_try(capacity);
    if (!elements) {
        bmod_rt_append(context, "there is not enough memory for an array of {} elements", (double)count);
        return NULL;
    }
    if (buffer->elements) memcpy(elements, buffer->elements, (size_t)buffer->capacity * sizeof *elements);
    free(buffer->elements);
    *buffer = (BmodBuffer){elements, capacity};
    return elements;
}

void bmod_rt_clear(BmodContext *context, int64_t buffer) {
    const BmodBuffer *cleared = &context->buffers[buffer];
    memset(cleared->elements, 0, (size_t)cleared->capacity * sizeof(double));
}

int64_t bmod_rt_read_reals(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                           double *out) {
    const BmodData *data = bmod_evaluator_of(context)->instance->data;
    BmodError error;
    bool ok = bmod_data_reals(data, name, (int)rank, sizes, out, &error);
    return ok ? BMOD_OK : bmod_fault(context, &error);
}

int64_t bmod_rt_read_ints(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                          int64_t *out) {
    const BmodData *data = bmod_evaluator_of(context)->instance->data;
    BmodError error;
    bool ok = bmod_data_ints(data, name, (int)rank, sizes, out, &error);
    return ok ? BMOD_OK : bmod_fault(context, &error);
}

void bmod_rt_declare(BmodContext *context, const char *name, int64_t role, int64_t is_int, int64_t n_free,
                     int64_t rank, const int64_t *sizes) {
    BmodInstance *instance = bmod_evaluator_of(context)->preparing;
    BmodVariable variable = {.name = arena_strndup(instance->arena, name, strlen(name)),
                             .role = (BmodRole)role,
                             .is_int = is_int,
                             .rank = (int)rank,
                             .sizes = arena_copy(instance->arena, sizes, (size_t)rank, sizeof *sizes),
                             .offset = instance->n_values,
                             .count = shape_count((int)rank, sizes),
                             .free_offset = instance->dimension,
                             .n_free = n_free};
    instance->n_values += variable.count;
    instance->dimension += n_free;
    LIST_PUSH(instance->arena, instance->variables, variable);
}

void bmod_rt_name_element(BmodContext *context) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    BmodInstance *instance = evaluator->preparing;
    BmodVariable *variable = &instance->variables.items[instance->variables.count - 1];
    LIST_PUSH(instance->arena, variable->element_endings,
              arena_strndup(instance->arena, evaluator->message, evaluator->message_length));
    evaluator->message_length = 0;
}

void bmod_rt_declare_prior(BmodContext *context, int64_t variable, int64_t auxiliary, int64_t family) {
    BmodInstance *instance = bmod_evaluator_of(context)->preparing;
    LIST_PUSH(instance->arena, instance->priors, ((BmodPrior){variable, auxiliary, (BmodFamily)family}));
}

void bmod_rt_declare_cost(BmodContext *context, double cycles) {
    bmod_evaluator_of(context)->preparing->gradient_cycles = cycles;
}

int64_t bmod_rt_wants_unsaved(BmodContext *context) {
    return !bmod_evaluator_of(context)->instance->skips_unsaved;
}
