/* ir/autodiff/autodiff.h: reverse-mode differentiation, from IR to IR.
 *
 * The density comes to write its gradient and its value; an auxiliary function comes to add the adjoint of
 * its arguments, given that of its results. Returns NULL, or the name of a function that has no partials. */
#ifndef BMOD_IR_AUTODIFF_AUTODIFF_H
#define BMOD_IR_AUTODIFF_AUTODIFF_H

#include "ir/ir.h"

const char *ad_reverse(IrModule *module, IrBlock *function);

#endif
