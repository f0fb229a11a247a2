#include "ir/carry.h"

#include "ir/access.h"

enum { MAX_TABLE_RANK = IR_MAX_RANK - 2, DEPENDENCE_BUDGET = 64, RECOMPUTE_BUDGET = 24 };

/* A loop whose iterations, over all its runs, are numbered consecutively. */
typedef struct {
    Ir *base; /* iterations in earlier runs */
    Ir *end;  /* iterations begun so far; for a FOR, through this whole run */
    Ir *counter;
} RaggedLoop;

void carry_enter(Carrier *c, const IrBlock *source, const Ir *region, IrBlock *mirror) {
    ir_map_set(c->module->arena, &c->mirrors, source->id, mirror);
    ir_map_set(c->module->arena, &c->carried, source->owner->id, (void *)region);
    c->current = mirror;
}

IrBlock *carry_mirror(const Carrier *c, const IrBlock *source) { return ir_map_get(&c->mirrors, source->id); }

bool carry_has(const Carrier *c, const Ir *value) {
    return !ir_is_within(value, c->root) || ir_set_has(&c->carried, value);
}

bool carry_load_is_settled(const Carrier *c, const Ir *load) {
    const Ir *buffer = load->args[0];
    return !ir_is_within(buffer, c->root) && ir_last_write(c->uses, buffer) < c->root->position;
}

/* Whether a few quick operations give the value from what is at hand. */
static bool is_within_reach(const Carrier *carrier, const Ir *value, int *budget) {
    if (carry_has(carrier, value) || ir_is_loop(value)) return true;
    bool is_quick = value->op == OP_LOAD ? carry_load_is_settled(carrier, value)
                                         : ir_class(value) == CLASS_PURE && ir_ops[value->op].cost <= 1;
    if (!is_quick || *budget == 0) return false;
    *budget -= 1;
    for (int i = 0; i < value->n_args; i++)
        if (!is_within_reach(carrier, value->args[i], budget)) return false;
    return true;
}

bool carry_is_quick_to_recompute(const Carrier *carrier, const Ir *value) {
    int budget = RECOMPUTE_BUDGET;
    /* An index that steps with its loop must be seen to do so. */
    bool is_index = value->type == IR_INT && (value->op == OP_ADD || value->op == OP_SUB);
    return is_index || is_within_reach(carrier, value, &budget);
}

static IrBuilder in_mirror_of(const Carrier *c, const Ir *value) {
    IrBlock *mirror = carry_mirror(c, value->block);
    return (IrBuilder){c->module, mirror, mirror == c->current ? NULL : mirror->last};
}

/* The innermost loop of the root around an instruction, or NULL. */
static Ir *loop_around(const Carrier *c, const Ir *instruction) {
    Ir *loop = ir_enclosing_loop(instruction->block);
    return loop && ir_is_within(loop, c->root) ? loop : NULL;
}

static RaggedLoop *ragged_loop(Carrier *c, Ir *loop) {
    RaggedLoop *ragged = ir_map_get(&c->ragged_loops, loop->id);
    if (ragged) return ragged;
    ragged = ARENA_NEW(c->module->arena, RaggedLoop);
    ir_map_set(c->module->arena, &c->ragged_loops, loop->id, ragged);
    IrBuilder b = ir_before(c->module, c->root);
    ragged->counter = ir_cell(&b, IR_INT, ir_int(c->module, 0));
    b = ir_before(c->module, loop);
    ragged->base = ir_load(&b, ragged->counter, NULL);
    if (loop->op == OP_WHILE) b = ir_at_start(c->module, loop->body);
    Ir *begun = loop->op == OP_WHILE ? ir_offset(&b, loop, 1) : ir_at_least_zero(&b, loop->args[0]);
    ragged->end = ir_store(&b, ragged->counter, NULL, ir_add(&b, ragged->base, begun));
    return ragged;
}

static bool depends_on(const Carrier *c, const Ir *value, const Ir *loop, int *budget) {
    if (!ir_is_within(value, loop)) return false;
    if (value == loop || *budget == 0) return true;
    *budget -= 1;
    if (ir_is_loop(value)) return false;
    if (value->op == OP_LOAD && !carry_load_is_settled(c, value)) return true;
    for (int i = 0; i < value->n_args; i++)
        if (depends_on(c, value->args[i], loop, budget)) return true;
    return false;
}

