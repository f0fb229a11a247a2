/* Adds each term of the log density to the target on its own, and where it is computed. A term can then
 * leave a loop, or the density, without the others; and a loop that only adds to the target is
 * differentiated an iteration at a time. */
#include "ir/opt/passes.h"

enum { MAX_TERMS = 256, MAX_ROUNDS = 8 };

static void add_terms(IrBuilder *b, Ir *value, double factor, int *room) {
    bool is_sum = value->op == OP_ADD || value->op == OP_SUB;
    if (is_sum && *room > 1) {
        *room -= 1;
        add_terms(b, value->args[0], factor, room);
        add_terms(b, value->args[1], value->op == OP_SUB ? -factor : factor, room);
    } else if (value->op == OP_NEG) {
        add_terms(b, value->args[0], -factor, room);
    } else if (value->op == OP_MUL && value->args[0]->op == OP_CONST &&
               __builtin_isnormal(factor * value->args[0]->real)) {
        add_terms(b, value->args[1], factor * value->args[0]->real, room);
    } else if (!ir_is_real(value, 0)) {
        Ir *term = ir_mul(b, ir_real(b->module, factor), value);
        ir_emit(b, OP_TARGET, IR_VOID, &term, 1);
    }
}

static void replace_by_terms(IrModule *module, Ir *instruction, Ir *value, double factor) {
    IrBuilder b = ir_before(module, instruction);
    int room = MAX_TERMS;
    add_terms(&b, value, factor, &room);
    ir_remove(instruction);
}

static IrList all_targets(Arena *arena, IrBlock *function) {
    IrList targets = {0};
    IR_WALK_BLOCK (it, function)
        if (it->op == OP_TARGET) LIST_PUSH(arena, targets, it);
    return targets;
}

/* Whether what a cell finally holds is the sum of everything written to it. */
static bool is_sum_of_writes(const Ir *cell, const IrList *uses) {
    for (int i = 0; i + 1 < uses->count; i++) {
        const Ir *use = uses->items[i];
        bool starts_sum = use->op == OP_STORE &&
                          (ir_has_mark(cell, MARK_WRITTEN_ONCE) || (i == 0 && use->block == cell->block));
        if (use->op != OP_ACCUM && !starts_sum) return false;
    }
    return true;
}

/* Turns `s = 0; for (...) s += x; target += k * s` into `for (...) target += k * x`. */
static bool add_at_source(IrModule *module, Ir *target, const IrMap *buffer_uses, const IrMap *used_twice) {
    Ir *term = target->args[0], *load = term;
    double factor = 1;
    if (term->op == OP_NEG || (term->op == OP_MUL && term->args[0]->op == OP_CONST)) {
        factor = term->op == OP_NEG ? -1 : term->args[0]->real;
        load = term->args[term->n_args - 1];
    }
    if (load->op != OP_LOAD || !ir_is_cell(load->args[0]) || ir_set_has(used_twice, load) ||
        ir_set_has(used_twice, term))
        return false;
    const Ir *cell = load->args[0];
    const IrList *uses = ir_map_get(buffer_uses, cell->id);
    if (!uses || cell->block != target->block || load->block != target->block) return false;
    if (uses->items[uses->count - 1] != load || !is_sum_of_writes(cell, uses)) return false;
    bool keeps_initial = uses->items[0]->op != OP_STORE && cell->args[0]->type != IR_VOID;
    for (int i = 0; i + 1 < uses->count; i++)
        replace_by_terms(module, uses->items[i], ir_stored_value(uses->items[i]), factor);
    replace_by_terms(module, target, keeps_initial ? cell->args[0] : ir_real(module, 0), factor);
    return true;
}

void opt_split_terms(IrModule *module) {
    IrBlock *function = ir_entry(module, ENTRY_LOG_DENSITY);
    IrList targets = all_targets(module->arena, function);
    for (int i = 0; i < targets.count; i++)
        replace_by_terms(module, targets.items[i], targets.items[i]->args[0], 1);
    bool has_changed = targets.count > 0;
    for (int round = 0; has_changed && round < MAX_ROUNDS; round++) {
        opt_remove_dead_code(module);
        IrMap buffer_uses = ir_buffer_uses(module->arena, function),
              used_twice = ir_values_used_twice(module->arena, function);
        targets = all_targets(module->arena, function);
        has_changed = false;
        for (int i = 0; i < targets.count; i++)
            has_changed |= add_at_source(module, targets.items[i], &buffer_uses, &used_twice);
    }
}
