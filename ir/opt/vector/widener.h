/* ir/opt/vector/widener.h: what widen.c and widen_access.c share. */
#ifndef BMOD_IR_OPT_VECTOR_WIDENER_H
#define BMOD_IR_OPT_VECTOR_WIDENER_H

#include "ir/opt/vector/plan.h"

/* Sums for one element, or one per iteration of some inner loops, kept per lane until the loop has ended. */
typedef struct {
    Ir *accum;
    Ir *partial;
    int copy;
    Ir *loops[IR_MAX_RANK];
    int n_loops;
} Reduction;

typedef struct {
    const Plan *plan;
    IrModule *module;
    IrMap *transposed;
    Ir *end;   /* of the iterations */
    Ir *setup; /* what the new loops share goes before this */
    LIST(Reduction) reductions;
    int n_data_loads;
    int copy; /* of the body, among those that one iteration interleaves */

    IrBuilder b;
    IrMap scalars; /* a uniform value, a buffer, or the first lane of a consecutive value */
    IrMap vectors;
    IrMap masks; /* by private buffer: the mask under which it was made */
    Ir *mask;    /* NULL when all lanes are active */
} Widener;

static inline bool is_data_load(const Plan *plan, const Ir *it) {
    return it->op == OP_LOAD && ir_is_prepared(plan->module, it->args[0]);
}

static inline Ir *scalar_of(const Widener *w, Ir *value) { return ir_copy_of(&w->scalars, value); }

static inline Ir *vector_of(Widener *w, Ir *value) {
    Ir *vector = ir_map_get(&w->vectors, value->id);
    if (vector) return vector;
    vector = ir_unary(&w->b, OP_SPLAT, scalar_of(w, value));
    return plan_varies(w->plan, value) ? ir_add(&w->b, vector, ir_op(&w->b, OP_IOTA, NULL)) : vector;
}

static inline Ir *zeros(IrBuilder *b, IrType type) { return ir_unary(b, OP_SPLAT, ir_zero(b->module, type)); }

static inline Ir *masked_or_zero(Widener *w, Ir *vector) {
    return w->mask ? ir_select(&w->b, w->mask, vector, zeros(&w->b, vector->type)) : vector;
}

static inline Ir *lane_of(Widener *w, Ir *vector, Ir *lane) {
    return ir_binary(&w->b, OP_EXTRACT, vector, lane);
}

static inline Ir *load_vector(IrBuilder *b, Ir *buffer, Ir *const *indices) {
    Ir *load = ir_load(b, buffer, indices);
    load->is_vector = true;
    return load;
}

/* Returns the vector that a load gives. */
Ir *widen_access(Widener *w, Ir *access);
/* After the last copy of the body: adds each reduction's lanes to its element. */
void widen_finish_reductions(const Widener *w);

#endif
