/* ir/lower/lower.h: a typed model to IR, one function per entry of abi/model.h. Calls are inlined
 * unless they recurse, and expressions on containers become loops over scalars. It cannot fail. */
#ifndef BMOD_IR_LOWER_LOWER_H
#define BMOD_IR_LOWER_LOWER_H

#include "ir/ir.h"
#include "runtime/data/data.h"
#include "sema/sema.h"

/* The module's library keeps using `model`. The data may be `known`; their single ints become constants. */
IrModule *lower_model(Arena *arena, TypedModel *model, const BmodData *known, bool omits_jacobian);

#endif
