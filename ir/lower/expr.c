#include "ir/lower/lowerer.h"

#include <assert.h>

/* Arena blocks are aligned, so the low bits of an address tell nothing. */
static intptr_t binding_key(const Variable *variable) {
    return (intptr_t)((uintptr_t)variable / sizeof(void *));
}

static void give_name(Lowerer *l, Value *value, const char *name) {
    value->name = name;
    if (value->kind != VALUE_PARTS) return;
    Value *const *parts = value->operands;
    value->operands = new_parts(l, value->type);
    for (int k = 0; k < value->n_operands; k++) {
        value->operands[k] = arena_copy(l->arena, parts[k], 1, sizeof(Value));
        give_name(l, value->operands[k],
                  value->type.is_complex ? name : arena_printf(l->arena, "%s.%d", name, k + 1));
    }
}

void bind_variable(Lowerer *l, const Variable *variable, Value *value) {
    Value *named = arena_copy(l->arena, value, 1, sizeof *value);
    if (!span_is_library(variable->span)) give_name(l, named, variable->name);
    if (variable->is_top_level) named->is_data = variable->block <= BLOCK_TRANSFORMED_DATA;
    if (value->kind <= VALUE_STORED && value->ir->op != OP_CONST && !value->ir->name)
        value->ir->name = variable->name;
    ir_map_set(l->arena, &l->bindings, binding_key(variable), named);
}

Value *find_binding(const Lowerer *l, const Variable *variable) {
    return ir_map_get(&l->bindings, binding_key(variable));
}

Value *bound_value(const Lowerer *l, const Variable *variable) {
    Value *value = find_binding(l, variable);
    assert(value);
    return value;
}

bool expr_is_data(const Lowerer *l, const Expr *expr) {
    if (!expr || expr->type.base == BASE_INT) return true;
    if (expr->variable) return bound_value(l, expr->variable)->is_data;
    for (int i = 0; i < expr->args.count; i++)
        if (!expr_is_data(l, expr->args.items[i])) return false;
    return expr->callee.builtin != BUILTIN_TARGET;
}

Ir *lower_scalar(Lowerer *l, const Expr *expr, IrType type) { return value_as(l, lower_expr(l, expr), type); }

static Ir *divide_ints(Lowerer *l, IrOp op, Ir *x, Ir *y) {
    Ir *is_nonzero = ir_convert(&l->b, y, IR_BOOL);
    check_that(l, is_nonzero, BMOD_FAULT, "the int {} is divided by zero", &x, 1);
    return ir_binary(&l->b, op, x, ir_select(&l->b, is_nonzero, y, int_constant(l, 1)));
}

static Ir *apply_operator(Lowerer *l, Operator op, Ir *x, Ir *y) {
    IrBuilder *b = &l->b;
    bool is_real = x->type == IR_REAL || y->type == IR_REAL;
    x = ir_convert(b, x, is_real ? IR_REAL : IR_INT);
    y = ir_convert(b, y, is_real ? IR_REAL : IR_INT);
    switch (op) {
    case OPERATOR_EQ: return ir_binary(b, OP_EQ, x, y);
    case OPERATOR_NE: return ir_binary(b, OP_NE, x, y);
    case OPERATOR_LT: return ir_binary(b, OP_LT, x, y);
    case OPERATOR_LE: return ir_binary(b, OP_LE, x, y);
    case OPERATOR_GT: return ir_binary(b, OP_LT, y, x);
    case OPERATOR_GE: return ir_binary(b, OP_LE, y, x);
    case OPERATOR_ADD: return ir_add(b, x, y);
    case OPERATOR_SUB: return ir_sub(b, x, y);
    case OPERATOR_NEGATE: return ir_unary(b, OP_NEG, x);
    case OPERATOR_MUL:
    case OPERATOR_ELT_MUL: return check_int_range(l, ir_mul(b, x, y));
    case OPERATOR_MOD: return divide_ints(l, OP_REM, x, y);
    case OPERATOR_DIV:
    case OPERATOR_ELT_DIV:
    case OPERATOR_INT_DIV: return is_real ? ir_binary(b, OP_DIV, x, y) : divide_ints(l, OP_QUOT, x, y);
    default: assert(op == OPERATOR_PLUS); return x;
    }
}

