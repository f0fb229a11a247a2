/* ir/autodiff/autodiff.h: differentiation, from IR to IR. Each returns NULL, or the name of a function that
 * has no partials. */
#ifndef BMOD_IR_AUTODIFF_AUTODIFF_H
#define BMOD_IR_AUTODIFF_AUTODIFF_H

#include "ir/ir.h"

/* Reverse mode. The density comes to write its gradient and its value; an auxiliary function comes to add the
 * adjoint of its arguments, given that of its results. */
const char *ad_reverse(IrModule *module, IrBlock *function);

/* Forward mode. A function that reads and stores the values of duals (abi/ode.h) comes to compute their
 * derivatives too. It must call no kernel. */
const char *ad_tangent_of_duals(IrModule *module, IrBlock *function);

/* Forward mode in one direction, which is read from the argument `out2`. The tangent of `out` is written over
 * it. */
const char *ad_tangent_of_gradient(IrModule *module, IrBlock *function);

/* Forward mode in one direction. `tangents` has those of some active values at first, and of all afterwards.
 */
const char *ad_tangent_of_seeds(IrModule *module, IrBlock *function, IrMap active, IrMap *tangents);

/* Gives `slope_of` in `generate` its values: see stdlib/questions.bmod. They are NaN if there is no rule. */
void ad_marked_slopes(IrModule *module);

/* Fills the entry `hessian_times`, once the density has been differentiated. */
void ad_hessian(IrModule *module);

/* Whether it is linear in its one varying operand, so that it is its own tangent. */
bool ad_is_linear_kernel(const Ir *kernel);

/* Rejects with no message. */
void ad_refuse_unless(IrBuilder *b, Ir *condition);

#endif
