/* Maps of values to their copies, and sets of values. */
#include "ir/ir.h"

Ir *ir_copy_of(const IrMap *copies, Ir *value) {
    Ir *copy = ir_map_get(copies, value->id);
    return copy ? copy : value;
}

bool ir_set_add(Arena *arena, IrMap *set, Ir *value) {
    if (ir_set_has(set, value)) return false;
    ir_map_set(arena, set, value->id, value);
    return true;
}

bool ir_set_has_any(const IrMap *set, Ir *const *values, int count) {
    for (int i = 0; i < count; i++)
        if (ir_set_has(set, values[i])) return true;
    return false;
}

IrMap ir_values_used_twice(Arena *arena, IrBlock *function) {
    IrMap once = {0}, twice = {0};
    IR_WALK_BLOCK (it, function)
        for (int i = 0; i < it->n_args; i++)
            if (!ir_set_add(arena, &once, it->args[i])) ir_set_add(arena, &twice, it->args[i]);
    return twice;
}
