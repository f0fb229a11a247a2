/* Finds the reals that have derivatives. */
#include "ir/autodiff/partials.h"

#include "ir/access.h"
#include "ir/dependence.h"

static bool is_active(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    if (it->op == OP_RESULT || (it->op == OP_ARGUMENT && it->integer == ARGUMENT_IN)) return true;
    if (ir_has_mark(it, MARK_DUALS)) return true;
    return arrival.by_operand && it->op != OP_RUNTIME && (it->type == IR_REAL || ir_writes(it));
}

/* A call only reads its packed arguments. */
static bool is_written(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    (void)dependence;
    if (it->op == OP_CALL) return buffer == it->args[1];
    if (it->op == OP_KERNEL) return ir_writes_to(it, buffer);
    return ir_writes(it) && buffer == it->args[0];
}

IrMap ad_find_active(IrModule *module, IrBlock *function) {
    IrDependence activity = {.depends = is_active, .spreads_to = is_written};
    ir_follow_dependence(module->arena, &activity, function);
    return activity.values;
}
