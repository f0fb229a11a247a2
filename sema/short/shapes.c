/* The types and sizes of rewritten expressions, for the variables that hold derived values. */
#include "sema/short/expansion.h"

#include <string.h>

Expr *typed_copy(Expansion *x, const Expr *expr) {
    Checker *checker = x->checker;
    Diags *const diags = checker->diags;
    const Frame frame = checker->frame;
    Diags ignored = {.arena = x->arena};
    checker->diags = &ignored;
    checker->frame = x->scope;
    Expr *copy = ast_clone_expr(x->arena, expr);
    check_value(checker, copy);
    checker->diags = diags;
    checker->frame = frame;
    return copy;
}

/* Whether the result has the sizes of the first operand of its rank. */
static bool keeps_sizes(const Expr *expr) {
    static const char *const names[] = {"softmax",
                                        "log_softmax",
                                        "cumulative_sum",
                                        "reverse",
                                        "sort_asc",
                                        "sort_desc",
                                        "inverse",
                                        "cholesky_decompose",
                                        "diag_pre_multiply",
                                        "diag_post_multiply",
                                        "quad_form_diag",
                                        "multiply_lower_tri_self_transpose",
                                        "dirichlet_rng",
                                        "multi_normal_rng",
                                        "multi_normal_cholesky_rng",
                                        NULL};
    if (expr->kind != EXPR_CALL) return expr->op != OPERATOR_LEFT_DIV;
    return name_is_among(expr->text, names) || expr->callee.broadcast == BROADCAST_MAP;
}

/* Which argument gives the length of the call's result, or -1. */
static int length_position(const Expr *expr) {
    const Function *function = expr->callee.function;
    if (expr->kind != EXPR_CALL || type_rank(expr->type) != 1 || (function && span_is_users(function->span)))
        return -1;
    if (!strncmp(expr->text, "linspaced_", strlen("linspaced_"))) return 0;
    return strncmp(expr->text, "rep_", strlen("rep_")) ? -1 : 1;
}

/* Appends the sizes of `typed` from `first`, leaving off the last `n_dropped`. */
static bool append_sizes(Expansion *x, const Expr *typed, int first, int n_dropped, ExprList *sizes) {
    ExprList all = {0};
    if (!infer_sizes(x, typed, &all)) return false;
    for (int i = 0; i < all.count; i++)
        if (i >= first && i + n_dropped < all.count) LIST_PUSH(x->arena, *sizes, all.items[i]);
    return true;
}

static bool infer_product(Expansion *x, const Expr *left, const Expr *right, ExprList *sizes) {
    const int n_inner = left->type.base != BASE_VECTOR;
    return append_sizes(x, left, 0, n_inner, sizes) && append_sizes(x, right, n_inner, 0, sizes);
}

bool infer_sizes(Expansion *x, const Expr *typed, ExprList *sizes) {
    *sizes = (ExprList){0};
    const int rank = type_rank(typed->type);
    Expr *const *args = typed->args.items;
    if (!rank) return true;
    if (typed->kind == EXPR_NAME) {
        *sizes = typed->variable->sizes;
        return true;
    }
    if (typed->kind == EXPR_INDEX) {
        const int n_indices = typed->args.count - 1;
        return n_indices > 0 && type_rank(args[0]->type) - n_indices == rank &&
               append_sizes(x, args[0], n_indices, 0, sizes);
    }
    if (typed->kind == EXPR_ROW || typed->kind == EXPR_ARRAY) {
        LIST_PUSH(x->arena, *sizes, ast_int(x->arena, typed->span, typed->args.count));
        return !typed->args.count || append_sizes(x, args[0], 0, 0, sizes);
    }
    if (length_position(typed) >= 0) {
        LIST_PUSH(x->arena, *sizes, args[length_position(typed)]);
        return true;
    }
    if (typed->op == OPERATOR_TRANSPOSE && rank == 2)
        return append_sizes(x, args[0], 1, 0, sizes) && append_sizes(x, args[0], 0, 1, sizes);
    if (typed->op == OPERATOR_MUL && type_rank(args[0]->type) && type_rank(args[1]->type))
        return infer_product(x, args[0], args[1], sizes);
    for (int i = 0; keeps_sizes(typed) && i < typed->args.count; i++)
        if (type_rank(args[i]->type) == rank) return infer_sizes(x, args[i], sizes);
    return false;
}

bool is_known_from_data(const Expansion *x, const Expr *expr) {
    if (!expr) return true;
    for (BlockKind block = BLOCK_PARAMETERS; expr->kind == EXPR_NAME && block < BLOCK_COUNT; block++)
        for (int i = 0; i < x->model->blocks[block].count; i++) {
            const Stmt *stmt = x->model->blocks[block].items[i];
            if (stmt->kind == STMT_DECLARE && !strcmp(stmt->variable->name, expr->text)) return false;
        }
    for (int i = 0; i < expr->args.count; i++)
        if (!is_known_from_data(x, expr->args.items[i])) return false;
    return true;
}
