/* Local identities. On reals they hold for infinities and NaNs too; only the sign of a zero may change. */
#include "ir/build.h"

#include <math.h>
#include <string.h>

static bool is_constant(const Ir *value) { return value->op == OP_CONST; }

static Ir *evaluate_reals(IrModule *module, IrOp op, const Ir *first, double y) {
    double x = first->real;
    switch (op) {
    case OP_ADD: return ir_real(module, x + y);
    case OP_SUB: return ir_real(module, x - y);
    case OP_MUL: return ir_real(module, x * y);
    case OP_DIV: return ir_real(module, x / y);
    case OP_NEG: return ir_real(module, -x);
    case OP_ABS: return ir_real(module, fabs(x));
    case OP_SQRT: return ir_real(module, sqrt(x));
    case OP_LT: return ir_bool(module, x < y);
    case OP_LE: return ir_bool(module, x <= y);
    case OP_EQ: return ir_bool(module, x == y);
    case OP_NE: return ir_bool(module, x != y);
    case OP_TO_INT: return fabs(x) < 0x1p62 ? ir_int(module, (int64_t)x) : NULL;
    case OP_TO_BITS: return ir_int(module, first->integer);
    default: return NULL;
    }
}

static Ir *evaluate_ints(IrModule *module, IrOp op, int64_t x, int64_t y) {
    double real = 0;
    switch (op) {
    case OP_MUL: return ir_int(module, (int64_t)((uint64_t)x * (uint64_t)y));
    case OP_QUOT: return y && x != INT64_MIN ? ir_int(module, x / y) : NULL;
    case OP_REM: return y && x != INT64_MIN ? ir_int(module, x % y) : NULL;
    case OP_SHL: return ir_int(module, (int64_t)((uint64_t)x << (y & 63)));
    case OP_SHR: return ir_int(module, (int64_t)((uint64_t)x >> (y & 63)));
    case OP_LT: return ir_bool(module, x < y);
    case OP_LE: return ir_bool(module, x <= y);
    case OP_EQ: return ir_bool(module, x == y);
    case OP_NE: return ir_bool(module, x != y);
    case OP_NOT: return ir_bool(module, !x);
    case OP_TO_REAL: return ir_real(module, (double)x);
    case OP_FROM_BITS: memcpy(&real, &x, sizeof real); return ir_real(module, real);
    default: return NULL;
    }
}

static Ir *negate(IrBuilder *b, Ir *x) { return ir_unary(b, OP_NEG, x); }

static bool is_power_of_two(const Ir *value) {
    int exponent = 0;
    return is_constant(value) && fabs(frexp(value->real, &exponent)) == 0.5 && exponent > -60 &&
           exponent < 60;
}

/* Constants go first and negations outermost, where they meet others. */
static Ir *fold_real_product(IrBuilder *b, Ir *x, Ir *y) {
    if (is_constant(y)) return ir_mul(b, y, x);
    if (ir_is_real(x, 1)) return y;
    if (ir_is_real(x, -1)) return negate(b, y);
    if (is_constant(x) && y->op == OP_NEG) return ir_mul(b, negate(b, x), y->args[0]);
    if (x->op == OP_NEG) return negate(b, ir_mul(b, x->args[0], y));
    if (y->op == OP_NEG) return negate(b, ir_mul(b, x, y->args[0]));
    if (is_constant(x) && y->op == OP_MUL && is_constant(y->args[0]) &&
        (is_power_of_two(x) || is_power_of_two(y->args[0])))
        return ir_mul(b, ir_mul(b, x, y->args[0]), y->args[1]);
    return NULL;
}

static Ir *fold_real_arithmetic(IrBuilder *b, IrOp op, Ir *x, Ir *y) {
    switch (op) {
    case OP_ADD:
        if (ir_is_real(x, 0)) return y;
        if (ir_is_real(y, 0)) return x;
        if (x == y) return ir_mul(b, ir_real(b->module, 2), x);
        if (y->op == OP_NEG) return ir_sub(b, x, y->args[0]);
        return x->op == OP_NEG ? ir_sub(b, y, x->args[0]) : NULL;
    case OP_SUB:
        if (ir_is_real(y, 0)) return x;
        return y->op == OP_NEG ? ir_add(b, x, y->args[0]) : NULL;
    case OP_MUL: return fold_real_product(b, x, y);
    case OP_DIV: return is_power_of_two(y) ? ir_mul(b, ir_real(b->module, 1 / y->real), x) : NULL;
    case OP_NEG: return x->op == OP_NEG ? x->args[0] : NULL;
    case OP_ABS: return x->op == OP_NEG || x->op == OP_ABS ? ir_unary(b, OP_ABS, x->args[0]) : NULL;
    default: return NULL;
    }
}

