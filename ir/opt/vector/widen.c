/* Rewrites a loop to run an iteration in each lane. Idle lanes compute on whatever they find, but every
 * effect is masked, and masked code runs only while some lane is active; so a consecutive access strays no
 * further than a buffer's padding. */
#include "ir/opt/vector/widener.h"

enum {
    MAX_COPIED_BODY = 60,
    MAX_INTERLEAVED_BODY = 6,
    INTERLEAVING = 4,
    CACHED_ELEMENTS = 1 << 22,
    INSTRUCTIONS_PER_FETCH = 16
};

/* Of a count, over the active lanes. */
static Ir *greatest(Widener *w, Ir *count) {
    if (!plan_varies(w->plan, count)) return scalar_of(w, count);
    return ir_unary(&w->b, OP_GREATEST, masked_or_zero(w, vector_of(w, count)));
}

static void widen_buffer(Widener *w, Ir *buffer) {
    Ir *initial = buffer->args[0], *args[IR_MAX_RANK + 2] = {scalar_of(w, initial)};
    for (int i = 1; i < buffer->n_args; i++) args[i] = greatest(w, buffer->args[i]);
    bool is_cell = ir_is_cell(buffer);
    if (is_cell) args[0] = initial->type == IR_VOID ? zeros(&w->b, buffer->type) : vector_of(w, initial);
    args[buffer->n_args] = ir_int(w->module, w->module->lanes);
    Ir *private = ir_emit_like(&w->b, buffer, args, is_cell ? buffer->n_args : buffer->n_args + 1);
    private->is_vector = is_cell;
    ir_map_set(w->module->arena, &w->scalars, buffer->id, private);
    ir_map_set(w->module->arena, &w->masks, buffer->id, w->mask);
}

/* A function with no version for vectors is called for each active lane. */
static Ir *widen_call(Widener *w, Ir *call) {
    Ir **args = ARENA_ARRAY(w->module->arena, Ir *, call->n_args),
       *lanes = ir_int(w->module, w->module->lanes);
    for (int i = 0; i < call->n_args; i++) args[i] = vector_of(w, call->args[i]);
    Ir *results = ir_alloc(&w->b, call->type, NULL, &lanes, 1), *lane = ir_open_for(&w->b, lanes);
    if (w->mask) ir_open_if(&w->b, lane_of(w, w->mask, lane));
    for (int i = 0; i < call->n_args; i++) args[i] = lane_of(w, args[i], lane);
    ir_store(&w->b, results, &lane, ir_emit_like(&w->b, call, args, call->n_args));
    ir_close(&w->b, lane);
    return load_vector(&w->b, results, (Ir *[]){ir_int(w->module, 0)});
}

static void widen_block(Widener *w, const IrBlock *block);

static Ir *active_where(Widener *w, Ir *condition) {
    return w->mask ? ir_binary(&w->b, OP_AND, w->mask, condition) : condition;
}

static void widen_arm(Widener *w, const IrBlock *arm, Ir *is_taken) {
    if (!arm->first) return;
    Ir *outer = w->mask;
    w->mask = active_where(w, is_taken);
    Ir *guard = ir_open_if(&w->b, ir_unary(&w->b, OP_ANY, w->mask));
    if (ir_has_mark(arm->owner, MARK_RARE) && arm == arm->owner->body) ir_mark(guard, MARK_RARE);
    if (ir_has_mark(arm->owner, MARK_SUITS_ALL_LANES)) w->mask = outer;
    widen_block(w, arm);
    ir_close(&w->b, guard);
    w->mask = outer;
}

static void widen_ragged_loop(Widener *w, Ir *loop) {
    Ir *outer = w->mask, *counts = vector_of(w, loop->args[0]),
       *copy = ir_open_for(&w->b, greatest(w, loop->args[0]));
    if (ir_has_mark(loop, MARK_REVERSED)) ir_mark(copy, MARK_REVERSED);
    ir_map_set(w->module->arena, &w->scalars, loop->id, copy);
    w->mask = active_where(w, ir_binary(&w->b, OP_LT, ir_unary(&w->b, OP_SPLAT, copy), counts));
    widen_block(w, loop->body);
    ir_close(&w->b, copy);
    w->mask = outer;
}

