#include "ir/opt/vector/plan.h"

#include "ir/dependence.h"

enum { MAX_REDUCTION_LOOPS = 3 };

/* The lanes keep step in an inner loop, even if their counts differ. */
static bool differs_between_lanes(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    return it->op == OP_RUNTIME || (arrival.by_operand && it->op != OP_FOR);
}

static bool writes_own_buffer(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    const Ir *loop = dependence->context;
    return ir_class(it) == CLASS_WRITE && ir_is_within(buffer, loop);
}

static void find_varying(Plan *plan) {
    IrDependence lanes = {differs_between_lanes, writes_own_buffer, .context = plan->loop};
    ir_set_add(plan->module->arena, &lanes.values, plan->loop);
    ir_follow_dependence(plan->module->arena, &lanes, plan->loop->body);
    plan->varying = lanes.values;
    plan->masked = lanes.controlled;
}

static bool can_run_in_lanes(const Plan *plan, const Ir *it) {
    if (it->is_vector || (ir_class(it) == CLASS_WRITE && ir_stored_value(it)->is_vector)) return false;
    switch (it->op) {
    case OP_ALLOC: return ir_rank(it) == 0 || (!plan_varies(plan, it->args[0]) && ir_rank(it) < IR_MAX_RANK);
    case OP_CHECK:
    case OP_RUNTIME:
    case OP_FOR:
    case OP_IF: return true;
    default:
        return ir_is_access(it) || ir_is_speculatable(it) ||
               (ir_class(it) == CLASS_PURE && !plan_varies(plan, it));
    }
}

/* The lanes can then take turns, and get the numbers that the iterations would. */
static bool calls_only_for_one_draw(Ir *loop) {
    bool has_draw = false;
    IR_WALK_BLOCK (it, loop->body) {
        if (it->op != OP_RUNTIME && it->op != OP_CALL && it->op != OP_KERNEL) continue;
        if (has_draw || !ir_has_mark(it, MARK_DRAW) || ir_enclosing_loop(it->block) != loop) return false;
        has_draw = true;
    }
    return true;
}

bool plan_loop(IrModule *module, Ir *loop, Plan *plan) {
    *plan = (Plan){.module = module, .loop = loop, .accesses = ir_accesses(module->arena, loop)};
    if (plan->accesses.has_runtime_call && calls_only_for_one_draw(loop))
        plan->accesses.has_runtime_call = false;
    if (loop->op != OP_FOR || !ir_is_parallel(&plan->accesses)) return false;
    find_varying(plan);
    IR_WALK_BLOCK (it, loop->body)
        if (!can_run_in_lanes(plan, it)) return false;
    return true;
}

bool plan_is_consecutive(const Plan *plan, const Ir *value) {
    if (value == plan->loop) return true;
    if (value->op == OP_REM)
        return value->args[0] == plan->loop && ir_is_int(value->args[1], plan->module->lanes);
    if (value->type != IR_INT || (value->op != OP_ADD && value->op != OP_SUB)) return false;
    if (!plan_varies(plan, value->args[1])) return plan_is_consecutive(plan, value->args[0]);
    return value->op == OP_ADD && !plan_varies(plan, value->args[0]) &&
           plan_is_consecutive(plan, value->args[1]);
}

LaneLayout plan_layout(const Plan *plan, const Ir *access, int *dimension) {
    const Ir *buffer = access->args[0];
    int rank = ir_index_count(access), n_varying = 0;
    for (int d = 0; d < rank; d++) {
        if (!plan_varies(plan, access->args[d + 1])) continue;
        n_varying++;
        *dimension = d;
    }
    if (plan_varies(plan, buffer)) return n_varying ? LANES_SCATTERED : LANES_CONSECUTIVE;
    if (n_varying == 0) return LANES_UNIFORM;
    const Ir *index = access->args[*dimension + 1];
    if (n_varying > 1 || !plan_is_consecutive(plan, index)) return LANES_SCATTERED;
    /* Idle lanes may run into the padding after a buffer, but there is none before it. */
    if (ir_set_has(&plan->masked, access) && !ir_has_mark(buffer, MARK_BY_LANE) &&
        !ir_proves_nonnegative(index))
        return LANES_SCATTERED;
    if (*dimension == rank - 1) return LANES_CONSECUTIVE;
    return ir_is_prepared(plan->module, buffer) ? LANES_TRANSPOSED : LANES_SCATTERED;
}

static bool follows_from_loops(const Plan *plan, Ir *value, IrMap *loops) {
    if (!ir_is_within(value, plan->loop)) return true;
    if (value->op == OP_FOR)
        ir_set_add(plan->module->arena, loops, value);
    else if (!ir_is_speculatable(value))
        return false;
    for (int i = 0; i < value->n_args; i++)
        if (value->op == OP_FOR ? ir_is_within(value->args[i], plan->loop)
                                : !follows_from_loops(plan, value->args[i], loops))
            return false;
    return true;
}

int plan_reduction_loops(const Plan *plan, const Ir *accum, Ir **loops) {
    IrMap used = {0};
    for (int d = 0; d < ir_index_count(accum); d++)
        if (!follows_from_loops(plan, accum->args[d + 1], &used)) return -1;
    if (used.count > MAX_REDUCTION_LOOPS) return -1;
    int remaining = used.count;
    for (Ir *loop = ir_enclosing_loop(accum->block); remaining > 0; loop = ir_enclosing_loop(loop->block))
        if (ir_set_has(&used, loop)) loops[--remaining] = loop;
    return used.count;
}
