/* ir/autodiff/partials.h: what the forward and the reverse mode share: which values have derivatives, and the
 * partial derivatives of each operation. */
#ifndef BMOD_IR_AUTODIFF_PARTIALS_H
#define BMOD_IR_AUTODIFF_PARTIALS_H

#include "ir/carry.h"

/* activity.c: the reals and buffers that depend on the function's first argument, or on its duals. */
IrMap ad_find_active(IrModule *module, IrBlock *function);

/* partials.c: the partial derivative of a pure operation, other than a selection, in one operand. The
 * operation's values are brought by `carrier`, unless that is NULL. Gives NULL if there is no rule. */
Ir *ad_partial(IrBuilder *b, Carrier *carrier, Ir *operation, int operand);

#endif