static void widen_check(Widener *w, Ir *check) {
    Ir *fails = active_where(w, ir_unary(&w->b, OP_NOT, vector_of(w, check->args[0])));
    Ir *any_fails = ir_unary(&w->b, OP_ANY, fails);
    if (check->n_args == 1) {
        ir_emit_like(&w->b, check, (Ir *[]){ir_unary(&w->b, OP_NOT, any_fails)}, 1);
        return;
    }
    Ir *failure = ir_open_if(&w->b, any_fails), **args = ARENA_ARRAY(w->module->arena, Ir *, check->n_args);
    ir_mark(failure, MARK_RARE);
    /* The message has the values of the first lane that fails. */
    Ir *from_end = ir_sub(&w->b, ir_unary(&w->b, OP_SPLAT, ir_int(w->module, w->module->lanes)),
                          ir_op(&w->b, OP_IOTA, NULL));
    Ir *lane = ir_sub(&w->b, ir_int(w->module, w->module->lanes),
                      ir_unary(&w->b, OP_GREATEST, ir_select(&w->b, fails, from_end, zeros(&w->b, IR_INT))));
    args[0] = ir_bool(w->module, false);
    for (int i = 1; i < check->n_args; i++) {
        Ir *shown = check->args[i];
        args[i] = plan_varies(w->plan, shown) ? lane_of(w, vector_of(w, shown), lane) : scalar_of(w, shown);
    }
    ir_emit_like(&w->b, check, args, check->n_args);
    ir_close(&w->b, failure);
}

static void copy_as_scalar(Widener *w, Ir *it) {
    Ir *copy = ir_emit_like(&w->b, it, it->args, it->n_args);
    for (int i = 0; i < copy->n_args; i++) copy->args[i] = scalar_of(w, copy->args[i]);
    ir_map_set(w->module->arena, &w->scalars, it->id, copy);
    if (!it->body) return;
    w->b = ir_at_end(w->module, copy->body);
    widen_block(w, it->body);
    if (it->otherwise) ir_open_else(&w->b, copy);
    if (it->otherwise) widen_block(w, it->otherwise);
    ir_close(&w->b, copy);
}

static Ir *widen_operation(Widener *w, Ir *it) {
    if (it->op == OP_PRIMITIVE || it->op == OP_EXTERN || it->op == OP_RUNTIME) return widen_call(w, it);
    Ir *args[3] = {0};
    for (int i = 0; i < it->n_args; i++) args[i] = vector_of(w, it->args[i]);
    return ir_op(&w->b, it->op, args);
}

static void widen_block(Widener *w, const IrBlock *block) {
    IR_EACH (it, block) {
        bool is_shared_sum = it->op == OP_ACCUM && !ir_is_within(it->args[0], w->plan->loop);
        if (it->op == OP_FOR && plan_varies(w->plan, it->args[0])) {
            widen_ragged_loop(w, it);
        } else if (it->op == OP_REM && plan_is_consecutive(w->plan, it)) {
            ir_map_set(w->module->arena, &w->scalars, it->id, ir_int(w->module, 0));
        } else if ((!plan_varies(w->plan, it) && !is_shared_sum) || plan_is_consecutive(w->plan, it)) {
            copy_as_scalar(w, it);
        } else if (it->op == OP_IF) {
            Ir *condition = vector_of(w, it->args[0]);
            widen_arm(w, it->body, condition);
            widen_arm(w, it->otherwise, ir_unary(&w->b, OP_NOT, condition));
        } else if (it->op == OP_CHECK) {
            widen_check(w, it);
        } else if (it->op == OP_ALLOC) {
            widen_buffer(w, it);
        } else {
            ir_map_set(w->module->arena, &w->vectors, it->id,
                       ir_is_access(it) ? widen_access(w, it) : widen_operation(w, it));
        }
    }
}

/* The iterations from `first` on, in the lanes that are before the loop's end if `is_masked`. */
static void widen_body(Widener *w, Ir *first, bool is_masked) {
    Ir *loop = w->plan->loop;
    w->scalars = w->vectors = w->masks = (IrMap){0};
    ir_map_set(w->module->arena, &w->scalars, loop->id, first);
    w->mask = NULL;
    if (is_masked) {
        Ir *remaining = ir_unary(&w->b, OP_SPLAT, ir_sub(&w->b, w->end, first));
        w->mask = ir_binary(&w->b, OP_LT, ir_op(&w->b, OP_IOTA, NULL), remaining);
    }
    widen_block(w, loop->body);
}

