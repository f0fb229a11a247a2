/* Chooses which loop of each nest runs in lanes, by a rough estimate of the cycles that each choice takes. */
#include "ir/opt/vector/plan.h"

#include <math.h>

enum {
    ASSUMED_TRIPS = 32,
    ASSUMED_RAGGED_TRIPS = 4,
    LANES_CALL_COST = 20,
    SET_UP_COST = 6,
    SHORT_TRIPS = 4,
    LIGHT_BODY_COST = 20
};

/* A count that is looked up within another loop tends to be small: the categories of an item, say. */
static bool is_looked_up(const Ir *count) {
    if (!count->block || !ir_enclosing_loop(count->block)) return false;
    return count->op == OP_LOAD || (count->op == OP_ADD && is_looked_up(count->args[0]));
}

static double trips(const Ir *loop) {
    const Ir *count = loop->args[0];
    return count->op == OP_CONST ? (double)count->integer
                                 : (is_looked_up(count) ? ASSUMED_RAGGED_TRIPS : ASSUMED_TRIPS);
}

/* Per run of the instruction; `once` gathers what follows the whole loop. */
static double access_cost(const Plan *plan, const Ir *access, double *once) {
    int dimension = 0;
    Ir *loops[IR_MAX_RANK];
    double cost = ir_ops[access->op].cost;
    LaneLayout layout = plan_layout(plan, access, &dimension);
    if (plan_choices(plan, access)) return cost * plan_choices(plan, access);
    if (layout == LANES_SCATTERED) return (cost + 0.5) * plan->module->lanes;
    if (layout != LANES_UNIFORM || access->op != OP_ACCUM || ir_is_within(access->args[0], plan->loop))
        return cost;
    int n_loops = plan_reduction_loops(plan, access, loops);
    if (n_loops < 0) return cost + ir_ops[OP_SUM].cost;
    double elements = 1;
    for (int i = 0; i < n_loops; i++) elements *= trips(loops[i]);
    *once += elements * ir_ops[OP_SUM].cost;
    return cost;
}

static double cost_in_lanes(const Plan *plan, const IrBlock *block, double *once) {
    double total = 0;
    for (const Ir *it = block ? block->first : NULL; it; it = it->next) {
        double cost = ir_is_access(it) ? access_cost(plan, it, once) : ir_ops[it->op].cost;
        if ((it->op == OP_PRIMITIVE || it->op == OP_EXTERN || it->op == OP_RUNTIME) && plan_varies(plan, it))
            cost = ir_has_mark(it, MARK_HAS_LANES) ? LANES_CALL_COST : (cost + 3) * plan->module->lanes;
        double inside = cost_in_lanes(plan, it->body, once) + cost_in_lanes(plan, it->otherwise, once);
        /* The lanes wait for the one with the most trips. */
        double slack = it->op == OP_FOR && plan_varies(plan, it->args[0]) ? 1.5 : 1;
        total += cost + inside * (it->op == OP_FOR ? trips(it) * slack : 1);
    }
    return total;
}

/* The cost of a block with the best choices in it, which are appended to `chosen`. */
static double choose(IrModule *module, IrBlock *block, IrList *chosen) {
    double total = 0;
    for (Ir *it = block ? block->first : NULL; it; it = it->next) {
        int n_before = chosen->count;
        double inside = choose(module, it->body, chosen) + choose(module, it->otherwise, chosen);
        double cost = ir_ops[it->op].cost + inside * (ir_is_loop(it) ? trips(it) : 1), once = SET_UP_COST;
        Plan plan;
        if (it->op == OP_FOR && plan_loop(module, it, &plan)) {
            double in_lanes = ceil(trips(it) / module->lanes) * cost_in_lanes(&plan, it->body, &once);
            if (in_lanes + once < cost) {
                cost = in_lanes + once;
                chosen->count = n_before;
                LIST_PUSH(module->arena, *chosen, it);
            }
        }
        total += cost;
    }
    return total;
}

/* Returns whether it found any. Their bodies may hold further primitives. */
static bool expand_varying_primitives(const Plan *plan, bool keeps_logarithms) {
    IrList calls = {0};
    IR_WALK_BLOCK (it, plan->loop->body)
        if (it->op == OP_PRIMITIVE && plan_varies(plan, it) && !(keeps_logarithms && is_logarithm(it)))
            LIST_PUSH(plan->module->arena, calls, it);
    for (int i = 0; i < calls.count; i++)
        expand_primitive(plan->module, calls.items[i],
                         ir_has_mark(calls.items[i], MARK_HAS_LANES) ? "__lanes" : "");
    ir_apply_replacements(plan->loop->body);
    return calls.count > 0;
}

/* A light inner loop that turns out to be very short is quicker one element at a time. */
static void keep_scalar_version(const Plan *plan) {
    Ir *loop = plan->loop;
    if (loop->args[0]->op == OP_CONST || !ir_enclosing_loop(loop->block) || plan->accesses.has_inner_loop)
        return;
    int cost = 0;
    IR_WALK (it, loop) cost += ir_ops[it->op].cost;
    if (cost > LIGHT_BODY_COST) return;
    IrBuilder b = ir_before(plan->module, loop);
    IrMap copies = {0};
    Ir *is_short = ir_open_if(&b, ir_binary(&b, OP_LE, loop->args[0], ir_int(plan->module, SHORT_TRIPS)));
    ir_clone(&b, loop, &copies);
    ir_open_else(&b, is_short);
    ir_move(&b, loop);
}

static bool still_exists(const Ir *statement) {
    while (statement->block && statement->block->owner) statement = statement->block->owner;
    return statement->block != NULL;
}

static void straighten(IrModule *module, Ir *loop, bool unrolls) {
    Plan plan;
    bool has_changed = unrolls && opt_unroll_light_loops(module, loop);
    has_changed |= plan_loop(module, loop, &plan) && spell_out_choices(&plan);
    if (has_changed) opt_split_small_arrays(module, loop->body);
}

static void expand_all(IrModule *module, const IrList *chosen, bool keeps_logarithms) {
    Plan plan;
    for (bool has_expanded = true; has_expanded;) {
        has_expanded = false;
        for (int i = 0; i < chosen->count; i++)
            has_expanded |= still_exists(chosen->items[i]) && plan_loop(module, chosen->items[i], &plan) &&
                            expand_varying_primitives(&plan, keeps_logarithms);
        if (has_expanded) opt_simplify(module);
    }
    opt_remove_dead_code(module);
}

void opt_vectorise(IrModule *module) {
    if (module->lanes == 1) return;
    IrList chosen = {0};
    for (int i = 0; i < module->functions.count; i++) {
        int first = chosen.count;
        if (ir_is_hot(i)) choose(module, module->functions.items[i].body, &chosen);
        for (int k = first; k < chosen.count; k++) straighten(module, chosen.items[k], i != ENTRY_GENERATE);
    }
    opt_simplify(module);
    expand_all(module, &chosen, true);
    Plan plan;
    for (int i = 0, n_original = chosen.count; i < n_original; i++)
        if (still_exists(chosen.items[i]) && plan_loop(module, chosen.items[i], &plan))
            sum_logs_by_products(&plan, &chosen);
    opt_remove_dead_code(module);
    expand_all(module, &chosen, false);
    IrMap transposed = {0};
    for (int i = 0; i < chosen.count; i++) {
        if (!still_exists(chosen.items[i]) || !plan_loop(module, chosen.items[i], &plan)) continue;
        keep_scalar_version(&plan);
        widen_loop(&plan, &transposed);
    }
}
