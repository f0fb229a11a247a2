/* Finds the reals that depend on a function's first argument. */
#include "ir/autodiff/adjoints.h"

#include "ir/access.h"
#include "ir/dependence.h"

static bool is_active(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    if (it->op == OP_RESULT || (it->op == OP_ARGUMENT && it->integer == ARGUMENT_IN)) return true;
    return arrival.by_operand && it->op != OP_RUNTIME && (it->type == IR_REAL || ir_writes(it));
}

/* A call only reads its packed arguments. */
static bool is_written(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    (void)dependence;
    if (it->op == OP_CALL) return buffer == it->args[1];
    return ir_writes(it) && buffer == it->args[0];
}

void ad_find_active(Reverser *r, IrBlock *function) {
    IrDependence activity = {is_active, is_written, .values = r->active};
    ir_follow_dependence(r->module->arena, &activity, function);
    r->active = activity.values;
}