static Ir *operator_element(Lowerer *l, const Value *value, Ir *const *indices) {
    const Expr *expr = value->detail;
    Ir *x = value_element(l, value->operands[0], indices);
    Ir *y = value->n_operands == 2 ? value_element(l, value->operands[1], indices) : x;
    return apply_operator(l, expr->op, expr->type.base == BASE_INT ? x : ir_convert(&l->b, x, IR_REAL), y);
}

/* That of a multiple of a diagonal matrix, or NULL. */
static Value *scaled_diagonal(Lowerer *l, const Expr *expr, Value *x, Value *y) {
    Value *diagonal = x->rank ? x->diagonal : y->diagonal;
    if (expr->op != OPERATOR_MUL || !diagonal || (x->rank && y->rank)) return NULL;
    Value *scaled = value_computed(l, diagonal->type, diagonal->sizes, operator_element,
                                   (Value *[]){x->rank ? y : x, diagonal}, 2);
    scaled->detail = expr;
    return scaled;
}

static Value *lower_elementwise(Lowerer *l, const Expr *expr) {
    Value *x = lower_expr(l, expr->args.items[0]);
    Value *y = expr->args.count == 2 ? lower_expr(l, expr->args.items[1]) : x;
    if (x->rank && y->rank) check_same_sizes(l, x->sizes, y->sizes, x->rank, "the operands");
    Value *described = markov_operate(l, expr->op, x, y);
    if (described) return described;
    Value *value = value_computed(l, expr->type, (x->rank ? x : y)->sizes, operator_element,
                                  (Value *[]){x, y}, expr->args.count);
    value->detail = expr;
    value->diagonal = scaled_diagonal(l, expr, x, y);
    return value->rank ? value : value_scalar(l, operator_element(l, value, value->sizes));
}

static Value *lower_arm(Lowerer *l, const Expr *choice, bool is_true) {
    if (choice->kind == EXPR_TERNARY) return lower_expr(l, choice->args.items[is_true ? 1 : 2]);
    bool is_decided = is_true == (choice->op == OPERATOR_OR);
    return value_scalar(l, is_decided ? ir_bool(l->module, is_true)
                                      : lower_scalar(l, choice->args.items[1], IR_BOOL));
}

/* ?:, && and ||. */
static Value *lower_choice(Lowerer *l, const Expr *expr) {
    Ir *condition = lower_scalar(l, expr->args.items[0], IR_BOOL);
    if (condition->op == OP_CONST)
        return value_retyped(l, lower_arm(l, expr, condition->integer), expr->type);
    Merge merge = merge_begin(l, expr->type);
    Ir *branch = ir_open_if(&l->b, condition);
    merge_set(l, &merge, lower_arm(l, expr, true));
    ir_open_else(&l->b, branch);
    merge_set(l, &merge, lower_arm(l, expr, false));
    ir_close(&l->b, branch);
    return merge_end(l, &merge);
}

static Value *lower_operator(Lowerer *l, const Expr *expr) {
    Expr *const *args = expr->args.items;
    if (expr->callee.function) return lower_call(l, expr);
    switch (expr->op) {
    case OPERATOR_AND:
    case OPERATOR_OR: return lower_choice(l, expr);
    case OPERATOR_NOT: return value_scalar(l, ir_unary(&l->b, OP_NOT, lower_scalar(l, args[0], IR_BOOL)));
    case OPERATOR_TRANSPOSE: return value_transposed(l, lower_expr(l, args[0]), expr->type);
    default: return lower_elementwise(l, expr);
    }
}

/* Returns the slice's size. An empty one may lie anywhere. */
static Ir *lower_range(Lowerer *l, const Expr *range, const Value *source, int dimension, Ir **start) {
    const Expr *from = range->args.items[0], *to = range->args.items[1];
    Ir *first = from ? lower_scalar(l, from, IR_INT) : int_constant(l, 1);
    Ir *last = to ? lower_scalar(l, to, IR_INT) : source->sizes[dimension];
    *start = ir_offset(&l->b, first, -1);
    if (!from && !to) return last;
    Ir *is_filled = ir_open_if(&l->b, ir_binary(&l->b, OP_LE, first, last));
    if (from) check_index(l, source, dimension, first);
    if (to) check_index(l, source, dimension, last);
    ir_close(&l->b, is_filled);
    return ir_at_least_zero(&l->b, ir_sub(&l->b, last, *start));
}

