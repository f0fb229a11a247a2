/* The table of partial derivatives. Those of the library's primitives are in the library. */
#include "ir/autodiff/partials.h"

static Ir *at_hand(Carrier *carrier, Ir *value) { return carrier ? carry_value(carrier, value) : value; }

static Ir *primitive_partial(IrBuilder *b, Carrier *carrier, Ir *call, int operand) {
    IrModule *module = b->module;
    Ir **args = ARENA_ARRAY(module->arena, Ir *, call->n_args + 1);
    for (int i = 0; i <= call->n_args; i++)
        args[i] = at_hand(carrier, i < call->n_args ? call->args[i] : call);
    const char *name = arena_printf(module->arena, "%s__d%d", call->text, operand + 1);
    return module->library.expand(module->library.self, b, name, args, call->n_args + 1);
}

Ir *ad_partial(IrBuilder *b, Carrier *carrier, Ir *operation, int operand) {
    Ir *one = ir_real(b->module, 1), *zero = ir_real(b->module, 0), *const *args = operation->args;
    switch (operation->op) {
    case OP_ADD: return one;
    case OP_SUB: return ir_real(b->module, operand ? -1 : 1);
    case OP_NEG: return ir_real(b->module, -1);
    case OP_MUL: return at_hand(carrier, args[1 - operand]);
    case OP_DIV: {
        Ir *reciprocal = args[0] == one ? at_hand(carrier, operation)
                                        : ir_binary(b, OP_DIV, one, at_hand(carrier, args[1]));
        return operand ? ir_unary(b, OP_NEG, ir_mul(b, at_hand(carrier, operation), reciprocal)) : reciprocal;
    }
    case OP_SQRT: {
        /* 0 at 0, as in Stan: there the argument has usually underflowed, or is a sum of squares. */
        Ir *root = at_hand(carrier, operation);
        return ir_select(b, ir_binary(b, OP_EQ, root, zero), zero,
                         ir_binary(b, OP_DIV, ir_real(b->module, 0.5), root));
    }
    case OP_ABS: {
        Ir *x = at_hand(carrier, args[0]);
        Ir *unless_positive = ir_select(b, ir_binary(b, OP_LT, x, zero), ir_real(b->module, -1), zero);
        return ir_select(b, ir_binary(b, OP_LT, zero, x), one, unless_positive);
    }
    case OP_PRIMITIVE: return primitive_partial(b, carrier, operation, operand);
    default: return NULL;
    }
}