static Ir *fold_int_arithmetic(IrBuilder *b, IrOp op, Ir *x, Ir *y) {
    if (op == OP_MUL && is_constant(y)) return ir_mul(b, y, x);
    if (op == OP_MUL && ir_is_int(x, 0)) return x;
    if (op == OP_MUL && ir_is_int(x, 1)) return y;
    return op == OP_QUOT && ir_is_int(y, 1) ? x : NULL;
}

static bool is_choice_of_constants(const Ir *value) {
    return value->op == OP_SELECT && is_constant(value->args[1]) && is_constant(value->args[2]);
}

static Ir *fold_comparison(IrBuilder *b, IrOp op, Ir *x, Ir *y) {
    if (is_choice_of_constants(x) && is_constant(y))
        return ir_select(b, x->args[0], ir_binary(b, op, x->args[1], y), ir_binary(b, op, x->args[2], y));
    if (x->type != IR_INT) return ir_fold_exponential_bound(b, op, x, y);
    if (op == OP_EQ || op == OP_NE) return x == y ? ir_bool(b->module, op == OP_EQ) : NULL;
    if (ir_proves_at_most(x, y, op == OP_LT ? -1 : 0)) return ir_bool(b->module, true);
    return ir_proves_at_most(y, x, op == OP_LT ? 0 : -1) ? ir_bool(b->module, false) : NULL;
}

static Ir *fold_logic(IrOp op, Ir *x, Ir *y) {
    if (op == OP_NOT) return x->op == OP_NOT ? x->args[0] : NULL;
    bool neutral = op == OP_AND;
    if (ir_is_bool(x, neutral) || ir_is_bool(y, !neutral) || x == y) return y;
    return ir_is_bool(y, neutral) || ir_is_bool(x, !neutral) ? x : NULL;
}

/* The bool that an int stands for, if it is 1 or 0 by construction; or NULL. */
static Ir *truth_of(IrModule *module, Ir *value) {
    if (ir_is_int(value, 0) || ir_is_int(value, 1)) return ir_bool(module, value->integer);
    return value->op == OP_SELECT && ir_is_int(value->args[1], 1) && ir_is_int(value->args[2], 0)
               ? value->args[0]
               : NULL;
}

static Ir *fold_select(IrBuilder *b, Ir *condition, Ir *x, Ir *y) {
    if (is_constant(condition)) return condition->integer ? x : y;
    if (x == y) return x;
    if (condition->op == OP_NOT) return ir_select(b, condition->args[0], y, x);
    if (x->op == OP_SELECT && x->args[0] == condition) return ir_select(b, condition, x->args[1], y);
    if (y->op == OP_SELECT && y->args[0] == condition) return ir_select(b, condition, x, y->args[2]);
    Ir *if_true = truth_of(b->module, x), *if_false = truth_of(b->module, y);
    if (if_true && if_false && !(is_constant(x) && is_constant(y)))
        return ir_convert(b, ir_select(b, condition, if_true, if_false), IR_INT);
    if (x->type != IR_BOOL) return NULL;
    if (ir_is_bool(x, true)) return ir_binary(b, OP_OR, condition, y);
    if (ir_is_bool(y, false)) return ir_binary(b, OP_AND, condition, x);
    Ir *unless = ir_unary(b, OP_NOT, condition);
    return ir_binary(b, OP_OR, ir_binary(b, OP_AND, condition, x), ir_binary(b, OP_AND, unless, y));
}

static Ir *fold_scalar(IrBuilder *b, const Ir *instruction, Ir *x, Ir *y) {
    IrOp op = instruction->op;
    if (instruction->type == IR_INT && (op == OP_ADD || op == OP_SUB || op == OP_NEG))
        return ir_fold_int_sum(b, instruction);
    if (is_constant(x) && is_constant(y))
        return x->type == IR_REAL ? evaluate_reals(b->module, op, x, y->real)
                                  : evaluate_ints(b->module, op, x->integer, y->integer);
    if (op == OP_LT || op == OP_LE || op == OP_EQ || op == OP_NE) return fold_comparison(b, op, x, y);
    return x->type == IR_REAL ? fold_real_arithmetic(b, op, x, y) : fold_int_arithmetic(b, op, x, y);
}

Ir *ir_fold(IrBuilder *b, const Ir *instruction) {
    IrOp op = instruction->op;
    if (instruction->n_args == 0 || op == OP_EXTERN) return NULL;
    if (op == OP_PRIMITIVE) return ir_fold_primitive(b, instruction);
    Ir *x = instruction->args[0], *y = instruction->n_args > 1 ? instruction->args[1] : x;
    if (op == OP_IS_CONSTANT) return ir_int(b->module, is_constant(x));
    if (op == OP_SELECT) return fold_select(b, x, y, instruction->args[2]);
    if (op == OP_AND || op == OP_OR || (op == OP_NOT && !is_constant(x))) return fold_logic(op, x, y);
    if ((op == OP_EXTRACT || op == OP_ANY) && x->op == OP_SPLAT) return x->args[0];
    return instruction->is_vector || x->is_vector ? NULL : fold_scalar(b, instruction, x, y);
}
