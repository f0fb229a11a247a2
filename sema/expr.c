/* The types of expressions, other than operators and calls. */
#include "sema/checker.h"

static const char *name_of(const Checker *checker, Type type) { return type_name(checker->arena, type); }

static Type check_int(Checker *checker, const Expr *expr) {
    if (expr->int_value <= INT32_MAX || checker_in_library(checker)) return TYPE_INT;
    CHECK_ERROR(checker, expr->span, "an int is at most %d; add '.0' to make this a real", INT32_MAX);
    return TYPE_ERROR;
}

static Type check_name(Checker *checker, Expr *expr) {
    const Binding *binding = scope_find(checker, expr->text);
    if (binding) {
        expr->variable = binding->variable;
        return binding->variable->type;
    }
    for (Definition *at = NULL; !checker_in_library(checker) && (at = table_next(checker, expr->text, at));) {
        if (at->is_library) continue;
        expr->callee = overload_use(checker, (Match){.definition = at}, NULL);
        return (Type){.base = BASE_FUNCTION};
    }
    explain_unknown_variable(checker, expr);
    return TYPE_ERROR;
}

/* The type that all of args[first...] convert to. */
static Type check_alike(Checker *checker, const Expr *expr, int first, const char *what) {
    Type common = check_value(checker, expr->args.items[first]);
    for (int i = first + 1; i < expr->args.count; i++) {
        Type type = check_value(checker, expr->args.items[i]);
        const Type joined = type_common(checker->arena, common, type);
        if (type_is_error(joined) && !type_is_error(common) && !type_is_error(type))
            CHECK_ERROR(checker, expr->args.items[i]->span, "%s must have one type, but this is %s after %s",
                        what, name_of(checker, type), name_of(checker, common));
        common = joined;
    }
    return common;
}

static Type check_array(Checker *checker, const Expr *expr) {
    Type type = check_alike(checker, expr, 0, "the elements of an array");
    if (!type_is_error(type)) type.array_rank++;
    return type;
}

static Type check_row(Checker *checker, const Expr *expr) {
    Type element = expr->args.count ? check_alike(checker, expr, 0, "the elements of [...]") : TYPE_REAL;
    const Type real = type_as_complex(element, false);
    if (type_is_scalar(real)) return (Type){BASE_ROW_VECTOR, 0, .is_complex = element.is_complex};
    if (type_equal(real, (Type){.base = BASE_ROW_VECTOR}))
        return (Type){BASE_MATRIX, 0, .is_complex = element.is_complex};
    if (!type_is_error(element))
        CHECK_ERROR(checker, expr->span, "[...] holds numbers or row vectors, not %s",
                    name_of(checker, element));
    return TYPE_ERROR;
}

/* An index has the type int if it picks one element, and array[] int if it keeps the dimension. */
static Type check_index(Checker *checker, Expr *index) {
    if (index->kind == EXPR_RANGE) {
        check_typed(checker, index->args.items[0], TYPE_INT, "the start of a range");
        check_typed(checker, index->args.items[1], TYPE_INT, "the end of a range");
        index->type = (Type){.base = BASE_INT, .array_rank = 1};
        return index->type;
    }
    Type type = check_value(checker, index);
    if (type_is_error(type) || (type.base == BASE_INT && type.array_rank <= 1)) return type;
    CHECK_ERROR(checker, index->span, "an index must be an int, an array of ints or a range, but this is %s",
                name_of(checker, type));
    return TYPE_ERROR;
}

static Type indexed_type(Type type, const bool *is_dropped) {
    const bool *inner = is_dropped + type.array_rank;
    Type result = type;
    for (int i = 0; i < type.array_rank; i++) result.array_rank -= is_dropped[i];
    if (type.base == BASE_MATRIX && inner[0] != inner[1])
        result.base = inner[0] ? BASE_ROW_VECTOR : BASE_VECTOR;
    else if (type_rank(type) > type.array_rank && inner[0])
        result.base = BASE_REAL;
    return result;
}

static Type check_indexing(Checker *checker, const Expr *expr) {
    Type type = check_value(checker, expr->args.items[0]);
    int n_indices = expr->args.count - 1;
    bool is_dropped[MAX_RANK] = {false};
    for (int i = 0; i < n_indices; i++) {
        Type index = check_index(checker, expr->args.items[i + 1]);
        if (type_is_error(index)) type = TYPE_ERROR;
        if (i < MAX_RANK) is_dropped[i] = index.array_rank == 0;
    }
    if (type_is_error(type)) return type;
    if (n_indices <= type_rank(type)) return indexed_type(type, is_dropped);
    if (type_rank(type) == 0)
        CHECK_ERROR(checker, expr->span, "this is a single %s, so it cannot be indexed",
                    name_of(checker, type));
    else
        CHECK_ERROR(checker, expr->span, "too many indices: %s takes at most %d, but %d were given",
                    name_of(checker, type), type_rank(type), n_indices);
    return TYPE_ERROR;
}

