#include "runtime/kernels/callback.h"

#include "runtime/instance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A function's value, of rank 0 or 1, follows what it added to the target. */
enum { VALUE_HEAD = BMOD_PACKED_SIZES + 1 };

SolverCall solver_unpack(const double *in, bool has_times, int n_own) {
    int64_t at = 0;
    SolverCall call = {.number = (int64_t)bmod_unpack_scalar(in, &at)};
    call.method = (BmodMethod)bmod_unpack_scalar(in, &at);
    int64_t n_shared = (int64_t)bmod_unpack_scalar(in, &at);
    for (int i = 0; i < N_CONTROLS; i++) call.controls[i] = bmod_unpack_scalar(in, &at);
    if (has_times) call.form = (BmodOdeForm)bmod_unpack_scalar(in, &at);
    if (has_times) call.reads_time = bmod_unpack_scalar(in, &at) != 0;
    if (has_times) call.times = bmod_unpack(in, &at);
    call.start = at;
    bmod_unpack(in, &at); /* the target so far */
    for (int i = 0; i < n_own; i++) call.own[i] = bmod_unpack(in, &at);
    call.first_shared = at;
    int64_t n_varying = 0;
    for (int64_t i = 0; i < n_shared; i++) {
        BmodPacked shared = bmod_unpack(in, &at);
        if (shared.varies) n_varying += shared.count;
    }
    call.n_varying = n_varying;
    call.end = at;
    return call;
}

int64_t solver_next_varying(VaryingPlaces *places) {
    while (places->next == places->end) {
        const BmodPacked shared = bmod_unpack(places->in, &places->end);
        places->next = shared.varies ? shared.start : places->end;
    }
    return places->next++;
}

int solver_gather_hints(const SolverCall *call, const double *in, double hints[MOST_HINTS]) {
    int count = 0;
    for (int64_t at = call->first_shared; at < call->end;) {
        const BmodPacked shared = bmod_unpack(in, &at);
        for (int64_t i = 0; i < shared.count && count < MOST_HINTS; i++)
            hints[count++] = in[shared.start + i];
    }
    return count;
}

bool callback_begin(Callback *callback, BmodContext *context, const SolverCall *call) {
    *callback = (Callback){
        .context = context, .call = call, .message_length = bmod_evaluator_of(context)->message_length};
    bmod_evaluator_of(context)->has_run_solver = true;
    for (int i = 0; i < N_CONTROLS; i++)
        if (!(call->controls[i] > 0 && isfinite(call->controls[i])))
            return callback_reject(callback,
                                   "a solver's tolerances and step limit must be positive, but one is {}",
                                   call->controls[i]);
    return true;
}

bool callback_open(Callback *callback, BmodContext *context, const SolverCall *call, const double *in,
                   int64_t n_values) {
    const bool is_valid = callback_begin(callback, context, call);
    callback->n_values = n_values;
    callback->in = memcpy(bmod_array_new(call->end), in, (size_t)call->end * sizeof *in);
    callback->in_adj = bmod_array_new(call->end);
    callback->varying = bmod_resize(NULL, call->n_varying + 1, sizeof(int64_t));
    VaryingPlaces places = solver_varying_places(call, in);
    for (int64_t p = 0; p < call->n_varying; p++) callback->varying[p] = solver_next_varying(&places);
    return is_valid;
}

void callback_close(Callback *callback) {
    free(callback->in);
    free(callback->in_adj);
    free(callback->varying);
    free(callback->result.elements);
    free(callback->result_adj.elements);
}

bool callback_reject(Callback *callback, const char *format, double shown) {
    if (callback->status != BMOD_OK) return false;
    bmod_rt_append(callback->context, format, shown);
    callback->status = BMOD_REJECT;
    return false;
}

void callback_doubt(Callback *callback, const char *format, double shown) {
    bmod_unsolved_add(&bmod_evaluator_of(callback->context)->unsolved, (BmodUnsolved){1, format, shown});
}

bool callback_give_up(Callback *callback, const char *format, double shown) {
    if (callback->status == BMOD_FAULT) return false;
    callback_doubt(callback, format, shown);
    return callback_reject(callback, format, shown);
}

void callback_forgive(Callback *callback) {
    if (callback->status != BMOD_REJECT) return;
    callback->status = BMOD_OK;
    bmod_evaluator_of(callback->context)->message_length = callback->message_length;
}

bool callback_evaluate(Callback *callback, double *values) {
    if (callback->status != BMOD_OK) return false;
    const SolverCall *call = callback->call;
    callback->status = (BmodStatus)bmod_call_auxiliary(callback->context, call->number,
                                                       callback->in + call->start, &callback->result);
    if (callback->status != BMOD_OK) return false;
    const double *head = (const double *)callback->result.elements + VALUE_HEAD;
    int rank = head[BMOD_PACKED_RANK] != 0;
    double count = rank ? head[BMOD_PACKED_SIZES] : 1;
    if (count != (double)callback->n_values) {
        bmod_rt_append(callback->context, "the function returns {} values, but the solver has {} unknowns",
                       count, (double)callback->n_values);
        callback->status = BMOD_FAULT;
        return false;
    }
    callback->first_value = VALUE_HEAD + BMOD_PACKED_SIZES + rank;
    for (int64_t i = 0; i < callback->n_values; i++) values[i] = head[BMOD_PACKED_SIZES + rank + i];
    return true;
}

/* The zeroed adjoints of the values, or NULL. Those of fixed arguments are never read, so they are left. */
static double *clear_adjoints(Callback *callback) {
    const SolverCall *call = callback->call;
    int64_t count = callback->first_value + callback->n_values;
    if (callback->status != BMOD_OK) return NULL;
    double *result_adj = bmod_rt_reserve(callback->context, &callback->result_adj, count);
    if (!result_adj) {
        callback->status = BMOD_FAULT;
        return NULL;
    }
    memset(result_adj, 0, (size_t)count * sizeof(double));
    memset(callback->in_adj + call->start, 0, (size_t)(call->first_shared - call->start) * sizeof(double));
    for (int64_t k = 0; k < call->n_varying; k++) callback->in_adj[callback->varying[k]] = 0;
    return result_adj + callback->first_value;
}

static bool run_adjoint(Callback *callback) {
    const SolverCall *call = callback->call;
    callback->status = (BmodStatus)bmod_call_auxiliary_adjoint(
        callback->context, call->number, callback->in + call->start, callback->in_adj + call->start,
        callback->result_adj.elements);
    return callback->status == BMOD_OK;
}

bool callback_differentiate(Callback *callback, const double *weights) {
    double *value_adj = clear_adjoints(callback);
    if (value_adj) memcpy(value_adj, weights, (size_t)callback->n_values * sizeof *weights);
    return value_adj && run_adjoint(callback);
}

bool callback_differentiate_one(Callback *callback, int64_t value) {
    double *value_adj = clear_adjoints(callback);
    if (value_adj) value_adj[value] = 1;
    return value_adj && run_adjoint(callback);
}
