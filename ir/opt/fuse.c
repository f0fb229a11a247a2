/* Fuses a loop that fills an array into the next loop that uses it, so that the array need not exist. */
#include "ir/opt/passes.h"

enum { SEARCH_LIMIT = 256, MAX_PRODUCER_INSTRUCTIONS = 1000 };

typedef struct {
    IrModule *module;
    IrMap accesses; /* a cache, by statement */
} Fuser;

static const IrAccesses *accesses_of(Fuser *f, Ir *statement) {
    IrAccesses *accesses = ir_map_get(&f->accesses, statement->id);
    if (!accesses) {
        accesses = ARENA_NEW(f->module->arena, IrAccesses);
        *accesses = ir_accesses(f->module->arena, statement);
        ir_map_set(f->module->arena, &f->accesses, statement->id, accesses);
    }
    return accesses;
}

static bool must_keep_order(const IrAccess *x, const IrAccess *y) {
    if (!y || (!ir_access_writes(x) && !ir_access_writes(y))) return false;
    return x->is_read || x->is_stored || y->is_read || y->is_stored;
}

/* Whether iteration i of one loop touches only the part of the buffer that iteration i of the other does. */
static bool are_in_step(const IrAccess *x, const IrAccess *y) {
    for (int d = 0; d < IR_MAX_RANK; d++)
        if (x->own_dimensions & y->own_dimensions & (1U << d) && x->shifts[d].base == y->shifts[d].base &&
            x->shifts[d].constant == y->shifts[d].constant)
            return true;
    return false;
}

typedef enum { INDEPENDENT, IN_STEP, ENTANGLED } Relation;

/* One that must keep its place beside a failure. */
static bool has_visible_effect(const IrAccesses *accesses) {
    for (int i = 0; i < accesses->list.count; i++)
        if (accesses->list.items[i]->is_stored && accesses->list.items[i]->buffer->op == OP_VIEW) return true;
    return accesses->has_runtime_call;
}

static Relation relate(Fuser *f, Ir *loop, Ir *later) {
    if (ir_class(later) == CLASS_PURE || ir_is_buffer(later)) return INDEPENDENT;
    const IrAccesses *first = accesses_of(f, loop), *second = accesses_of(f, later);
    bool is_alike = later->op == OP_FOR && later->args[0] == loop->args[0];
    bool keeps_place =
        (first->has_check && has_visible_effect(second)) || (second->has_check && has_visible_effect(first));
    Relation relation = keeps_place ? ENTANGLED : INDEPENDENT;
    for (int i = 0; i < first->list.count && relation != ENTANGLED; i++) {
        const IrAccess *x = first->list.items[i], *y = ir_map_get(&second->by_buffer, x->buffer->id);
        if (must_keep_order(x, y)) relation = is_alike && are_in_step(x, y) ? IN_STEP : ENTANGLED;
    }
    return relation;
}

/* A loop that only adds to the target needs no reverse sweep, and should stay so: whatever else reads the
 * producer's results must be able to join it too. */
static bool is_worth_fusing(Fuser *f, Ir *producer, Ir *consumer) {
    const IrAccesses *first = accesses_of(f, producer), *second = accesses_of(f, consumer);
    if (ir_is_parallel(first) != ir_is_parallel(second) || second->has_runtime_call) return false;
    if (ir_writes_outside(second)) return true;
    for (int i = 0; i < first->list.count; i++)
        if (ir_access_writes(first->list.items[i]) && first->list.items[i]->buffer->block != producer->block)
            return false;
    for (Ir *later = consumer->next; later; later = later->next) {
        Relation relation = relate(f, producer, later);
        if (relation == ENTANGLED || (relation == IN_STEP && accesses_of(f, later)->has_inner_loop))
            return false;
    }
    return true;
}

static void try_to_fuse(Fuser *f, Ir *producer) {
    if (!ir_writes_outside(accesses_of(f, producer)) || accesses_of(f, producer)->has_runtime_call) return;
    if (ir_number(producer->body) > MAX_PRODUCER_INSTRUCTIONS) return;
    Ir *consumer = producer->next;
    Relation relation = INDEPENDENT;
    for (int n = 0; consumer && n < SEARCH_LIMIT && relation == INDEPENDENT; n++) {
        relation = relate(f, producer, consumer);
        if (relation == INDEPENDENT) consumer = consumer->next;
    }
    if (relation != IN_STEP || !is_worth_fusing(f, producer, consumer)) return;
    IrBuilder start = ir_at_start(f->module, consumer->body);
    ir_move_all(&start, producer->body);
    ir_replace(producer, consumer);
    ir_apply_replacements(consumer->body);
    ir_map_set(f->module->arena, &f->accesses, consumer->id, NULL);
}

static void fuse_in(Fuser *f, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block)
        if (it->op == OP_FOR) try_to_fuse(f, it);
    IR_EACH (it, block) {
        fuse_in(f, it->body);
        fuse_in(f, it->otherwise);
    }
}

void opt_fuse(IrModule *module, IrBlock *function) {
    Fuser f = {.module = module};
    fuse_in(&f, function);
}
