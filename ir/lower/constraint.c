/* Declared constraints: checks for data and derived values, and transforms for parameters. The formulas
 * are in stdlib/transforms.bmod. */
#include "ir/lower/lowerer.h"

static const char *with_kind(Lowerer *l, const char *format, const Variable *variable) {
    return arena_printf(l->arena, format, constraint_name(variable->constraint));
}

/* Fails, naming the element at `indices`, unless `holds`. */
static void check_element(Lowerer *l, const Variable *variable, Ir *const *indices, int rank, Ir *holds,
                          const char *complaint, Ir *const *shown, int n_shown) {
    Ir *values[MAX_RANK + 2] = {0};
    const char *subscripts = "";
    for (int d = 0; d < rank; d++) {
        values[d] = ir_offset(&l->b, indices[d], 1);
        subscripts = arena_printf(l->arena, "%s%c{}%s", subscripts, d ? ',' : '[', d + 1 == rank ? "]" : "");
    }
    for (int i = 0; i < n_shown; i++) values[rank + i] = shown[i];
    const char *format =
        arena_printf(l->arena, "%s%s %s", message_literal(l, variable->name), subscripts, complaint);
    LoopPlace place = {.outer = l->place};
    if (rank) place = place_of_element(l, (Value *[]){bound_value(l, variable)}, 1, indices[0]);
    place.label = NULL; /* the subscripts say it */
    l->place = &place;
    check_that(l, holds, BMOD_REJECT, format, values, rank + n_shown);
    l->place = place.outer;
}

static void check_bound(Lowerer *l, const Variable *variable, const Expr *expr, bool is_lower) {
    if (!expr) return;
    const Value *value = bound_value(l, variable), *bound = lower_expr(l, expr);
    check_same_sizes(l, value->sizes, bound->sizes, bound->rank, "the variable and its bound");
    Ir *indices[MAX_RANK] = {0};
    Ir *loops = open_elements(l, value, indices);
    IrType type = element_type(value->type.base == BASE_INT ? bound->type : TYPE_REAL);
    Ir *element = ir_convert(&l->b, value_element(l, value, indices), type);
    Ir *limit = ir_convert(&l->b, value_element(l, bound, indices), type);
    const char *complaint = is_lower ? "is {}, but must be at least {}" : "is {}, but must be at most {}";
    Ir *holds = is_lower ? ir_binary(&l->b, OP_LE, limit, element) : ir_binary(&l->b, OP_LE, element, limit);
    check_element(l, variable, indices, value->rank, holds, complaint, (Ir *[]){element, limit}, 2);
    close_elements(l, loops);
}

void check_constraints(Lowerer *l, const Variable *variable) {
    if (variable->members.count) parts_check_constraints(l, variable);
    check_bound(l, variable, variable->lower, true);
    check_bound(l, variable, variable->upper, false);
    if (variable->constraint == CONSTRAINT_NONE) return;
    Value *value = bound_value(l, variable);
    Ir *indices[MAX_RANK] = {0};
    int rank = variable->type.array_rank;
    ir_open_loops(&l->b, value->sizes, rank, indices);
    Value *item = value_part(l, value, indices, rank);
    Ir *holds = value_as(l, call_library(l, with_kind(l, "is_%s", variable), &item, 1), IR_BOOL);
    check_element(l, variable, indices, rank, holds, with_kind(l, "is not a valid %s", variable), NULL, 0);
    ir_close_loops(&l->b, indices, rank);
}

/* The sizes that the library's functions for a constrained type take, after any other argument. */
static int shape_arguments(Lowerer *l, const Variable *parameter, Ir *const *sizes, Value **args) {
    int count = parameter->type.base == BASE_MATRIX && !constraint_is_square(parameter->constraint) ? 2 : 1;
    for (int i = 0; i < count; i++) args[i] = value_scalar(l, sizes[parameter->type.array_rank + i]);
    return count;
}

/* The type and sizes of a parameter's unconstrained values. */
static Type free_shape(Lowerer *l, const Variable *parameter, Ir *const *sizes, Ir **free_sizes) {
    for (int d = 0; d < type_rank(parameter->type); d++) free_sizes[d] = sizes[d];
    if (parameter->constraint == CONSTRAINT_NONE) return parameter->type;
    Value *args[2];
    int count = shape_arguments(l, parameter, sizes, args);
    Value *size = call_library(l, with_kind(l, "%s_free_size", parameter), args, count);
    free_sizes[parameter->type.array_rank] = value_as(l, size, IR_INT);
    return (Type){.base = BASE_VECTOR, .array_rank = parameter->type.array_rank};
}

