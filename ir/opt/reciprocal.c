/* 1 / exp(x) becomes exp(-x) where nothing else needs the exponential, as for a scale with a log link. */
#include "ir/opt/passes.h"

void opt_reciprocals(IrModule *module, IrBlock *function) {
    IrMap used_twice = ir_values_used_twice(module->arena, function);
    IR_WALK_BLOCK (it, function) {
        Ir *divisor = it->op == OP_DIV && ir_is_real(it->args[0], 1) ? it->args[1] : NULL;
        if (!divisor || !ir_is_primitive(divisor, "exp") || ir_is_prepared(module, divisor) ||
            ir_set_has(&used_twice, divisor))
            continue;
        IrBuilder b = ir_before(module, divisor);
        divisor->args[0] = ir_unary(&b, OP_NEG, divisor->args[0]);
        it->op = OP_MUL;
    }
}