/* A mask costs little beside a long body, where a second copy would slow compiling. */
static bool is_worth_separate_tail(const Plan *plan) {
    int size = 0, dimension = 0;
    IR_WALK_BLOCK (it, plan->loop->body) {
        if (ir_is_access(it) && plan_layout(plan, it, &dimension) == LANES_SCATTERED) return true;
        size++;
    }
    return size <= MAX_COPIED_BODY;
}

/* In a short body such as a dot product's, each addition would wait for the one before. */
static bool is_worth_interleaving(const Plan *plan) {
    const Ir *count = plan->loop->args[0];
    int size = 0, dimension = 0;
    bool has_sum = false;
    IR_WALK_BLOCK (it, plan->loop->body) {
        has_sum |= it->op == OP_ACCUM && plan_layout(plan, it, &dimension) == LANES_UNIFORM;
        size += ir_is_access(it) && plan_layout(plan, it, &dimension) == LANES_SCATTERED
                    ? MAX_INTERLEAVED_BODY
                    : 1;
    }
    bool is_long = count->op == OP_CONST && count->integer >= 4LL * INTERLEAVING * plan->module->lanes;
    return has_sum && is_long && size <= MAX_INTERLEAVED_BODY && !plan->accesses.has_inner_loop;
}

/* A light body on more data than any cache holds waits for memory, which keeps up best when it is read
 * evenly. */
static bool is_bound_by_memory(const Plan *plan) {
    const Ir *count = plan->loop->args[0];
    double n_loads = 0, size = 0;
    IR_WALK_BLOCK (it, plan->loop->body) {
        const Ir *inner = ir_enclosing_loop(it->block), *trips = inner->args[0];
        double times = inner != plan->loop && trips->op == OP_CONST ? (double)trips->integer : 1;
        size += times;
        if (is_data_load(plan, it) && plan_varies(plan, it)) n_loads += times;
    }
    return count->op == OP_CONST && n_loads * (double)count->integer > CACHED_ELEMENTS &&
           n_loads * INSTRUCTIONS_PER_FETCH > size;
}

/* Runs as many steps of `copies` whole vectors as fit after `first`, and returns where they end. */
static Ir *widen_whole_vectors(Widener *w, Ir *first, int copies) {
    Ir *step = ir_int(w->module, (int64_t)copies * w->module->lanes);
    Ir *n_steps = ir_binary(&w->b, OP_QUOT, ir_at_least_zero(&w->b, ir_sub(&w->b, w->end, first)), step);
    Ir *loop = ir_open_for(&w->b, n_steps), *start = ir_add(&w->b, first, ir_mul(&w->b, step, loop));
    if (!is_bound_by_memory(w->plan)) ir_mark(loop, MARK_SUITS_STRIPS);
    if (!w->setup) w->setup = loop;
    for (w->copy = copies - 1; w->copy >= 0; w->copy--)
        widen_body(w, ir_offset(&w->b, start, (int64_t)w->copy * w->module->lanes), false);
    w->copy = 0;
    ir_close(&w->b, loop);
    return ir_add(&w->b, first, ir_mul(&w->b, step, n_steps));
}

void widen_loop(const Plan *plan, IrMap *transposed) {
    IrModule *module = plan->module;
    Widener w = {
        .plan = plan, .module = module, .transposed = transposed, .b = ir_before(module, plan->loop)};
    Ir *count = plan->loop->args[0], *first = NULL;
    IR_WALK_BLOCK (it, plan->loop->body)
        if (is_data_load(plan, it)) w.n_data_loads++;
    opt_loop_range(&w.b, plan->loop, &first, &w.end);
    if (is_worth_interleaving(plan)) first = widen_whole_vectors(&w, first, INTERLEAVING);
    if (is_worth_separate_tail(plan) || (count->op == OP_CONST && count->integer % module->lanes == 0)) {
        first = widen_whole_vectors(&w, first, 1);
        ir_open_if(&w.b, ir_binary(&w.b, OP_LT, first, w.end));
    } else {
        w.setup = ir_open_for(&w.b, ir_vector_count(&w.b, ir_sub(&w.b, w.end, first)));
        if (!is_bound_by_memory(plan)) ir_mark(w.setup, MARK_SUITS_STRIPS);
        first = ir_add(&w.b, first, ir_mul(&w.b, ir_int(module, module->lanes), w.setup));
    }
    widen_body(&w, first, true);
    widen_finish_reductions(&w);
    ir_remove(plan->loop);
}
