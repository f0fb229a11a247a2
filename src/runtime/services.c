/* The bmod_rt_* functions that compiled models call. */
#include "runtime/data/origins.h"
#include "runtime/instance.h"
#include "support/number.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static BmodEvaluator *evaluator_of(BmodContext *context) { return (BmodEvaluator *)context; }

static void append_bytes(BmodEvaluator *evaluator, const char *bytes, size_t length) {
    if (!length) return;
    size_t needed = evaluator->message_length + length;
    if (needed > evaluator->message_capacity) {
        evaluator->message_capacity = 2 * needed;
        evaluator->message = bmod_resize(evaluator->message, (int64_t)evaluator->message_capacity, 1);
    }
    memcpy(evaluator->message + evaluator->message_length, bytes, length);
    evaluator->message_length = needed;
}

static int64_t fault(BmodContext *context, const BmodError *error) {
    append_bytes(evaluator_of(context), error->text, strlen(error->text));
    return BMOD_FAULT;
}

static void append_formatted(BmodEvaluator *evaluator, const char *format, va_list args) {
    while (*format) {
        size_t plain = strcspn(format, "{");
        append_bytes(evaluator, format, plain);
        format += plain;
        if (!*format) return;
        if (bmod_is_directive_sign(format[1])) {
            Arena *arena = arena_new();
            const char *text =
                bmod_data_directive(arena, evaluator->instance->data, &format, va_arg(args, double));
            append_bytes(evaluator, text, strlen(text));
            arena_free(arena);
            continue;
        }
        if (format[1] == '}') {
            char text[NUMBER_TEXT_MAX];
            append_bytes(evaluator, text, (size_t)(number_format(text, va_arg(args, double)) - text));
        } else {
            append_bytes(evaluator, "{", 1);
        }
        format += format[1] == '}' || format[1] == '{' ? 2 : 1;
    }
}

void bmod_rt_append(BmodContext *context, const char *format, ...) {
    va_list args;
    va_start(args, format);
    append_formatted(evaluator_of(context), format, args);
    va_end(args);
}

void bmod_rt_fail(BmodContext *context, const char *format, ...) {
    BmodEvaluator *evaluator = evaluator_of(context);
    BmodError earlier;
    size_t length = evaluator->message_length < sizeof earlier ? evaluator->message_length : sizeof earlier;
    if (length) memcpy(earlier.text, evaluator->message, length);
    evaluator->message_length = 0;
    va_list args;
    va_start(args, format);
    append_formatted(evaluator, format, args);
    va_end(args);
    append_bytes(evaluator, earlier.text, length);
}

/* To standard error, since standard output is for results that programs read. */
void bmod_rt_print(BmodContext *context) {
    BmodEvaluator *evaluator = evaluator_of(context);
    append_bytes(evaluator, "\n", 1);
    if (!evaluator->muted && evaluator->print)
        evaluator->print(evaluator->message, evaluator->message_length);
    if (!evaluator->muted && !evaluator->print)
        fwrite(evaluator->message, 1, evaluator->message_length, stderr);
    evaluator->message_length = 0;
}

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

static int64_t element_count(int64_t rank, const int64_t *sizes) {
    int64_t count = 1;
    for (int64_t i = 0; i < rank; i++) count *= sizes[i];
    return count;
}

static bool begin_reading(BmodContext *context, const char *name, BmodError *error) {
    return evaluator_of(context)->instance->data ||
           bmod_fail(error, "the model needs '%s', but no data were given", name);
}

int64_t bmod_rt_read_reals(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                           double *out) {
    const BmodData *data = evaluator_of(context)->instance->data;
    BmodError error;
    bool ok =
        begin_reading(context, name, &error) && bmod_data_reals(data, name, (int)rank, sizes, out, &error);
    return ok ? BMOD_OK : fault(context, &error);
}

int64_t bmod_rt_read_ints(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                          int64_t *out) {
    const BmodData *data = evaluator_of(context)->instance->data;
    BmodError error;
    bool ok =
        begin_reading(context, name, &error) && bmod_data_ints(data, name, (int)rank, sizes, out, &error);
    return ok ? BMOD_OK : fault(context, &error);
}

void bmod_rt_declare(BmodContext *context, const char *name, int64_t role, int64_t is_int, int64_t n_free,
                     int64_t rank, const int64_t *sizes) {
    BmodInstance *instance = evaluator_of(context)->preparing;
    BmodVariable variable = {.name = arena_strndup(instance->arena, name, strlen(name)),
                             .role = (BmodRole)role,
                             .is_int = is_int,
                             .rank = (int)rank,
                             .sizes = arena_copy(instance->arena, sizes, (size_t)rank, sizeof *sizes),
                             .offset = instance->n_values,
                             .count = element_count(rank, sizes),
                             .free_offset = instance->dimension,
                             .n_free = n_free};
    instance->n_values += variable.count;
    instance->dimension += n_free;
    LIST_PUSH(instance->arena, instance->variables, variable);
}

void bmod_rt_declare_prior(BmodContext *context, int64_t variable, int64_t auxiliary, int64_t family) {
    BmodInstance *instance = evaluator_of(context)->preparing;
    LIST_PUSH(instance->arena, instance->priors, ((BmodPrior){variable, auxiliary, (BmodFamily)family}));
}

void bmod_rt_declare_cost(BmodContext *context, double cycles) {
    evaluator_of(context)->preparing->gradient_cycles = cycles;
}

int64_t bmod_rt_wants_unsaved(BmodContext *context) {
    return !evaluator_of(context)->instance->skips_unsaved;
}

double bmod_rt_std_uniform_rng(BmodContext *context) {
    return bmod_random_uniform(&evaluator_of(context)->random);
}

double bmod_rt_raw_normal_rng(BmodContext *context) {
    double value = 0;
    bmod_random_normals(&evaluator_of(context)->random, &value, 1);
    return value;
}

double bmod_rt_std_gamma_rng(BmodContext *context, double shape) {
    gsl_rng view = bmod_random_gsl(&evaluator_of(context)->random);
    return gsl_ran_gamma(&view, shape, 1);
}

/* GSL counts in 32 bits. Larger problems are cut down exactly, by drawing one order statistic of the events'
 * times and going on with the side that is still in doubt (Knuth, Seminumerical Algorithms, 3.4.1). */
enum { GSL_COUNT_LIMIT = 1 << 30 };

int64_t bmod_rt_raw_binomial_rng(BmodContext *context, int64_t trials, double chance) {
    gsl_rng view = bmod_random_gsl(&evaluator_of(context)->random);
    int64_t successes = 0;
    while (trials > GSL_COUNT_LIMIT) {
        int64_t rank = 1 + trials / 2, above = trials - rank;
        double middle = gsl_ran_beta(&view, (double)rank, (double)(above + 1));
        if (middle < chance) successes += rank;
        trials = middle < chance ? above : rank - 1;
        chance = middle < chance ? (chance - middle) / (1 - middle) : chance / middle;
    }
    return successes + gsl_ran_binomial(&view, chance, (unsigned)trials);
}

int64_t bmod_rt_raw_poisson_rng(BmodContext *context, double rate) {
    gsl_rng view = bmod_random_gsl(&evaluator_of(context)->random);
    int64_t events = 0;
    while (rate > GSL_COUNT_LIMIT) {
        int64_t rank = (int64_t)(0.875 * rate);
        double time = gsl_ran_gamma(&view, (double)rank, 1);
        if (time >= rate) return events + bmod_rt_raw_binomial_rng(context, rank - 1, rate / time);
        events += rank;
        rate -= time;
    }
    return events + gsl_ran_poisson(&view, rate);
}
