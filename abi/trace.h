/* abi/trace.h: how a model shows the sampler the mathematics of its density.
 *
 * The entry `trace` runs the density once more, but has the runtime do, and record, each operation on a real
 * that depends on the parameters. Such a real is a handle: a NaN that holds the number of its record, and so
 * passes through arrays and branches like any other. The entry makes no checks, so it may run only at a point
 * where the density has succeeded. It records nothing if the model calls a solver, or a kernel `f` for which
 * the library has no `f__traced`. */
#ifndef BMOD_ABI_TRACE_H
#define BMOD_ABI_TRACE_H

#include "abi/model.h"

typedef enum {
    BMOD_TRACE_TARGET, /* adds its operand to the log density */
    BMOD_TRACE_ADD,
    BMOD_TRACE_SUBTRACT,
    BMOD_TRACE_MULTIPLY,
    BMOD_TRACE_DIVIDE,
    /* From here on, the model works out the value. */
    BMOD_TRACE_POWER,
    BMOD_TRACE_OTHER,    /* any function that has no number of its own */
    BMOD_TRACE_FUNCTIONS /* plus a BmodFunction */
} BmodTraceOp;

/* The functions of one real that the sampler can work out for itself. */
typedef enum {
#define FUNCTION(id, spelling) BMOD_##id,
#include "abi/functions.def"
#undef FUNCTION
    BMOD_FUNCTION_COUNT
} BmodFunction;

/* Returns a handle, or a plain number if the result is one. An operation with one operand ignores `y`. */
double bmod_rt_trace(BmodContext *context, int64_t op, double x, double y, double value);

/* The number that a handle stands for. Any other real stands for itself. */
double bmod_rt_traced_value(BmodContext *context, double x);

#endif
