/* Turns `A; if (c) B else C; D` into `if (c) { A; B; D } else { A; C; D }` where c is data, such as whether a
 * time is censored. Each row then lies in one arm, with all its work. */
#include "ir/opt/rows/nest.h"

enum { MAX_SPLITS = 3 };

static bool has_effect(const IrBlock *block) {
    IR_WALK_BLOCK (it, block)
        if (ir_class(it) == CLASS_EFFECT) return true;
    return false;
}

int count_acting(const IrBlock *block) {
    int count = 0;
    IR_EACH (it, block)
        if (ir_class(it) == CLASS_EFFECT || (it->body && has_effect(it->body)) ||
            (it->otherwise && has_effect(it->otherwise)))
            count++;
    return count;
}

/* One that is all of its block's effects, or a real choice: most with an idle arm only guard a support. */
static Ir *find_branch(const IrMap *data, const IrBlock *block) {
    IR_EACH (it, block) {
        if (it->op != OP_IF || !ir_set_has(data, it)) continue;
        const bool body_acts = has_effect(it->body), otherwise_acts = has_effect(it->otherwise);
        if (body_acts && otherwise_acts) return it;
        if ((body_acts || otherwise_acts) && count_acting(block) == 1) return it;
    }
    return NULL;
}

static void fill_arm(IrModule *module, const IrList *statements, IrBlock *arm) {
    IrBuilder b = ir_at_start(module, arm);
    IrMap copies = {0};
    for (int i = 0; i < statements->count; i++) {
        if (statements->items[i] != arm->owner) {
            ir_clone(&b, statements->items[i], &copies);
            continue;
        }
        for (Ir *it = b.before; it; it = ir_walk_next(arm, it))
            for (int a = 0; a < it->n_args; a++) it->args[a] = ir_copy_of(&copies, it->args[a]);
        b = ir_at_end(module, arm);
    }
}

static void gather_in(IrModule *module, IrMap *data, IrBlock *block, int *n_splits) {
    Ir *branch = find_branch(data, block);
    if (!branch) return;
    if (has_effect(branch->body) && has_effect(branch->otherwise)) {
        if (*n_splits == MAX_SPLITS) return;
        *n_splits += 1;
    }
    IrList statements = {0};
    bool is_past_branch = false;
    IR_EACH (it, block) {
        if (is_past_branch || it->body || !ir_set_has(data, it)) LIST_PUSH(module->arena, statements, it);
        if (it == branch) is_past_branch = true;
    }
    IrBlock *arms[] = {branch->body, branch->otherwise};
    for (int i = 0; i < 2; i++) fill_arm(module, &statements, arms[i]);
    for (int i = 0; i < statements.count; i++)
        if (statements.items[i] != branch) ir_remove(statements.items[i]);
    find_data(module, data, branch);
    for (int i = 0; i < 2; i++) gather_in(module, data, arms[i], n_splits);
}

Ir *gather_into_arms(IrModule *module, IrMap *data, Ir *loop) {
    IrBuilder b = ir_before(module, loop);
    IrMap copies = {0};
    Ir *copy = ir_clone(&b, loop, &copies);
    find_data(module, data, copy);
    int n_splits = 0;
    gather_in(module, data, copy->body, &n_splits);
    return copy;
}
