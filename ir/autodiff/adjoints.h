/* ir/autodiff/adjoints.h: the adjoints of values, and the rules that pass them to operands. */
#ifndef BMOD_IR_AUTODIFF_ADJOINTS_H
#define BMOD_IR_AUTODIFF_ADJOINTS_H

#include "ir/autodiff/partials.h"

/* Why an adjoint may be an exact zero that stands for "not used". Times an infinite or undefined partial,
 * such a zero must stay zero. */
typedef enum {
    ALWAYS_USED,
    MAYBE_UNREAD,  /* an element of a buffer; guarded where a partial has a pole */
    MAYBE_UNTAKEN, /* behind a branch, whose purpose may be to avoid a NaN; guarded in every product */
} Usage;

typedef struct {
    Ir *value; /* NULL stands for zero */
    Usage usage;
} Adjoint;

typedef struct {
    IrModule *module;
    IrMap uses;
    IrMap active;    /* values and buffers that depend on the parameters */
    IrMap sums;      /* by value: the Adjoint gathered so far in its own reverse block */
    IrMap shadows;   /* by value: the cell that gathers from inner regions. By buffer: its adjoint buffer */
    IrBuilder b;     /* at the end of the reverse block being made */
    Carrier carrier; /* for the statement being reversed */
    const char *undifferentiable;
} Reverser;

static inline bool ad_is_active(const Reverser *r, const Ir *value) { return ir_set_has(&r->active, value); }

/* A value of the forward sweep, in the reverse block being made. */
static inline Ir *ad_carried(Reverser *r, Ir *value) { return carry_value(&r->carrier, value); }

const char *ad_adjoint_name(const Reverser *r, const Ir *primal);
void ad_contribute(Reverser *r, Ir *value, Adjoint contribution);
/* Valid once all of the value's users are reversed. */
Adjoint ad_total(Reverser *r, const Ir *value);
void ad_propagate(Reverser *r, Ir *operation, Adjoint adjoint);

/* kernels.c */
void ad_reverse_kernel(Reverser *r, Ir *kernel);

#endif
