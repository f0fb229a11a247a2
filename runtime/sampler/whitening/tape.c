#include "runtime/sampler/whitening/tape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With what is later noted of each, these take about 300 MB. */
enum { MOST_RECORDS = 1 << 22, FIRST_CAPACITY = 1 << 12 };
enum { POINTS_TO_TRY = 8 };

/* The upper half of a quiet NaN that no arithmetic makes. */
static const uint64_t handle_mark = 0x7ffc0b3d;

static double handle_of(int number) {
    const uint64_t bits = handle_mark << 32 | (uint32_t)number;
    double handle = 0;
    memcpy(&handle, &bits, sizeof handle);
    return handle;
}

/* -1 for a plain number. */
static int number_of(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 32 == handle_mark ? (int)(uint32_t)bits : -1;
}

static double value_of(const BmodTape *tape, double x) {
    const int number = number_of(x);
    return number < 0 ? x : tape->records[number].value;
}

/* Once the tape is full, the density runs to its end on plain numbers. */
static double append(BmodTape *tape, BmodRecord record) {
    tape->is_full |= tape->count == MOST_RECORDS;
    if (tape->is_full) return record.value;
    if (tape->count == tape->capacity) {
        tape->capacity = tape->capacity ? 2 * tape->capacity : FIRST_CAPACITY;
        tape->records = bmod_resize(tape->records, tape->capacity, sizeof record);
    }
    tape->records[tape->count] = record;
    return handle_of(tape->count++);
}

static double with_constant(BmodTape *tape, BmodTapeOp op, double x, double constant, double value) {
    return append(tape, (BmodRecord){op, 0, number_of(x), -1, constant, value});
}

static double with_both(BmodTape *tape, BmodTapeOp op, double x, double y, double value) {
    return append(tape, (BmodRecord){op, 0, number_of(x), number_of(y), 0, value});
}

static double function_of(BmodTape *tape, BmodFunction function, double x, double value) {
    if (number_of(x) < 0) return value;
    return append(tape, (BmodRecord){BMOD_TAPE_FUNCTION, function, number_of(x), -1, 0, value});
}

static double add(BmodTape *tape, double x, double y) {
    const double value = value_of(tape, x) + value_of(tape, y);
    if (number_of(x) < 0) return number_of(y) < 0 ? value : add(tape, y, x);
    if (number_of(y) >= 0) return with_both(tape, BMOD_TAPE_ADD, x, y, value);
    return y == 0 ? x : with_constant(tape, BMOD_TAPE_SHIFT, x, y, value);
}

static double multiply(BmodTape *tape, double x, double y) {
    const double value = value_of(tape, x) * value_of(tape, y);
    if (number_of(x) < 0) return number_of(y) < 0 ? value : multiply(tape, y, x);
    if (number_of(y) >= 0) return with_both(tape, BMOD_TAPE_MULTIPLY, x, y, value);
    if (y == 0) return 0;
    return y == 1 ? x : with_constant(tape, BMOD_TAPE_SCALE, x, y, value);
}

static double subtract(BmodTape *tape, double x, double y) {
    if (number_of(x) >= 0 || number_of(y) < 0) return add(tape, x, multiply(tape, y, -1));
    return with_constant(tape, BMOD_TAPE_RESIDUAL, y, x, x - value_of(tape, y));
}

/* Row after row is divided by the same scale. */
static double reciprocal(BmodTape *tape, double x) {
    if (number_of(x) >= 0 && tape->records[tape->last_reciprocal].a == number_of(x))
        return handle_of(tape->last_reciprocal);
    const double result = function_of(tape, BMOD_RECIPROCAL, x, 1 / value_of(tape, x));
    if (number_of(result) >= 0) tape->last_reciprocal = number_of(result);
    return result;
}

static double power(BmodTape *tape, double x, double y, double value) {
    if (y == 1 || y == 2) return y == 1 ? x : multiply(tape, x, x);
    const double logarithm = function_of(tape, BMOD_LOG, x, log(fabs(value_of(tape, x))));
    return function_of(tape, BMOD_EXP, multiply(tape, y, logarithm), value);
}

double bmod_rt_trace(BmodContext *context, int64_t op, double x, double y, double value) {
    BmodTape *tape = bmod_evaluator_of(context)->tape;
    switch (op) {
    case BMOD_TRACE_TARGET: return number_of(x) < 0 ? 0 : with_constant(tape, BMOD_TAPE_TARGET, x, 0, 0);
    case BMOD_TRACE_ADD: return add(tape, x, y);
    case BMOD_TRACE_SUBTRACT: return subtract(tape, x, y);
    case BMOD_TRACE_MULTIPLY: return multiply(tape, x, y);
    case BMOD_TRACE_DIVIDE: return multiply(tape, x, reciprocal(tape, y));
    case BMOD_TRACE_POWER: return power(tape, x, y, value);
    case BMOD_TRACE_OTHER: return number_of(x) < 0 ? y : with_both(tape, BMOD_TAPE_OTHER, x, y, value);
    default: return function_of(tape, (BmodFunction)(op - BMOD_TRACE_FUNCTIONS), x, value);
    }
}

double bmod_rt_traced_value(BmodContext *context, double x) {
    return value_of(bmod_evaluator_of(context)->tape, x);
}

/* Near 0, where every scale is about 1, but with no two values alike. */
static bool find_point(BmodEvaluator *evaluator, double *point) {
    const int64_t n = evaluator->instance->dimension;
    BmodRandom random = bmod_random_new(0, 0, BMOD_STREAM_SAMPLER);
    double *gradient = bmod_array_new(n), *log_density = bmod_array_new(1);
    bool is_found = false;
    for (int attempt = 1; attempt <= POINTS_TO_TRY && !is_found; attempt++) {
        for (int64_t i = 0; i < n; i++) point[i] = (bmod_random_uniform(&random) - 0.25) * attempt / 4;
        is_found = bmod_log_density(evaluator, point, gradient, log_density) == BMOD_OK;
    }
    free(gradient);
    free(log_density);
    return is_found;
}

BmodTape bmod_record_density(const BmodInstance *instance) {
    BmodTape tape = {0};
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
    evaluator->muted = true;
    evaluator->tape = &tape;
    double *point = bmod_array_new(instance->dimension);
    bool is_traced = instance->model->trace && find_point(evaluator, point);
    for (int64_t i = 0; is_traced && i < instance->dimension; i++)
        point[i] = append(&tape, (BmodRecord){BMOD_TAPE_INPUT, 0, -1, -1, 0, point[i]});
    is_traced = is_traced && instance->model->trace(&evaluator->context, point, NULL, NULL) == BMOD_OK;
    if (!is_traced || tape.is_full || tape.count == instance->dimension) tape.count = 0;
    free(point);
    bmod_evaluator_free(evaluator);
    return tape;
}
