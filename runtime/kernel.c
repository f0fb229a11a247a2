#include "runtime/kernel.h"

#include "runtime/instance.h"

#include <string.h>

BmodPacked bmod_unpack(const double *packed, int64_t *at) {
    const double *head = packed + *at;
    BmodPacked value = {
        .rank = (int)head[BMOD_PACKED_RANK], .varies = head[BMOD_PACKED_VARIES] != 0, .count = 1};
    *at += BMOD_PACKED_SIZES;
    for (int d = 0; d < value.rank; d++) {
        value.sizes[d] = (int64_t)packed[(*at)++];
        value.count *= value.sizes[d];
    }
    value.start = *at;
    *at += value.count;
    return value;
}

double *bmod_pack_result(BmodContext *context, int64_t buffer, int rank, const int64_t *sizes, int64_t n_kept,
                         int64_t *outcome) {
    int64_t count = 1;
    for (int d = 0; d < rank; d++) count *= sizes[d];
    *outcome = BMOD_PACKED_SIZES + rank + count + n_kept;
    double *head = bmod_rt_reserve(context, &context->buffers[buffer], *outcome);
    if (!head) {
        *outcome = -BMOD_FAULT;
        return NULL;
    }
    head[BMOD_PACKED_RANK] = rank;
    for (int d = 0; d < rank; d++) head[BMOD_PACKED_SIZES + d] = (double)sizes[d];
    return head + BMOD_PACKED_SIZES + rank;
}

static void swap_buffers(BmodBuffer *x, BmodBuffer *y) {
    BmodBuffer held = *x;
    *x = *y;
    *y = held;
}

/* Each caller puts its statement before the message. Only the innermost and the outermost are kept, so that
 * a deep recursion does not crowd out the cause. */
static void keep_cause(BmodEvaluator *evaluator) {
    size_t length = evaluator->cause_length;
    if (length && length < evaluator->message_length) {
        memmove(evaluator->message, evaluator->message + evaluator->message_length - length, length);
        evaluator->message_length = length;
    }
    evaluator->cause_length = evaluator->message_length;
}

/* Each depth of call has buffers of its own, which stay for the next call. */
static int64_t call_in_frame(BmodContext *context, int64_t number, const double *in, double *out,
                             double *out2, BmodBuffer *result) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    const BmodModel *model = evaluator->instance->model;
    if (evaluator->depth == BMOD_MAX_CALL_DEPTH) {
        bmod_rt_append(context, "the recursion is more than {} calls deep", (double)BMOD_MAX_CALL_DEPTH);
        return BMOD_FAULT;
    }
    if (evaluator->depth == evaluator->n_frames) {
        evaluator->frames = bmod_resize(evaluator->frames, ++evaluator->n_frames, sizeof(BmodBuffer *));
        evaluator->frames[evaluator->depth] = (void *)bmod_array_new(2 * model->n_buffers);
    }
    BmodBuffer *callers = context->buffers, *frame = evaluator->frames[evaluator->depth++];
    if (result) swap_buffers(&frame[BMOD_RESULT_BUFFER], result);
    context->buffers = frame;
    evaluator->cause_length = 0;
    int64_t status = model->auxiliaries[number](context, in, out, out2);
    if (status != BMOD_OK) keep_cause(evaluator);
    context->buffers = callers;
    if (result) swap_buffers(&frame[BMOD_RESULT_BUFFER], result);
    evaluator->depth--;
    return status;
}

int64_t bmod_call_auxiliary(BmodContext *context, int64_t number, const double *in, BmodBuffer *result) {
    return call_in_frame(context, number, in, NULL, NULL, result);
}

int64_t bmod_call_auxiliary_adjoint(BmodContext *context, int64_t number, const double *in, double *in_adj,
                                    double *result_adj) {
    return call_in_frame(context, number + 1, in, in_adj, result_adj, NULL);
}
