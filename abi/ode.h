/* abi/ode.h: an ODE's function, as it is compiled for the solver.
 *
 * A dual is a real followed by its derivatives in several directions, which so share one vector register.
 * The function is compiled for one call's sizes and choice of varying arguments, as two auxiliary functions.
 * Both are given the arguments of a model's auxiliary function (abi/kernel.h) as `out2`.
 *
 * The first finds one slope. in: the state, as duals; out: its slope, as duals. The packed arguments are
 * followed, from the next multiple of BMOD_DUAL_WIDTH, by a dual for each element of those that vary. The
 * packed state is not read.
 *
 * The second, which is empty unless the function reads the time, finds slopes at the packed state.
 * in: a count, and as many times; out: for each element of the slope, its value at each time. It fails with
 * no message. */
#ifndef BMOD_ABI_ODE_H
#define BMOD_ABI_ODE_H

enum { BMOD_DUAL_WIDTH = 8 };

/* What the compiler made of the function. */
typedef enum {
    BMOD_ODE_PLAIN,  /* an ordinary auxiliary function and its adjoint */
    BMOD_ODE_DUAL,   /* the two above */
    BMOD_ODE_LINEAR, /* the same, and the slope is A y + b, where neither A nor b depends on y or the time */
} BmodOdeForm;

#endif
