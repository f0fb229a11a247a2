/* The kernel of a recursive call. Its arguments are the auxiliary function's number, the count of the rest,
 * and that function's input.
 *
 * An adjoint runs its function again, and so repeats the calls that it made, each of whose adjoints does the
 * same: the work would grow with the square of the depth. So while an adjoint runs, calls are logged as a
 * tree, and one that is repeated gets its result from there. The result ends with the place of its record. */
#include "runtime/instance.h"
#include "runtime/kernel.h"

#include <math.h>
#include <string.h>

/* A record is this head, the arguments, the records of the calls that it made, and the result. */
enum { FIRST_CALL, RESULT, END, HEAD };
enum { NO_RECORD = -1, N_RESULTS = 2 };

/* In reals. Calls that do not fit are repeated. */
enum { LONGEST_LOG = 1 << 24 };

/* Relative. A function and its adjoint are optimised apart, so may round the same arguments differently. */
static const double rounding = 1e-13;

typedef struct {
    int64_t number;
    int64_t start, end; /* of the function's input */
} Call;

static int64_t end_of_values(const double *packed, int64_t at, int64_t count) {
    for (int64_t i = 0; i < count; i++) bmod_unpack(packed, &at);
    return at;
}

static Call unpack_call(const double *in) {
    Call call = {0};
    call.number = (int64_t)bmod_unpack_scalar(in, &call.start);
    const int64_t count = (int64_t)bmod_unpack_scalar(in, &call.start);
    call.end = end_of_values(in, call.start, count);
    return call;
}

static double *record_at(const BmodCallLog *log, int64_t place) {
    return (double *)log->reals.elements + place;
}

static bool is_expected(const BmodCallLog *log, const double *in, int64_t length) {
    if (log->expected == log->expected_end) return false;
    const double *record = record_at(log, log->expected), *logged = record + HEAD;
    bool is_same = (int64_t)record[FIRST_CALL] == log->expected + HEAD + length;
    for (int64_t i = 0; i < length && is_same; i++)
        is_same = in[i] == logged[i] || fabs(in[i] - logged[i]) < rounding * fabs(in[i]) ||
                  (isnan(in[i]) && isnan(logged[i]));
    return is_same;
}

/* Returns what the kernel should. */
static int64_t end_result(BmodContext *context, BmodBuffer *result, int64_t length, int64_t place) {
    double *elements = bmod_rt_reserve(context, result, length + 1);
    if (!elements) return -BMOD_FAULT;
    elements[length] = (double)place;
    return length + 1;
}

static int64_t repeat_call(BmodContext *context, BmodCallLog *log, BmodBuffer *result) {
    const int64_t place = log->expected, start = (int64_t)record_at(log, place)[RESULT];
    log->expected = (int64_t)record_at(log, place)[END];
    const int64_t length = log->expected - start, outcome = end_result(context, result, length, place);
    if (outcome > 0) memcpy(result->elements, record_at(log, start), (size_t)length * sizeof(double));
    return outcome;
}

/* Writes `values` at the end of the log, after a gap. False if there is no memory. */
static bool append(BmodContext *context, BmodCallLog *log, int64_t gap, const double *values, int64_t count) {
    if (!bmod_rt_reserve(context, &log->reals, log->length + gap + count)) return false;
    memcpy(record_at(log, log->length + gap), values, (size_t)count * sizeof *values);
    log->length += gap + count;
    return true;
}

static int64_t make_call(BmodContext *context, BmodCallLog *log, const double *in, Call call,
                         BmodBuffer *result) {
    const bool is_logged = log->n_open_adjoints && log->length < LONGEST_LOG;
    const int64_t place = log->length, expected = log->expected;
    if (is_logged && !append(context, log, HEAD, in, call.end)) return -BMOD_FAULT;
    log->expected = log->expected_end;
    const int64_t status = bmod_call_auxiliary(context, call.number, in + call.start, result);
    log->expected = expected;
    const int64_t length = status == BMOD_OK ? end_of_values(result->elements, 0, N_RESULTS) : 0;
    if (status != BMOD_OK || (is_logged && !append(context, log, 0, result->elements, length))) {
        log->length = place;
        return status != BMOD_OK ? -status : -BMOD_FAULT;
    }
    if (is_logged) {
        double *record = record_at(log, place);
        record[FIRST_CALL] = (double)(place + HEAD + call.end);
        record[RESULT] = (double)(log->length - length);
        record[END] = (double)log->length;
    }
    return end_result(context, result, length, is_logged ? place : NO_RECORD);
}

BMOD_KERNEL(auxiliary) {
    BmodCallLog *log = &bmod_evaluator_of(context)->calls;
    const Call call = unpack_call(in);
    BmodBuffer *result = &context->buffers[buffer];
    return is_expected(log, in, call.end) ? repeat_call(context, log, result)
                                          : make_call(context, log, in, call, result);
}

BMOD_KERNEL_ADJOINT(auxiliary) {
    BmodCallLog *log = &bmod_evaluator_of(context)->calls;
    const Call call = unpack_call(in);
    const int64_t place = (int64_t)result[end_of_values(result, 0, N_RESULTS)];
    BmodCallLog before = *log;
    log->expected = place == NO_RECORD ? 0 : (int64_t)record_at(log, place)[FIRST_CALL];
    log->expected_end = place == NO_RECORD ? 0 : (int64_t)record_at(log, place)[RESULT];
    log->n_open_adjoints++;
    const int64_t status =
        bmod_call_auxiliary_adjoint(context, call.number, in + call.start, in_adj + call.start, result_adj);
    before.reals = log->reals;
    *log = before;
    return status;
}