static Value *lower_indexing(Lowerer *l, const Expr *expr, Value *source) {
    Axis axes[MAX_RANK] = {0};
    Ir *sizes[MAX_RANK] = {0};
    int rank = 0;
    bool may_grow = false;
    for (int d = 0; d < source->rank; d++) {
        const Expr *index = d + 1 < expr->args.count ? expr->args.items[d + 1] : NULL;
        axes[d] = (Axis){.start = int_constant(l, 0), .from = rank};
        if (!index) {
            sizes[rank++] = source->sizes[d];
        } else if (index->kind == EXPR_RANGE) {
            sizes[rank++] = lower_range(l, index, source, d, &axes[d].start);
        } else if (index->type.array_rank) {
            axes[d].lookup = lower_expr(l, index);
            check_is_set(l, index, axes[d].lookup);
            sizes[rank++] = axes[d].lookup->sizes[0];
            may_grow = true;
        } else {
            axes[d] = (Axis){.start = check_index(l, source, d, lower_scalar(l, index, IR_INT)), .from = -1};
        }
    }
    if (may_grow && rank > 2) check_count(l, sizes, rank);
    return value_reindexed(l, source, expr->type, sizes, axes);
}

Value *lower_place(Lowerer *l, const Expr *expr) {
    if (expr->kind == EXPR_NAME) return bound_value(l, expr->variable);
    if (expr->kind == EXPR_MEMBER) return lower_place(l, expr->args.items[0])->operands[expr->int_value - 1];
    if (expr->kind != EXPR_INDEX) return lower_expr(l, expr);
    return lower_indexing(l, expr, lower_place(l, expr->args.items[0]));
}

static Value *container_of(Lowerer *l, Type type, Value *const *items, int count) {
    if (type_has_parts(type)) {
        Value **parts = new_parts(l, type), **pieces = ARENA_ARRAY(l->arena, Value *, count);
        for (int k = 0; k < type_count_parts(type); k++) {
            for (int i = 0; i < count; i++) pieces[i] = value_component(l, items[i], k);
            parts[k] = container_of(l, type_part(type, k), pieces, count);
        }
        return value_of_parts(l, type, parts);
    }
    const int rank = type_rank(type);
    Ir *sizes[MAX_RANK] = {int_constant(l, count)};
    for (int d = 1; d < rank; d++) sizes[d] = count ? items[0]->sizes[d - 1] : int_constant(l, 0);
    Value *literal = value_allocate(l, type, sizes, NULL);
    for (int i = 0; i < count; i++) {
        Ir *position = int_constant(l, i);
        check_same_sizes(l, sizes + 1, items[i]->sizes, rank - 1, "the items");
        value_assign(l, value_part(l, literal, &position, 1), items[i]);
    }
    return literal;
}

static Value *lower_literal(Lowerer *l, const Expr *expr) {
    Value **items = ARENA_ARRAY(l->arena, Value *, expr->args.count);
    for (int i = 0; i < expr->args.count; i++) items[i] = lower_expr(l, expr->args.items[i]);
    return expr->kind == EXPR_TUPLE ? value_of_parts(l, expr->type, items)
                                    : container_of(l, expr->type, items, expr->args.count);
}

static Value *lower_node(Lowerer *l, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT: return value_scalar(l, int_constant(l, expr->int_value));
    case EXPR_REAL: return value_scalar(l, ir_real(l->module, expr->real_value));
    case EXPR_CALL: return lower_call(l, expr);
    case EXPR_UNARY:
    case EXPR_BINARY: return lower_operator(l, expr);
    case EXPR_TERNARY: return lower_choice(l, expr);
    case EXPR_TUPLE:
    case EXPR_ARRAY:
    case EXPR_ROW: return lower_literal(l, expr);
    default: break;
    }
    assert(expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER);
    Value *place = lower_place(l, expr);
    if (place->rank) return place;
    Value *value = value_settle(l, place);
    check_is_set(l, expr, value);
    return value;
}

Value *lower_expr(Lowerer *l, const Expr *expr) {
    l->depth++;
    Value *value = lower_node(l, expr);
    l->depth--;
    return value;
}
