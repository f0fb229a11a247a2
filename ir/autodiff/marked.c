/* Derivatives that a derived program asks for in its own text. `varied(x)` is x with a tangent of 1, and
 * `slope_of(y)` is the tangent of y. Both are gone afterwards, so every later pass sees plain arithmetic. */
#include "ir/access.h"
#include "ir/autodiff/autodiff.h"
#include "ir/build.h"
#include "ir/dependence.h"

#include <math.h>
#include <string.h>

static bool calls(const Ir *it, const char *name) { return it->op == OP_EXTERN && !strcmp(it->text, name); }
static bool is_seed(const Ir *it) { return calls(it, "bmod_rt_varied"); }
static bool is_slope(const Ir *it) { return calls(it, "bmod_rt_slope_of"); }

static bool is_active(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    return is_seed(it) || (arrival.by_operand && !is_slope(it) && (it->type == IR_REAL || ir_writes(it)));
}

static bool is_written(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    (void)dependence;
    return ir_writes(it) && buffer == it->args[0];
}

/* Solvers, dense kernels and generators have no tangents, and nothing follows a real through its bits. */
static bool hides_derivative(const IrMap *active, const Ir *it) {
    return (it->op == OP_CALL || it->op == OP_KERNEL || it->op == OP_RUNTIME || it->op == OP_TO_BITS) &&
           ir_set_has_operand(active, it);
}

void ad_marked_slopes(IrModule *module) {
    IrBlock *entry = ir_entry(module, ENTRY_GENERATE);
    IrList marks = {0};
    IR_WALK_BLOCK (it, entry)
        if (is_seed(it) || is_slope(it)) LIST_PUSH(module->arena, marks, it);
    if (!marks.count) return;
    ir_apply_replacements(entry);
    IrDependence activity = {.depends = is_active, .spreads_to = is_written};
    ir_follow_dependence(module->arena, &activity, entry);
    IrMap tangents = {0};
    bool is_known = true;
    IR_WALK_BLOCK (it, entry) {
        is_known &= !hides_derivative(&activity.values, it);
        if (is_seed(it)) ir_map_set(module->arena, &tangents, it->id, ir_real(module, 1));
    }
    is_known = is_known && !ad_tangent_of_seeds(module, entry, activity.values, &tangents);
    for (int i = 0; i < marks.count; i++) {
        Ir *mark = marks.items[i], *tangent = ir_map_get(&tangents, mark->args[0]->id);
        if (is_seed(mark))
            ir_replace(mark, mark->args[0]);
        else
            ir_replace(mark, !is_known ? ir_real(module, NAN) : tangent ? tangent : ir_real(module, 0));
    }
    ir_apply_replacements(entry);
}
