#include "ir/opt/rows/nest.h"

static bool is_data(const IrModule *module, const IrMap *data, const Ir *value) {
    return ir_is_prepared(module, value) || ir_set_has(data, value);
}

/* After staging, the density's only data are what it reads from `prepare` and the arithmetic of indices. */
void find_data(IrModule *module, IrMap *data, Ir *statement) {
    IR_WALK (it, statement) {
        bool is_plain = ir_class(it) == CLASS_PURE || it->op == OP_LOAD || it->op == OP_FOR ||
                        it->op == OP_IF || ir_has_mark(it, MARK_STAGED);
        bool is_all_data = is_plain && (!it->block->owner || ir_set_has(data, it->block->owner));
        for (int i = 0; i < it->n_args; i++) is_all_data = is_all_data && is_data(module, data, it->args[i]);
        if (is_all_data) ir_set_add(module->arena, data, it);
    }
}

static bool steps_with(const Ir *value, const Ir *loop) {
    if (value == loop) return true;
    for (int i = 0; i < value->n_args && ir_class(value) == CLASS_PURE && ir_is_within(value, loop); i++)
        if (steps_with(value->args[i], loop)) return true;
    return false;
}

bool can_lead_to_rows(IrModule *module, const IrMap *data, Ir *region) {
    if (ir_class(region) != CLASS_REGION || !ir_set_has(data, region)) return false;
    IrAccesses accesses = ir_accesses(module->arena, region);
    if (accesses.has_runtime_call || ir_writes_outside(&accesses)) return false;
    /* Where the iteration itself picks a parameter, no two rows are alike. */
    IR_WALK (it, region)
        for (int i = 0; i < it->n_args && region->op == OP_FOR && !ir_set_has(data, it); i++)
            if (ir_set_has(data, it->args[i]) && steps_with(it->args[i], region)) return false;
    return true;
}

bool nest_is_on_path(const Nest *nest, const Ir *region) {
    for (int d = 0; d < nest->depth; d++)
        if (nest->path[d]->owner == region) return true;
    return false;
}

bool nest_consumes(const Nest *nest, const Ir *user, const Ir *value) {
    bool is_parameter_work = user->body ? !nest_is_on_path(nest, user) : !ir_set_has(nest->data, user);
    return is_parameter_work && ir_set_has(nest->data, value) && ir_set_has(&nest->of_row, value);
}

/* Adds to a set all that depends on its members, through buffers and control too. */
static void close_over(const Nest *nest, IrMap *set) {
    for (int before = -1; before != set->count;) {
        before = set->count;
        IR_WALK (it, nest_loop(nest)) {
            const Ir *region = it->block->owner;
            bool depends = ir_set_has_operand(set, it) ||
                           (region && ir_set_has(set, region) && !nest_is_on_path(nest, region));
            if (depends) ir_set_add(nest->module->arena, set, it);
            if (depends && ir_writes(it)) ir_set_add(nest->module->arena, set, it->args[0]);
        }
    }
}

static Ir *most_shared_index(const Nest *nest) {
    Ir *best = NULL;
    int most = 0;
    for (int d = 0; d < nest->depth; d++) {
        IR_EACH (index, nest->path[d]) {
            if (index->type != IR_INT || index->body) continue;
            int n_loads = 0;
            IR_WALK (it, nest_loop(nest))
                for (int i = 1; it->op == OP_LOAD && i < it->n_args; i++)
                    if (it->args[i] == index && nest_consumes(nest, it, index)) n_loads++;
            if (n_loads > most) {
                best = index;
                most = n_loads;
            }
        }
    }
    return best;
}

bool nest_analyse(IrModule *module, const IrMap *data, Ir *loop, IrBlock *leaf, Nest *nest) {
    *nest = (Nest){.module = module, .data = data, .depth = 1};
    for (const IrBlock *block = leaf; block->owner != loop; block = block->owner->block) nest->depth++;
    for (int d = nest->depth - 1; d >= 0; d--, leaf = leaf->owner->block) {
        nest->path[d] = leaf;
        if (leaf->owner->op == OP_FOR) ir_set_add(module->arena, &nest->of_row, leaf->owner);
    }
    close_over(nest, &nest->of_row);
    IR_WALK (it, loop) {
        /* Under a branch on parameters, data may be read that no row is known to have. */
        if (it->op == OP_LOAD && !ir_set_has(nest->data, it) && ir_is_prepared(module, it->args[0]))
            return false;
        if (it->type == IR_REAL && ir_set_has(nest->data, it) && ir_set_has(&nest->of_row, it))
            ir_set_add(module->arena, &nest->of_column, it);
    }
    close_over(nest, &nest->of_column);
    nest->uses = ir_buffer_uses(module->arena, loop->body);
    nest_find_squares(nest);
    if (!nest->squares.count) nest->group = most_shared_index(nest);
    nest->is_grouped = nest->group != NULL;
    IR_WALK (it, loop) {
        for (int i = 0; i < it->n_args; i++) {
            const Ir *value = it->args[i];
            if (!nest_consumes(nest, it, value)) continue;
            /* What an inner loop of an outer block reads is out of a row's sight. */
            if (!ir_statement_in(nest_leaf(nest), it->args[i]) &&
                (value->body || !nest_is_on_path(nest, value->block->owner)))
                return false;
            nest->is_grouped |= nest->squares.count && value->type != IR_REAL;
        }
    }
    return true;
}
