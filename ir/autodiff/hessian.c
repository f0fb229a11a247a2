/* The Hessian times a vector is the tangent of the gradient, so its entry is a copy of the differentiated
 * density in forward mode. */
#include "abi/model.h"
#include "ir/access.h"
#include "ir/autodiff/autodiff.h"
#include "ir/autodiff/partials.h"

static bool is_in_argument(const Ir *access, int argument) {
    return ir_is_access(access) && access->args[0]->op == OP_VIEW &&
           access->args[0]->args[0]->integer == argument;
}

/* Solvers and dense kernels have adjoints but no tangents, and nothing follows a real through its bits. */
static bool hides_derivative(const IrMap *active, const Ir *it) {
    if (it->op == OP_LOAD && is_in_argument(it, ARGUMENT_OUT)) return true;
    if (!ir_set_has_operand(active, it)) return false;
    return it->op == OP_CALL || it->op == OP_TO_BITS || (it->op == OP_RUNTIME && it->type != IR_VOID) ||
           (it->op == OP_KERNEL && !ad_is_linear_kernel(it));
}

static bool differentiate_copy(IrModule *module, IrBlock *entry) {
    IrBuilder b = ir_at_end(module, entry);
    IrMap copies = {0};
    IR_EACH (it, ir_entry(module, ENTRY_LOG_DENSITY)) ir_clone(&b, it, &copies);
    const IrMap active = ad_find_active(module, entry);
    IrList of_gradient = {0};
    IR_WALK_BLOCK (it, entry) {
        if (hides_derivative(&active, it)) return false;
        if (it->op == OP_ACCUM && is_in_argument(it, ARGUMENT_OUT)) LIST_PUSH(module->arena, of_gradient, it);
    }
    /* Neither the density nor the gradient is wanted, but the stores that clear the gradient stay. */
    IR_EACH (it, entry)
        if (it->op == OP_STORE && is_in_argument(it, ARGUMENT_OUT2)) ir_remove(it);
    if (ad_tangent_of_gradient(module, entry)) return false;
    for (int i = 0; i < of_gradient.count; i++) ir_remove(of_gradient.items[i]);
    return true;
}

void ad_hessian(IrModule *module) {
    IrBlock *entry = ir_entry(module, ENTRY_HESSIAN_TIMES);
    if (module->wants_hessian && differentiate_copy(module, entry)) return;
    IR_EACH (it, entry) ir_remove(it);
    IrBuilder b = ir_at_end(module, entry);
    ad_refuse_unless(&b, ir_bool(module, false));
}
