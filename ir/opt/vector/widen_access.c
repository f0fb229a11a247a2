/* Loads, stores and additions in lanes, for each layout of ir/opt/vector/plan.h. */
#include "ir/opt/vector/widener.h"

enum { FEW_STREAMS = 12 };

static void move_to_end(Ir **items, int count, int position) {
    Ir *moved = items[position];
    for (int i = position; i + 1 < count; i++) items[i] = items[i + 1];
    items[count - 1] = moved;
}

static Ir *transposed_copy(Widener *w, Ir *data, int dimension) {
    intptr_t key = (intptr_t)data->id * IR_MAX_RANK + dimension;
    Ir *copy = ir_map_get(w->transposed, key), *sizes[IR_MAX_RANK] = {0}, *indices[IR_MAX_RANK] = {0};
    if (copy) return copy;
    int rank = ir_rank(data);
    for (int d = 0; d < rank; d++) sizes[d] = ir_sizes(data)[d];
    move_to_end(sizes, rank, dimension);
    IrBuilder b = ir_at_end(w->module, data->block);
    copy = ir_alloc(&b, data->type, NULL, sizes, rank);
    copy->name = data->name;
    ir_open_loops(&b, ir_sizes(data), rank, indices);
    Ir *element = ir_load(&b, data, indices);
    move_to_end(indices, rank, dimension);
    ir_store(&b, copy, indices, element);
    ir_map_set(w->module->arena, w->transposed, key, copy);
    return copy;
}

/* One lane of an index. Where it comes straight from a table, reading it again beats extracting it. */
static Ir *index_in_lane(Widener *w, Ir *index, int lane) {
    const Plan *plan = w->plan;
    int dimension = 0;
    if (!plan_varies(plan, index)) return scalar_of(w, index);
    if (!w->mask && plan_is_consecutive(plan, index)) return ir_offset(&w->b, scalar_of(w, index), lane);
    bool is_data = index->op == OP_LOAD && ir_is_prepared(w->module, index->args[0]);
    if (w->mask || !is_data || plan_layout(plan, index, &dimension) != LANES_CONSECUTIVE)
        return lane_of(w, masked_or_zero(w, vector_of(w, index)), ir_int(w->module, lane));
    Ir *indices[IR_MAX_RANK] = {0};
    for (int d = 0; d < ir_index_count(index); d++) indices[d] = index_in_lane(w, index->args[d + 1], lane);
    return ir_load(&w->b, index->args[0], indices);
}

/* An idle lane reads, or adds zero to, the first element. */
static Ir *widen_scattered(Widener *w, Ir *access) {
    Ir *buffer = scalar_of(w, access->args[0]), *indices[IR_MAX_RANK + 1] = {0};
    int rank = ir_index_count(access);
    Ir *vector = access->op == OP_LOAD ? zeros(&w->b, access->type) : vector_of(w, ir_stored_value(access));
    if (access->op == OP_ACCUM) vector = masked_or_zero(w, vector);
    for (int i = 0; i < w->module->lanes; i++) {
        Ir *lane = indices[rank] = ir_int(w->module, i);
        for (int d = 0; d < rank; d++) indices[d] = index_in_lane(w, access->args[d + 1], i);
        if (access->op == OP_LOAD) {
            vector = ir_op(&w->b, OP_INSERT, (Ir *[]){vector, lane, ir_load(&w->b, buffer, indices)});
            continue;
        }
        Ir *is_active =
            access->op == OP_STORE && w->mask ? ir_open_if(&w->b, lane_of(w, w->mask, lane)) : NULL;
        ir_write(&w->b, access->op, buffer, indices, lane_of(w, vector, lane));
        if (is_active) ir_close(&w->b, is_active);
    }
    return vector;
}

static bool have_same_element(const Ir *x, const Ir *y) {
    for (int i = 0; i < x->n_args - 1; i++)
        if (x->args[i] != y->args[i]) return false;
    return true;
}

/* NULL if the element may change in ways that are not known beforehand. */
static const Reduction *reduction_for(Widener *w, Ir *accum) {
    for (int i = 0; i < w->reductions.count; i++)
        if (w->reductions.items[i].copy == w->copy && have_same_element(w->reductions.items[i].accum, accum))
            return &w->reductions.items[i];
    Reduction made = {.accum = accum, .copy = w->copy};
    made.n_loops = plan_reduction_loops(w->plan, accum, made.loops);
    if (made.n_loops < 0) return NULL;
    IrBuilder b = ir_before(w->module, w->setup);
    IrType type = accum->args[0]->type;
    Ir *sizes[IR_MAX_RANK] = {0};
    for (int d = 0; d < made.n_loops; d++) sizes[d] = ir_at_least_zero(&b, made.loops[d]->args[0]);
    sizes[made.n_loops] = ir_int(w->module, w->module->lanes);
    made.partial = made.n_loops ? ir_alloc(&b, type, ir_zero(w->module, type), sizes, made.n_loops + 1)
                                : ir_cell(&b, type, zeros(&b, type));
    made.partial->is_vector = made.n_loops == 0;
    made.partial->name = accum->args[0]->name;
    LIST_PUSH(w->module->arena, w->reductions, made);
    return &w->reductions.items[w->reductions.count - 1];
}

