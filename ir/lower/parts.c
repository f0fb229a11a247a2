/* Tuples and complex values. Each is a list of its parts, so the IR sees only ints and reals. */
#include "ir/lower/lowerer.h"

#include <math.h>

Value **new_parts(Lowerer *l, Type type) { return ARENA_ARRAY(l->arena, Value *, type_count_parts(type)); }

Value *value_of_parts(Lowerer *l, Type type, Value *const *parts) {
    Value *whole = value_computed(l, type, parts[0]->sizes, NULL, parts, type_count_parts(type));
    whole->kind = VALUE_PARTS;
    return whole;
}

static Ir *filled_element(Lowerer *l, const Value *value, Ir *const *indices) {
    (void)indices;
    return value_as(l, value->operands[0], IR_REAL);
}

Value *value_filled(Lowerer *l, Value *number, Type type, Ir *const *sizes) {
    number = value_retyped(l, value_settle(l, number), TYPE_REAL);
    if (!type_rank(type)) return number;
    Value *filled = value_computed(l, type, sizes, filled_element, &number, 1);
    filled->is_read_in_place = true;
    return filled;
}

Value *value_component(Lowerer *l, Value *value, int part) {
    if (value->kind == VALUE_PARTS) return value->operands[part];
    const Type type = type_part(type_as_complex(value->type, true), part);
    return part == PART_REAL ? value_retyped(l, value, type)
                             : value_filled(l, value_scalar(l, ir_real(l->module, 0)), type, value->sizes);
}

/* A member's own indices come after those of the array of tuples, and are kept. */
Value *parts_reindexed(Lowerer *l, const Value *source, Type type, Ir *const *sizes, const Axis *axes) {
    Value **parts = new_parts(l, type);
    const int rank = type_rank(type);
    for (int k = 0; k < source->n_operands; k++) {
        Value *part = source->operands[k];
        Axis own_axes[MAX_RANK] = {0};
        Ir *own_sizes[MAX_RANK] = {0};
        for (int d = 0; d < rank; d++) own_sizes[d] = sizes[d];
        for (int d = 0; d < source->rank; d++) own_axes[d] = axes[d];
        for (int d = source->rank, next = rank; d < part->rank; d++, next++) {
            own_axes[d] = (Axis){.start = int_constant(l, 0), .from = next};
            own_sizes[next] = part->sizes[d];
        }
        parts[k] = value_reindexed(l, part, type_part(type, k), own_sizes, own_axes);
    }
    return value_of_parts(l, type, parts);
}

void check_same_shape(Lowerer *l, const Value *a, const Value *b, const char *what) {
    if (a->kind != VALUE_PARTS) check_same_sizes(l, a->sizes, b->sizes, a->rank, what);
    for (int k = 0; k < type_count_parts(a->type); k++)
        check_same_shape(l, a->operands[k], b->operands[k], what);
}

/* The first `n_outer` of the sizes are given: those of the arrays of tuples that the variable is a member of.
 */
static Value *allocate_within(Lowerer *l, const Variable *variable, Ir **sizes, int n_outer) {
    const Type type = type_in_arrays(variable->type, n_outer);
    lower_sizes(l, variable, sizes + n_outer);
    if (n_outer) check_count(l, sizes, type_rank(type));
    if (!variable->members.count)
        return value_allocate(l, type, sizes,
                              type.base == BASE_INT ? int_constant(l, UNSET_INT) : ir_real(l->module, NAN));
    Value **parts = new_parts(l, type);
    for (int k = 0; k < variable->members.count; k++)
        parts[k] = allocate_within(l, variable->members.items[k], sizes, type.array_rank);
    return value_of_parts(l, type, parts);
}

Value *allocate_declared(Lowerer *l, const Variable *variable) {
    return allocate_within(l, variable, (Ir *[MAX_RANK]){0}, 0);
}
