/* The adjoint of x[i + 1] - x[i] adds to two neighbours. In lanes the two vectors overlap, and a load cannot
 * take part of a store that is under way, so each would wait for the other to reach the cache. This keeps one
 * of the additions in the loop, and gives each other one a table and a loop of its own. */
#include "ir/opt/passes.h"

enum { LEAST_TRIPS = 32 };

static bool steps_along(const Ir *accum, const Ir *loop, IrShift *shift) {
    if (accum->op != OP_ACCUM || accum->block != loop->body || accum->n_args < 3) return false;
    for (int i = 0; i < accum->n_args - 2; i++)
        if (ir_is_within(accum->args[i], loop)) return false;
    return ir_is_shifted_iteration(accum->args[accum->n_args - 2], loop, shift);
}

static bool overlaps_earlier(const IrModule *module, const Ir *accum, const Ir *loop) {
    IrShift shift, other;
    if (!steps_along(accum, loop, &shift)) return false;
    for (const Ir *it = accum->prev; it; it = it->prev) {
        if (!steps_along(it, loop, &other) || it->args[0] != accum->args[0] || other.base != shift.base)
            continue;
        const int64_t gap = shift.constant - other.constant;
        if (gap % module->lanes != 0) return true;
    }
    return false;
}

static void postpone(IrModule *module, Ir *accum, Ir *loop) {
    IrBuilder b = ir_before(module, loop);
    Ir *count = ir_at_least_zero(&b, loop->args[0]),
       *terms = ir_alloc(&b, accum->args[0]->type, NULL, &count, 1);
    terms->name = "postponed";
    b = ir_before(module, accum);
    ir_store(&b, terms, &loop, ir_stored_value(accum));
    b = ir_after(module, loop);
    IrMap copies = {0};
    Ir *later = ir_open_for(&b, loop->args[0]), **index = &accum->args[accum->n_args - 2];
    ir_map_set(module->arena, &copies, loop->id, later);
    *index = ir_recompute(&b, *index, loop, &copies);
    accum->args[accum->n_args - 1] = ir_load(&b, terms, &later);
    ir_move(&b, accum);
}

static void separate(IrModule *module, Ir *loop) {
    const Ir *count = loop->args[0];
    if (!module->is_fine_grained && count->op == OP_CONST && count->integer < LEAST_TRIPS) return;
    IrAccesses accesses = {0};
    IR_EACH (it, loop->body) {
        if (!overlaps_earlier(module, it, loop)) continue;
        if (accesses.list.count == 0) accesses = ir_accesses(module->arena, loop);
        if (ir_is_parallel(&accesses)) postpone(module, it, loop);
    }
}

void opt_separate_shifts(IrModule *module, IrBlock *function) {
    if (!function) return;
    IR_EACH (it, function) {
        opt_separate_shifts(module, it->body);
        opt_separate_shifts(module, it->otherwise);
        if (it->op == OP_FOR) separate(module, it);
    }
}
