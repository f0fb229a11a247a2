/* Leaves a recurrence alone in its loop. The slow work that it waits for goes to a loop before it, and that
 * which only uses its results to a loop after it; those two can run in lanes. */
#include "ir/opt/serial/serial.h"

enum { LEAST_TRIPS = 32, LEAST_MOVED_COST = 25, MAX_INSTRUCTIONS = 3000 };

static int cost_of(Ir *statement) {
    int cost = 0;
    IR_WALK (it, statement) {
        bool is_in_loop = ir_is_within(ir_enclosing_loop(it->block), statement);
        if (ir_has_mark(it, MARK_HAS_LANES) ||
            (it->type == IR_REAL && ir_class(it) == CLASS_PURE && it->op != OP_EXTERN))
            cost += it->op == OP_SQRT || it->op == OP_DIV ? LEAST_MOVED_COST : ir_ops[it->op].cost;
        if (is_in_loop && it->op == OP_MUL && it->type == IR_REAL) cost += LEAST_MOVED_COST / 2;
    }
    return cost;
}

/* Moving the only store to a table, of a value that stays, would take another table. */
static bool only_keeps_value(const Dependence *d, const IrMap *uses, const Ir *it) {
    if (it->op != OP_STORE || ((const IrList *)ir_map_get(uses, it->args[0]->id))->count > 1) return false;
    for (int i = 0; i < it->n_args; i++) {
        const Ir *arg = it->args[i];
        if (arg != d->loop && ir_is_within(arg, d->loop) && !ir_set_has(&d->leading, arg)) return false;
    }
    return true;
}

static void distribute(IrModule *module, Ir *loop) {
    Dependence d;
    if (ir_number(loop->body) > MAX_INSTRUCTIONS || !find_dependence(module, loop, &d) || replace_by_scan(&d))
        return;
    const int least = module->is_fine_grained ? 0 : LEAST_MOVED_COST;
    const IrMap uses = ir_buffer_uses(module->arena, loop->body);
    int cost_before = 0, cost_after = 0;
    bool checks_index = false;
    IR_WALK (it, loop) checks_index |= ir_is_index_check(it);
    IR_EACH (it, loop->body)
        if (!ir_set_has(&d.following, it)) cost_before += cost_of(it);
    IrMap after = {0};
    IR_EACH (it, loop->body) {
        const bool goes_before = cost_before >= least && !ir_set_has(&d.following, it);
        if (goes_before || ir_set_has(&d.leading, it) || (!checks_index && only_keeps_value(&d, &uses, it)))
            continue;
        cost_after += cost_of(it);
        ir_set_add(module->arena, &after, it);
    }
    if (cost_before >= least) loop = split_loop(module, loop, &d.following, false);
    if (cost_after >= least) split_loop(module, loop, &after, true);
}

static bool may_be_long(const Ir *loop) {
    return loop->args[0]->op != OP_CONST || loop->args[0]->integer >= LEAST_TRIPS;
}

/* Whether a count rises or falls with the iteration of a long loop, as in filling a symmetric matrix. */
static bool is_triangular(const Ir *count) {
    if (count->op == OP_FOR) return may_be_long(count);
    const bool is_sum = count->op == OP_ADD || count->op == OP_SUB || count->op == OP_NEG;
    return is_sum && (is_triangular(count->args[0]) || is_triangular(count->args[count->n_args - 1]));
}

/* Inside a loop whose iterations are independent, several recurrences can run side by side instead. */
static void distribute_in(IrModule *module, IrBlock *block, bool is_nested) {
    if (!block) return;
    IR_EACH (it, block) {
        IrAccesses accesses = it->op == OP_FOR ? ir_accesses(module->arena, it) : (IrAccesses){0};
        if (it->op == OP_FOR && ir_is_parallel(&accesses)) continue;
        distribute_in(module, it->body, is_nested || ir_is_loop(it));
        distribute_in(module, it->otherwise, is_nested);
        if (it->op != OP_FOR) continue;
        const Ir *count = it->args[0];
        if (module->is_fine_grained ||
            (count->op == OP_CONST ? may_be_long(it) : !is_nested || is_triangular(count)))
            distribute(module, it);
    }
}

void opt_distribute(IrModule *module, IrBlock *function) {
    if (function != ir_entry(module, ENTRY_GENERATE)) distribute_in(module, function, false);
}
