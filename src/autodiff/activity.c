/* Finds the reals that depend on a function's first argument. */
#include "autodiff/adjoints.h"

#include "ir/access.h"

void ad_find_active(Reverser *r, IrBlock *function) {
    Arena *arena = r->module->arena;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        IR_WALK_BLOCK (it, function) {
            bool is_source = it->op == OP_RESULT || (it->op == OP_ARGUMENT && it->integer == ARGUMENT_IN);
            if (!is_source && (it->op == OP_RUNTIME || !ir_set_has_operand(&r->active, it))) continue;
            if (it->type == IR_REAL) ir_set_add(arena, &r->active, it);
            if (ir_writes(it)) has_changed |= ir_set_add(arena, &r->active, it->args[it->op == OP_CALL]);
        }
    }
}
