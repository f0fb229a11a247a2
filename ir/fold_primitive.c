/* Identities of the library's functions. Those of a logarithm may avoid an overflow or an underflow that the
 * program as written would have. */
#include "ir/build.h"

#include <float.h>
#include <math.h>

enum { MAX_FACTOR_DEPTH = 4 };

/* exp(x) is positive above the first, and finite up to the second. */
static const double LOG_UNDERFLOW = -745.1332191019412, LOG_OVERFLOW = 709.782712893384;

static Ir *fold_power(IrBuilder *b, Ir *x, double power) {
    Ir *one = ir_real(b->module, 1);
    if (power == 0) return one;
    if (power == 1) return x;
    if (power == 0.5) return ir_unary(b, OP_SQRT, x);
    if (power == 2 || power == 3) return ir_mul(b, fold_power(b, x, power - 1), x);
    if (power == -0.5 || power == -1 || power == -2)
        return ir_binary(b, OP_DIV, one, fold_power(b, x, -power));
    return NULL;
}

static bool is_positive_constant(const Ir *x) { return x->op == OP_CONST && x->real > 0; }

/* Positive by construction, with a logarithm that costs nothing. */
static bool is_exponential(const Ir *x, int depth) {
    if (ir_is_primitive(x, "exp")) return true;
    if (depth == 0 || (x->op != OP_MUL && x->op != OP_DIV)) return false;
    return (is_positive_constant(x->args[0]) || is_exponential(x->args[0], depth - 1)) &&
           is_exponential(x->args[1], depth - 1);
}

static Ir *fold_log(IrBuilder *b, const Ir *call, Ir *x);

static Ir *log_of(IrBuilder *b, const Ir *call, Ir *x) {
    Ir *folded = fold_log(b, call, x);
    return folded ? folded : ir_emit_like(b, call, &x, 1);
}

static bool has_exponential_factor(const Ir *x) {
    return (x->op == OP_MUL || x->op == OP_DIV) &&
           (is_exponential(x->args[0], MAX_FACTOR_DEPTH) || is_exponential(x->args[1], MAX_FACTOR_DEPTH));
}

static Ir *fold_log(IrBuilder *b, const Ir *call, Ir *x) {
    if (x->op == OP_CONST) return ir_real(b->module, log(x->real));
    if (ir_is_primitive(x, "exp")) return x->args[0];
    if (has_exponential_factor(x)) {
        Ir *first = log_of(b, call, x->args[0]);
        return ir_binary(b, x->op == OP_MUL ? OP_ADD : OP_SUB, first, log_of(b, call, x->args[1]));
    }
    /* As the library keeps a logarithm from 0. */
    if (x->op == OP_SELECT && ir_is_real(x->args[1], 1) &&
        (ir_is_primitive(x->args[2], "exp") || has_exponential_factor(x->args[2])))
        return ir_select(b, x->args[0], ir_real(b->module, 0), log_of(b, call, x->args[2]));
    return NULL;
}

Ir *ir_fold_primitive(IrBuilder *b, const Ir *call) {
    if (ir_is_primitive(call, "log")) return fold_log(b, call, call->args[0]);
    const Ir *last = call->args[call->n_args - 1];
    return ir_is_primitive(call, "power") && last->op == OP_CONST ? fold_power(b, call->args[0], last->real)
                                                                  : NULL;
}

/* An exponential that is only checked, as a scale whose logarithm the density takes, is then not needed. */
Ir *ir_fold_exponential_bound(IrBuilder *b, IrOp op, const Ir *x, const Ir *y) {
    if (op == OP_LT && ir_is_real(x, 0) && ir_is_primitive(y, "exp"))
        return ir_binary(b, OP_LT, ir_real(b->module, LOG_UNDERFLOW), y->args[0]);
    if (op == OP_LE && ir_is_primitive(x, "exp") && ir_is_real(y, DBL_MAX))
        return ir_binary(b, OP_LE, x->args[0], ir_real(b->module, LOG_OVERFLOW));
    return NULL;
}