Ir *free_count(Lowerer *l, const Variable *parameter, Ir *const *sizes) {
    Ir *free_sizes[MAX_RANK] = {0};
    Type type = free_shape(l, parameter, sizes, free_sizes);
    return ir_product(&l->b, free_sizes, type_rank(type));
}

static Value *free_values(Lowerer *l, const Variable *parameter, Ir *const *sizes, Ir *point, Ir *start) {
    Ir *free_sizes[MAX_RANK] = {0}, *stored[MAX_RANK] = {0};
    Type type = free_shape(l, parameter, sizes, free_sizes);
    /* A member is read from the one view that its whole tuple has. */
    if (point->op == OP_VIEW) return value_unpacked(l, type, free_sizes, point, start);
    storage_order(type, free_sizes, stored);
    return value_stored(l, type, free_sizes, ir_view(&l->b, point, start, stored, type_rank(type)));
}

static Value *or_default(Lowerer *l, const Expr *expr, double fallback) {
    return expr ? lower_expr(l, expr) : value_scalar(l, ir_real(l->module, fallback));
}

/* Bounds, or offset and multiplier, in the direction that `suffix` names. */
static Value *transform_elements(Lowerer *l, const Variable *parameter, Value *value, const char *suffix) {
    Value *args[3] = {value};
    int count = 1;
    const char *kind = NULL;
    if (parameter->offset || parameter->multiplier) {
        kind = "offset_multiplier";
        args[count++] = or_default(l, parameter->offset, 0);
        args[count++] = or_default(l, parameter->multiplier, 1);
    } else if (parameter->lower || parameter->upper) {
        kind = !parameter->upper ? "lower_bound" : (parameter->lower ? "lower_upper_bound" : "upper_bound");
        if (parameter->lower) args[count++] = lower_expr(l, parameter->lower);
        if (parameter->upper) args[count++] = lower_expr(l, parameter->upper);
    }
    if (!kind) return value;
    Callee callee = library_callee(l, arena_printf(l->arena, "%s_%s", kind, suffix),
                                   (Type[]){TYPE_REAL, TYPE_REAL, TYPE_REAL}, count);
    callee.broadcast = BROADCAST_MAP;
    callee.result = value->type;
    return apply_callee(l, &callee, args, count);
}

/* Applies a constrained type's function to each item of an array. */
static void transform_items(Lowerer *l, const Variable *parameter, Value *to, Value *from,
                            const char *format) {
    Ir *indices[MAX_RANK] = {0};
    int rank = parameter->type.array_rank, count = 1;
    ir_open_loops(&l->b, to->sizes, rank, indices);
    Value *args[3] = {value_part(l, from, indices, rank)};
    if (to->type.base == BASE_MATRIX) count += shape_arguments(l, parameter, to->sizes, args + 1);
    value_assign(l, value_part(l, to, indices, rank),
                 call_library(l, with_kind(l, format, parameter), args, count));
    ir_close_loops(&l->b, indices, rank);
}

Value *constrain(Lowerer *l, const Variable *parameter, Ir *const *sizes, Ir *point, Ir *start) {
    if (type_has_parts(parameter->type)) return parts_constrain(l, parameter, point, start);
    Value *free = free_values(l, parameter, sizes, point, start);
    if (parameter->constraint == CONSTRAINT_NONE)
        return value_settle(l, transform_elements(l, parameter, free, "jacobian"));
    Value *value = value_allocate(l, parameter->type, sizes, NULL);
    transform_items(l, parameter, value, free, "%s_jacobian");
    return value;
}

void unconstrain(Lowerer *l, const Variable *parameter, Value *value, Ir *point, Ir *start) {
    if (value->kind == VALUE_PARTS) {
        parts_unconstrain(l, parameter, value, point, start);
        return;
    }
    Value *free = free_values(l, parameter, value->sizes, point, start);
    if (parameter->constraint == CONSTRAINT_NONE)
        value_assign(l, free, transform_elements(l, parameter, value, "unconstrain"));
    else
        transform_items(l, parameter, free, value, "%s_unconstrain");
}
