/* The functions of ast/builtins.def. */
#include "ir/lower/lowerer.h"

#include <assert.h>
#include <string.h>

static Value *lower_ir_operation(Lowerer *l, const Expr *expr) {
    IrOp op = 0;
    while (op < OP_COUNT && strcmp(ir_ops[op].spelling, expr->args.items[0]->text) != 0) op++;
    assert(op < OP_COUNT && ir_ops[op].class == CLASS_PURE && ir_ops[op].arity == expr->args.count - 1);
    Ir *args[3] = {0};
    for (int i = 0; i < ir_ops[op].arity; i++) {
        const Expr *arg = expr->args.items[i + 1];
        args[i] = lower_scalar(l, arg, op == OP_SELECT && i == 0 ? IR_BOOL : element_type(arg->type));
    }
    return value_scalar(l, ir_op(&l->b, op, args));
}

/* As in Stan, a vector has one column and a row vector has one row. */
static Value *lower_dims(Lowerer *l, const Value *of) {
    int unit = -1;
    if (of->type.base == BASE_ROW_VECTOR) unit = of->type.array_rank;
    if (of->type.base == BASE_VECTOR) unit = of->type.array_rank + 1;
    const int n_dims = unit < 0 ? of->rank : of->rank + 1;
    Ir *count = int_constant(l, n_dims);
    Value *dims = value_allocate(l, (Type){.base = BASE_INT, .array_rank = 1}, &count, NULL);
    for (int d = 0, next = 0; d < n_dims; d++)
        ir_store(&l->b, dims->ir, (Ir *[]){int_constant(l, d)},
                 d == unit ? int_constant(l, 1) : of->sizes[next++]);
    return dims;
}

static Ir *repeated_element(Lowerer *l, const Value *value, Ir *const *indices) {
    return value_element(l, value->operands[0], indices + value->rank - value->operands[0]->rank);
}

static Value *repeated(Lowerer *l, Value *item, Ir **sizes, int n_counts) {
    const Type type = type_in_arrays(item->type, n_counts);
    if (item->kind == VALUE_PARTS) {
        Value **parts = new_parts(l, type);
        for (int k = 0; k < item->n_operands; k++) parts[k] = repeated(l, item->operands[k], sizes, n_counts);
        return value_of_parts(l, type, parts);
    }
    for (int d = 0; d < item->rank; d++) sizes[n_counts + d] = item->sizes[d];
    check_count(l, sizes, n_counts + item->rank);
    return value_computed(l, type, sizes, repeated_element, &item, 1);
}

static Value *lower_rep_array(Lowerer *l, const Expr *expr, Value *item) {
    Ir *sizes[MAX_RANK] = {0};
    int n_counts = expr->args.count - 1;
    item = value_settle(l, item);
    for (int d = 0; d < n_counts; d++) {
        sizes[d] = check_int_range(l, lower_scalar(l, expr->args.items[d + 1], IR_INT));
        Ir *is_valid = ir_binary(&l->b, OP_LE, int_constant(l, 0), sizes[d]);
        check_that(l, is_valid, BMOD_FAULT, "rep_array: the size {} is negative", &sizes[d], 1);
    }
    return repeated(l, item, sizes, n_counts);
}

/* An empty array takes the other's shape. */
static Value *appended(Lowerer *l, Type type, Value *first, Value *second) {
    if (type_has_parts(type)) {
        Value **joined = new_parts(l, type);
        for (int k = 0; k < type_count_parts(type); k++)
            joined[k] =
                appended(l, type_part(type, k), value_component(l, first, k), value_component(l, second, k));
        return value_of_parts(l, type, joined);
    }
    Value *parts[] = {first, second};
    Ir *sizes[MAX_RANK] = {ir_add(&l->b, first->sizes[0], parts[1]->sizes[0])};
    Ir *has_first = ir_convert(&l->b, first->sizes[0], IR_BOOL);
    for (int d = 1; d < first->rank; d++)
        sizes[d] = ir_select(&l->b, has_first, first->sizes[d], parts[1]->sizes[d]);
    Value *whole = value_allocate(l, type, sizes, NULL);
    for (int i = 0; i < 2; i++) {
        Ir *loop = ir_open_for(&l->b, parts[i]->sizes[0]);
        Ir *position = i ? ir_add(&l->b, first->sizes[0], loop) : loop;
        check_same_sizes(l, sizes + 1, parts[i]->sizes + 1, first->rank - 1, "the items");
        value_assign(l, value_part(l, whole, &position, 1), value_part(l, parts[i], &loop, 1));
        ir_close(&l->b, loop);
    }
    return whole;
}

static Value *lower_to_complex(Lowerer *l, const Expr *expr) {
    Value *parts[N_COMPLEX_PARTS];
    for (int k = 0; k < N_COMPLEX_PARTS; k++)
        parts[k] =
            k < expr->args.count ? lower_expr(l, expr->args.items[k]) : value_scalar(l, int_constant(l, 0));
    const Value *shape = parts[parts[PART_REAL]->rank ? PART_REAL : PART_IMAGINARY];
    const Type type = type_part(expr->type, PART_REAL);
    for (int k = 0; k < N_COMPLEX_PARTS; k++)
        parts[k] =
            parts[k]->rank ? value_retyped(l, parts[k], type) : value_filled(l, parts[k], type, shape->sizes);
    check_same_shape(l, parts[PART_REAL], parts[PART_IMAGINARY], "the real and imaginary parts");
    return value_of_parts(l, expr->type, parts);
}

static Value *lower_without_jacobian(Lowerer *l, const Expr *expr) {
    Ir *target = l->target;
    l->target = NULL;
    Value *value = value_settle(l, lower_expr(l, expr));
    l->target = target;
    return value;
}

Value *lower_builtin(Lowerer *l, const Expr *expr) {
    Builtin builtin = expr->callee.builtin;
    if (builtin == BUILTIN_TARGET)
        return value_scalar(l, l->target ? ir_load(&l->b, l->target, NULL) : ir_real(l->module, 0));
    if (builtin == BUILTIN_IR_REAL || builtin == BUILTIN_IR_INT) return lower_ir_operation(l, expr);
    if (builtin == BUILTIN_SOLVER) return lower_solver(l, expr);
    if (builtin == BUILTIN_WITHOUT_JACOBIAN) return lower_without_jacobian(l, expr->args.items[0]);
    if (builtin == BUILTIN_TO_COMPLEX) return lower_to_complex(l, expr);
    Value *x = lower_expr(l, expr->args.items[0]);
    Ir *one = int_constant(l, 1);
    switch (builtin) {
    case BUILTIN_SIZE: return value_scalar(l, x->type.array_rank ? x->sizes[0] : value_count(l, x));
    case BUILTIN_NUM_ELEMENTS: return value_scalar(l, value_count(l, x));
    case BUILTIN_ROWS: return value_scalar(l, x->type.base == BASE_ROW_VECTOR ? one : x->sizes[0]);
    case BUILTIN_COLS: return value_scalar(l, x->type.base == BASE_VECTOR ? one : x->sizes[x->rank - 1]);
    case BUILTIN_DIMS: return lower_dims(l, x);
    case BUILTIN_REP_ARRAY: return lower_rep_array(l, expr, x);
    case BUILTIN_APPEND_ARRAY: return appended(l, expr->type, x, lower_expr(l, expr->args.items[1]));
    case BUILTIN_GET_REAL: return value_component(l, x, PART_REAL);
    case BUILTIN_GET_IMAG: return value_component(l, x, PART_IMAGINARY);
    default: return value_flattened(l, x, expr->type);
    }
}
