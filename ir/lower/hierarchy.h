/* ir/lower/hierarchy.h: what hierarchy.c and noncentred.c share. */
#ifndef BMOD_IR_LOWER_HIERARCHY_H
#define BMOD_IR_LOWER_HIERARCHY_H

#include "abi/prior.h"
#include "ir/lower/lowerer.h"
#include "ir/slice.h"

typedef struct {
    Ir *value;
    IrOp op; /* OP_MUL or OP_DIV */
} ScaleFactor;

/* A place in the density where an element of a parameter gets a location and a scale. */
struct PriorTerm {
    int parameter;
    BmodFamily family;
    const IrBlock *block;
    Ir *load;                  /* of the element; NULL if the term is for all that there are */
    Ir *rows[BMOD_PRIOR_ROWS]; /* the last may be NULL */
    LIST(ScaleFactor) factors; /* by which that scale is still to be multiplied or divided */
};

/* Whether the density uses a parameter's view in one product, which gives its scale, and otherwise only by
 * the loads in `variates`. If so, fills in the term but for its parameter. */
bool find_scaled_use(const IrSlicer *slicer, const Ir *view, const IrMap *variates, PriorTerm *term);

#endif