static void widen_reduction(Widener *w, Ir *accum, Ir **indices) {
    Ir *terms = masked_or_zero(w, vector_of(w, ir_stored_value(accum)));
    const Reduction *reduction = reduction_for(w, accum);
    if (!reduction) {
        ir_accum(&w->b, accum->args[0], indices, ir_unary(&w->b, OP_SUM, terms));
        return;
    }
    for (int d = 0; d < reduction->n_loops; d++) indices[d] = scalar_of(w, reduction->loops[d]);
    indices[reduction->n_loops] = ir_int(w->module, 0);
    ir_accum(&w->b, reduction->partial, indices, terms);
}

/* An addition that never ran may have an index that is out of range; its sum is then zero. */
static void finish_reduction(const Widener *w, const Reduction *reduction) {
    IrBuilder b = ir_before(w->module, w->plan->loop);
    Ir *loops[IR_MAX_RANK] = {0}, *indices[IR_MAX_RANK] = {0}, *accum = reduction->accum;
    IrMap copies = {0};
    for (int d = 0; d < reduction->n_loops; d++) {
        loops[d] = ir_open_for(&b, reduction->loops[d]->args[0]);
        ir_map_set(w->module->arena, &copies, reduction->loops[d]->id, loops[d]);
    }
    loops[reduction->n_loops] = ir_int(w->module, 0);
    Ir *sum = ir_unary(&b, OP_SUM, load_vector(&b, reduction->partial, loops));
    if (!ir_is_always_in_bounds(accum)) ir_open_if(&b, ir_convert(&b, sum, IR_BOOL));
    for (int d = 0; d < ir_index_count(accum); d++)
        indices[d] = ir_recompute(&b, accum->args[d + 1], w->plan->loop, &copies);
    ir_accum(&b, accum->args[0], indices, sum);
}

/* A processor follows only a few streams from memory by itself: not all the columns of a long table. */
static bool is_worth_prefetching(const Widener *w, const Ir *load) {
    bool is_among_many = ir_enclosing_loop(load->block) != w->plan->loop || w->n_data_loads > FEW_STREAMS;
    return ir_has_mark(w->plan->loop, MARK_BLOCKED) && is_among_many && is_data_load(w->plan, load) &&
           plan_varies(w->plan, load);
}

Ir *widen_access(Widener *w, Ir *access) {
    int dimension = 0, rank = ir_index_count(access);
    LaneLayout layout = plan_layout(w->plan, access, &dimension);
    if (layout == LANES_SCATTERED) return widen_scattered(w, access);
    Ir *buffer = scalar_of(w, access->args[0]), *indices[IR_MAX_RANK + 1] = {0};
    for (int d = 0; d < rank; d++) indices[d] = scalar_of(w, access->args[d + 1]);
    indices[rank] = ir_int(w->module, 0); /* a private buffer's last dimension is the lane */
    if (layout == LANES_TRANSPOSED) {
        buffer = transposed_copy(w, buffer, dimension);
        move_to_end(indices, rank, dimension);
    }
    if (access->op == OP_LOAD) {
        Ir *load = load_vector(&w->b, buffer, indices);
        if (is_worth_prefetching(w, access)) ir_mark(load, MARK_PREFETCHED);
        return load;
    }
    if (layout == LANES_UNIFORM) {
        widen_reduction(w, access, indices);
        return NULL;
    }
    Ir *value = vector_of(w, ir_stored_value(access));
    if (w->mask != ir_map_get(&w->masks, access->args[0]->id))
        value = access->op == OP_ACCUM
                    ? masked_or_zero(w, value)
                    : ir_select(&w->b, w->mask, value, load_vector(&w->b, buffer, indices));
    ir_write(&w->b, access->op, buffer, indices, value);
    return NULL;
}

void widen_finish_reductions(const Widener *w) {
    for (int i = 0; i < w->reductions.count; i++) finish_reduction(w, &w->reductions.items[i]);
}
