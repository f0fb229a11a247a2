#include "ir/dependence.h"

#include "ir/access.h"

static void spread_to_buffers(Arena *arena, IrDependence *d, Ir *it) {
    for (int i = 0; i < it->n_args; i++) {
        Ir *buffer = it->args[i];
        if (ir_is_buffer(buffer) && (d->spreads_to ? d->spreads_to(d, it, buffer) : ir_writes_to(it, buffer)))
            ir_set_add(arena, &d->values, buffer);
    }
}

static void sweep(Arena *arena, IrDependence *d, IrBlock *block, bool is_controlled) {
    for (Ir *it = block->first; it; it = it->next) {
        const IrArrival arrival = {ir_set_has_operand(&d->values, it), is_controlled};
        const bool depends = d->depends(d, it, arrival);
        if (depends) ir_set_add(arena, &d->values, it);
        if (is_controlled) ir_set_add(arena, &d->controlled, it);
        if (depends || is_controlled) spread_to_buffers(arena, d, it);

        const bool controls = is_controlled || depends || arrival.by_operand;
        if (it->body) sweep(arena, d, it->body, controls);
        if (it->otherwise) sweep(arena, d, it->otherwise, controls);
    }
}

/* A buffer may be read before the write that makes it dependent, so one sweep is not enough. */
void ir_follow_dependence(Arena *arena, IrDependence *dependence, IrBlock *block) {
    int n_known = 0;
    do {
        n_known = dependence->values.count;
        sweep(arena, dependence, block, false);
    } while (dependence->values.count > n_known);
}
