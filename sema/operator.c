/* The types of operators. Those that are not elementwise arithmetic become calls of the library. */
#include "ast/comparisons.h"
#include "sema/checker.h"

static Type call_library(Checker *checker, Expr *expr, const char *name) {
    const Type *types = types_of(checker, expr->args);
    Match match = overload_match(checker, name, types, expr->args.count, true);
    if (!match.definition) return TYPE_ERROR;
    expr->callee = overload_use(checker, match, types);
    return expr->callee.result;
}

/* For an operation of linear algebra, which is never one of elements. */
static Type call_whole(Checker *checker, Expr *expr, const char *name) {
    const Type result = call_library(checker, expr, name);
    return expr->callee.broadcast ? TYPE_ERROR : result;
}

Type check_unary(Checker *checker, Expr *expr) {
    Expr *operand = expr->args.items[0];
    if (expr->op == OPERATOR_NOT) {
        check_condition(checker, operand);
        return TYPE_INT;
    }
    Type type = check_value(checker, operand);
    if (type.base == BASE_TUPLE) {
        CHECK_ERROR(checker, expr->span, "a tuple has no arithmetic; use its members, as in t.1");
        return TYPE_ERROR;
    }
    if (expr->op == OPERATOR_NEGATE && type.is_complex) return call_library(checker, expr, "minus");
    if (expr->op == OPERATOR_PLUS) {
        *expr = *operand;
        return type;
    }
    if (expr->op == OPERATOR_NEGATE || type_is_error(type)) return type;
    if (!type_is_linear(type)) {
        CHECK_ERROR(checker, expr->span, "only vectors and matrices can be transposed, but this is %s",
                    type_name(checker->arena, type));
        return TYPE_ERROR;
    }
    if (type.base != BASE_MATRIX) type.base = type.base == BASE_VECTOR ? BASE_ROW_VECTOR : BASE_VECTOR;
    return type;
}

static Type scalar_result(Checker *checker, Expr *expr, bool are_ints) {
    if (expr->op == OPERATOR_ELT_MUL) expr->op = OPERATOR_MUL;
    if (expr->op == OPERATOR_ELT_DIV) expr->op = OPERATOR_DIV;
    if (expr->op == OPERATOR_DIV && are_ints && !checker_in_library(checker))
        diag_add(checker->diags, DIAG_WARNING, expr->span,
                 "dividing two ints drops the remainder; write '%%/%%' if that is meant, or make one a real");
    switch (expr->op) {
    case OPERATOR_ADD:
    case OPERATOR_SUB:
    case OPERATOR_MUL:
    case OPERATOR_DIV: return are_ints ? TYPE_INT : TYPE_REAL;
    case OPERATOR_MOD:
    case OPERATOR_INT_DIV: return are_ints ? TYPE_INT : TYPE_ERROR;
    case OPERATOR_LEFT_DIV: return TYPE_ERROR;
    default: return TYPE_INT; /* comparisons */
    }
}

static Type linear_result(Checker *checker, Expr *expr, Type left, Type right) {
    bool has_scalar = type_is_scalar(left) || type_is_scalar(right);
    Type container = type_is_scalar(left) ? right : left;
    switch (expr->op) {
    case OPERATOR_ADD:
    case OPERATOR_SUB:
    case OPERATOR_ELT_MUL:
    case OPERATOR_ELT_DIV: return has_scalar || type_equal(left, right) ? container : TYPE_ERROR;
    case OPERATOR_MUL: return has_scalar ? container : call_whole(checker, expr, "multiply");
    case OPERATOR_DIV: return has_scalar ? container : call_whole(checker, expr, "mdivide_right");
    case OPERATOR_LEFT_DIV: return call_whole(checker, expr, "mdivide_left");
    default: return TYPE_ERROR;
    }
}

/* The shapes are those of real arithmetic, and the elements are the library's. */
static Type complex_result(Checker *checker, Expr *expr, Type left, Type right) {
    const bool has_scalar = !type_rank(left) || !type_rank(right);
    if (left.array_rank || right.array_rank) return TYPE_ERROR;
    switch (expr->op) {
    case OPERATOR_ADD: return call_library(checker, expr, "complex_sum");
    case OPERATOR_SUB: return call_library(checker, expr, "complex_difference");
    case OPERATOR_ELT_MUL: return call_library(checker, expr, "complex_product");
    case OPERATOR_ELT_DIV: return call_library(checker, expr, "complex_quotient");
    case OPERATOR_MUL:
        return has_scalar ? call_library(checker, expr, "complex_product")
                          : call_whole(checker, expr, "multiply");
    case OPERATOR_DIV:
        return has_scalar ? call_library(checker, expr, "complex_quotient")
                          : call_whole(checker, expr, "mdivide_right");
    case OPERATOR_EQ:
    case OPERATOR_NE:
        if (type_rank(left) || type_rank(right)) return TYPE_ERROR;
        return call_library(checker, expr, expr->op == OPERATOR_EQ ? "logical_eq" : "logical_neq");
    default: return TYPE_ERROR;
    }
}

static const char *advice(Operator op, Type left, Type right) {
    if (type_has_parts(left) || type_has_parts(right)) return "";
    if (operator_compares(op)) return "; compare the elements in a loop";
    if (op == OPERATOR_MOD || op == OPERATOR_INT_DIV) return "; it takes two ints";
    if (left.array_rank || right.array_rank)
        return "; arrays have no arithmetic, so use to_vector() or a loop";
    if (op == OPERATOR_MUL && type_equal(left, right)) return "; '.*' works element by element";
    if (op == OPERATOR_DIV && type_rank(right) == 1) return "; './' works element by element";
    return type_rank(left) == 1 && type_rank(right) == 1 ? "; transpose one with '" : "";
}

/* Blocks and functions keep Stan's meaning. The short form has dealt with its own by now. */
static void warn_of_slip(Checker *checker, const Expr *expr) {
    if (checker_in_library(checker)) return;
    const char *slip =
        comparison_is_chain(expr)
            ? "as in Stan, this compares the 0 or 1 of the first comparison with the last term; "
              "for both comparisons, join them with '&&', as in 'a < x && x < b'"
            : comparison_slip(checker->arena, expr);
    if (slip) diag_add(checker->diags, DIAG_WARNING, expr->span, "%s", slip);
}

Type check_binary(Checker *checker, Expr *expr) {
    warn_of_slip(checker, expr);
    if (expr->op == OPERATOR_OR || expr->op == OPERATOR_AND) {
        check_condition(checker, expr->args.items[0]);
        check_condition(checker, expr->args.items[1]);
        return TYPE_INT;
    }
    Type left = check_value(checker, expr->args.items[0]);
    Type right = check_value(checker, expr->args.items[1]);
    Type result = TYPE_ERROR;
    if (type_is_error(left) || type_is_error(right)) return result;
    if (expr->op == OPERATOR_POW || expr->op == OPERATOR_ELT_POW)
        result = call_library(checker, expr, "pow");
    else if (type_has_parts(left) || type_has_parts(right))
        result = complex_result(checker, expr, left, right);
    else if (type_is_scalar(left) && type_is_scalar(right))
        result = scalar_result(checker, expr, left.base == BASE_INT && right.base == BASE_INT);
    else if (!left.array_rank && !right.array_rank)
        result = linear_result(checker, expr, left, right);
    if (type_is_error(result))
        CHECK_ERROR(checker, expr->span, "there is no %s %s %s%s", type_name(checker->arena, left),
                    operator_name(expr->op), type_name(checker->arena, right), advice(expr->op, left, right));
    return result;
}
