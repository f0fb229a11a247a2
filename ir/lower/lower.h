/* ir/lower/lower.h: a typed model to IR, one function per entry of abi/model.h. Calls are inlined
 * unless they recurse, and expressions on containers become loops over scalars. It cannot fail. */
#ifndef BMOD_IR_LOWER_LOWER_H
#define BMOD_IR_LOWER_LOWER_H

#include "ir/ir.h"
#include "runtime/data/data.h"
#include "sema/sema.h"

typedef struct {
    const BmodData *known;   /* if not NULL, the single ints of these data become constants */
    const char *assumptions; /* and so do these: see abi/model.h */
    bool omits_jacobian;
    bool compiles_slopes; /* an ODE's function is compiled for its solver where it can be: abi/ode.h */
    bool finds_linear;    /* and the solver is told if it is linear */
    bool finds_markov;    /* Gaussian processes on a line need no dense algebra: markov.c */
} LowerOptions;

/* The module's library keeps using `model`. */
IrModule *lower_model(Arena *arena, TypedModel *model, LowerOptions options);

#endif
