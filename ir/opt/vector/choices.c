/* Where the lanes choose among a few elements, such as the cut points of an ordinal outcome, testing each
 * element in turn is quicker than taking the lanes apart. */
#include "ir/opt/vector/plan.h"

enum { MAX_CHOICES = 8 };

int plan_choices(const Plan *plan, const Ir *access) {
    const Ir *buffer = access->args[0], *size = NULL;
    if (buffer->op != OP_ALLOC && buffer->op != OP_VIEW) return 0;
    for (int d = 0; d < ir_index_count(access); d++) {
        if (!plan_varies(plan, access->args[d + 1])) continue;
        if (size || plan_is_consecutive(plan, access->args[d + 1])) return 0;
        size = ir_sizes(buffer)[d];
    }
    return size && size->op == OP_CONST && size->integer <= MAX_CHOICES ? (int)size->integer : 0;
}

static void spell_out(const Plan *plan, Ir *access) {
    IrModule *module = plan->module;
    IrBuilder b = ir_before(module, access);
    int dimension = 0, n_choices = plan_choices(plan, access);
    plan_layout(plan, access, &dimension);
    Ir *buffer = access->args[0], *indices[IR_MAX_RANK] = {0}, *chosen = NULL;
    for (int d = 0; d < ir_index_count(access); d++) indices[d] = access->args[d + 1];
    for (int choice = 0; choice < n_choices; choice++) {
        indices[dimension] = ir_int(module, choice);
        Ir *is_chosen = ir_binary(&b, OP_EQ, access->args[dimension + 1], indices[dimension]);
        Ir *element = access->op == OP_ACCUM ? ir_zero(module, buffer->type) : ir_load(&b, buffer, indices);
        if (access->op == OP_LOAD)
            chosen = chosen ? ir_select(&b, is_chosen, element, chosen) : element;
        else
            chosen = ir_write(&b, access->op, buffer, indices,
                              ir_select(&b, is_chosen, ir_stored_value(access), element));
    }
    ir_replace(access, chosen);
}

bool spell_out_choices(const Plan *plan) {
    IrList accesses = {0};
    IR_WALK_BLOCK (it, plan->loop->body)
        if (ir_is_access(it) && plan_choices(plan, it) > 0) LIST_PUSH(plan->module->arena, accesses, it);
    for (int i = 0; i < accesses.count; i++) spell_out(plan, accesses.items[i]);
    ir_apply_replacements(plan->loop->body);
    return accesses.count > 0;
}