/* The loops that index a value's table, outermost first; -1 if a trip count is not known beforehand. */
static int rectangular_loops(const Carrier *c, const Ir *value, Ir **loops) {
    int rank = 0;
    for (Ir *loop = loop_around(c, value); loop; loop = loop_around(c, loop)) {
        int budget = DEPENDENCE_BUDGET;
        if (c->shares_elements && !depends_on(c, value, loop, &budget)) continue;
        if (loop->op == OP_WHILE || ir_is_within(loop->args[0], c->root) || rank == MAX_TABLE_RANK) return -1;
        for (int d = rank++; d > 0; d--) loops[d] = loops[d - 1];
        loops[0] = loop;
    }
    return rank;
}

static Ir *tabulate(Carrier *c, Ir *value);

/* For the counts that this file makes, which the client's policy knows nothing of. */
static Ir *carry_count(Carrier *c, Ir *count) {
    if (carry_has(c, count)) return carry_value(c, count);
    IrBuilder b = ir_after(c->module, count);
    /* A load from a cell of the root's own is taken to differ in every iteration. */
    Ir *cell = ir_cell(&b, IR_INT, count);
    Ir *carried = tabulate(c, ir_load(&b, cell, NULL));
    ir_map_set(c->module->arena, &c->carried, count->id, carried);
    return carried;
}

static Ir *tabulate(Carrier *c, Ir *value) {
    IrModule *module = c->module;
    IrType type = value->type == IR_BOOL ? IR_INT : value->type;
    Ir *indices[IR_MAX_RANK] = {0}, *mirrored[IR_MAX_RANK] = {0}, *table = NULL;
    int rank = rectangular_loops(c, value, indices);
    if (rank >= 0) {
        Ir *sizes[IR_MAX_RANK] = {0};
        IrBuilder outside = ir_before(module, c->root);
        for (int d = 0; d < rank; d++) {
            sizes[d] = ir_at_least_zero(&outside, indices[d]->args[0]);
            mirrored[d] = carry_value(c, indices[d]);
        }
        table = ir_alloc(&outside, type, NULL, sizes, rank);
    } else {
        Ir *loop = loop_around(c, value);
        const RaggedLoop *ragged = ragged_loop(c, loop);
        IrBuilder b = ir_before(module, c->root);
        table = ir_emit(&b, OP_GROWING, type, NULL, 0);
        b = ir_after(module, ragged->end);
        ir_grow(&b, table, ir_stored_value(ragged->end));
        b = ir_before(module, value);
        indices[0] = ir_add(&b, ragged->base, loop);
        Ir *base = carry_count(c, ragged->base);
        b = in_mirror_of(c, value);
        mirrored[0] = ir_add(&b, base, carry_value(c, loop));
    }
    table->name = "table";
    if (value->op == OP_TO_REAL) ir_mark(table, MARK_WHOLE);
    IrBuilder b = ir_after(module, value);
    ir_store(&b, table, indices, ir_convert(&b, value, type));
    b = in_mirror_of(c, value);
    return ir_convert(&b, ir_load(&b, table, mirrored), value->type);
}

static Ir *recompute(Carrier *c, const Ir *value) {
    Ir **args = ARENA_ARRAY(c->module->arena, Ir *, value->n_args);
    for (int i = 0; i < value->n_args; i++) args[i] = carry_value(c, value->args[i]);
    IrBuilder b = in_mirror_of(c, value);
    return ir_emit_like(&b, value, args, value->n_args);
}

Ir *carry_value(Carrier *c, Ir *value) {
    if (!c->root->body || !ir_is_within(value, c->root)) return value;
    Ir *carried = ir_map_get(&c->carried, value->id);
    if (carried) return carried;
    carried = c->recomputes(c, value) ? recompute(c, value) : tabulate(c, value);
    ir_map_set(c->module->arena, &c->carried, value->id, carried);
    return carried;
}

void carry_statement(Carrier *c, Ir *statement) {
    IR_WALK (it, statement)
        for (int i = 0; i < it->n_args; i++)
            if (!ir_is_within(it->args[i], statement)) it->args[i] = carry_value(c, it->args[i]);
    IrBuilder end = ir_at_end(c->module, c->current);
    ir_move(&end, statement);
}

Ir *carry_trip_count(Carrier *c, Ir *loop) {
    if (loop->op == OP_FOR) return carry_value(c, loop->args[0]);
    const RaggedLoop *ragged = ragged_loop(c, loop);
    IrBuilder b = ir_after(c->module, loop);
    return carry_count(c, ir_sub(&b, ir_load(&b, ragged->counter, NULL), ragged->base));
}