static Type check_tuple(Checker *checker, const Expr *expr) {
    LIST_EACH (member, expr->args) check_value(checker, *member);
    return type_tuple(checker->arena, types_of(checker, expr->args), expr->args.count);
}

static Type check_member(Checker *checker, const Expr *expr) {
    const Type type = check_value(checker, expr->args.items[0]);
    if (type_is_error(type)) return type;
    if (type.base != BASE_TUPLE || type.array_rank)
        CHECK_ERROR(checker, expr->span, "only a tuple has numbered members, but this is %s",
                    name_of(checker, type));
    else if (expr->int_value < 1 || expr->int_value > type_count_parts(type))
        CHECK_ERROR(checker, expr->span, "the members of %s are numbered from 1 to %d",
                    name_of(checker, type), type_count_parts(type));
    else
        return type_part(type, (int)expr->int_value - 1);
    return TYPE_ERROR;
}

static Type type_of(Checker *checker, Expr *expr) {
    switch (expr->kind) {
    case EXPR_INT: return check_int(checker, expr);
    case EXPR_REAL: return TYPE_REAL;
    case EXPR_STRING: return (Type){.base = BASE_STRING};
    case EXPR_NAME: return check_name(checker, expr);
    case EXPR_CALL: check_call(checker, expr); return expr->type;
    case EXPR_UNARY: return check_unary(checker, expr);
    case EXPR_BINARY: return check_binary(checker, expr);
    case EXPR_TERNARY:
        check_condition(checker, expr->args.items[0]);
        return check_alike(checker, expr, 1, "both results of '?:'");
    case EXPR_INDEX: return check_indexing(checker, expr);
    case EXPR_RANGE: return check_index(checker, expr);
    case EXPR_ARRAY: return check_array(checker, expr);
    case EXPR_ROW: return check_row(checker, expr);
    case EXPR_TUPLE: return check_tuple(checker, expr);
    case EXPR_MEMBER: return check_member(checker, expr);
    }
    return TYPE_ERROR;
}

Type check_expr(Checker *checker, Expr *expr) {
    expr->type = type_of(checker, expr);
    if (type_has_parts(expr->type) && checker->is_short && !checker->frame.definition) {
        CHECK_ERROR(checker, expr->span, "this is %s, which the short form has only inside functions",
                    name_of(checker, expr->type));
        expr->type = TYPE_ERROR;
    } else if (type_deepest_rank(expr->type) > MAX_RANK) {
        CHECK_ERROR(checker, expr->span, "a value can have at most %d dimensions", MAX_RANK);
        expr->type = TYPE_ERROR;
    }
    return expr->type;
}

Type check_value(Checker *checker, Expr *expr) {
    Type type = check_expr(checker, expr);
    if (type_is_value(type) || type_is_error(type)) return type;
    if (type.base == BASE_STRING)
        CHECK_ERROR(checker, expr->span, "text is allowed only in print, reject and fatal_error");
    else
        CHECK_ERROR(checker, expr->span, "'%s' %s", expr->text,
                    type.base == BASE_VOID ? "returns no value"
                                           : "is a function; call it with its arguments");
    expr->type = TYPE_ERROR;
    return TYPE_ERROR;
}

Type check_numbers(Checker *checker, Expr *expr, const char *what) {
    if (!type_has_parts(check_value(checker, expr))) return expr->type;
    CHECK_ERROR(checker, expr->span, "%s must be of ints or reals, but this is %s", what,
                name_of(checker, expr->type));
    expr->type = TYPE_ERROR;
    return TYPE_ERROR;
}

void check_typed(Checker *checker, Expr *expr, Type wanted, const char *what) {
    if (!expr || type_converts(check_value(checker, expr), wanted)) return;
    CHECK_ERROR(checker, expr->span, "%s must be %s, but this is %s", what, name_of(checker, wanted),
                name_of(checker, expr->type));
}

void check_condition(Checker *checker, Expr *expr) {
    Type type = check_numbers(checker, expr, "a condition");
    if (type_rank(type) > 0)
        CHECK_ERROR(checker, expr->span, "a condition must be a single number, but this is %s",
                    name_of(checker, type));
    if (!type_equal(type, TYPE_REAL)) return;
    Expr *zero = ast_real(checker->arena, expr->span, 0),
         *value = arena_copy(checker->arena, expr, 1, sizeof *expr);
    zero->type = TYPE_REAL;
    *expr = *ast_binary(checker->arena, expr->span, OPERATOR_NE, value, zero);
    expr->type = TYPE_INT;
}
