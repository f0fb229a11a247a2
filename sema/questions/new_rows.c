/* Whether a block-form program means the same on other rows. The short form freezes its reductions, but here
 * centring on mean(x) would silently centre on the new rows. */
#include "sema/questions/derive.h"

#include "ast/build.h"
#include "ast/query.h"
#include "sema/questions/terms.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Terms *terms;
    VariableList changed;
    const Variable *row_count; /* or NULL */
    VariableList per_row;      /* declared inside the loop being read */
    const Variable *counter;   /* of that loop */
    const Expr *fault;
    const Expr *position; /* where a row's position is used as a number */
} Inspector;

static bool has_changed(const Inspector *in, Expr *expr) {
    const Reach reach = flow_reach(in->terms->flow, EXPRS(in->arena, expr), FOLLOW_VALUES);
    for (int i = 0; i < in->changed.count; i++)
        if (reach_has(reach, in->changed.items[i])) return true;
    return false;
}

static bool keeps_rows_apart(const Expr *call) {
    static const char *const functions[] = {"to_matrix", "append_col",       "rep_matrix",        "col",
                                            "row",       "rows_dot_product", "diag_post_multiply"};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(call->text, functions[i])) return true;
    const Function *function = call->callee.function;
    return call->callee.builtin || call->callee.broadcast ||
           (function && suffix_has_variate(name_suffix(function->name)));
}

/* One row of a matrix is a container too, but is not many rows. */
static bool is_one_row(const Expr *expr) {
    if (expr->op == OPERATOR_TRANSPOSE) return is_one_row(expr->args.items[0]);
    if (expr->kind == EXPR_CALL) return !strcmp(expr->text, "row");
    return expr->kind == EXPR_INDEX && expr->args.items[1]->kind != EXPR_RANGE &&
           !type_rank(expr->args.items[1]->type);
}

static bool is_many_rows(const Inspector *in, Expr *expr) {
    return type_rank(expr->type) && !is_one_row(expr) && has_changed(in, expr);
}

static bool has_rows(const Inspector *in, const Variable *variable) {
    return reach_has(flow_reach(in->terms->flow, variable->sizes, FOLLOW_VALUES), in->row_count);
}

static bool is_row_count(const Inspector *in, const Expr *expr) {
    return expr && expr->variable && expr->variable == in->row_count;
}

/* As in x - x[1]. */
static bool picks_fixed_row(const Inspector *in, Expr *expr) {
    Expr *const *args = expr->args.items;
    return expr->kind == EXPR_INDEX && (args[1]->kind == EXPR_INT || is_row_count(in, args[1])) &&
           args[0]->variable && has_rows(in, args[0]->variable) && has_changed(in, args[0]);
}

static bool mixes_rows(const Inspector *in, Expr *expr) {
    const bool is_call = expr->kind == EXPR_CALL;
    const bool is_real = expr->type.base == BASE_REAL && !type_rank(expr->type);
    for (int i = 0; i < expr->args.count; i++) {
        Expr *arg = expr->args.items[i];
        if (is_row_count(in, arg) && expr->kind != EXPR_INDEX &&
            (is_real || (expr->kind == EXPR_BINARY && expr->type.base != BASE_INT)))
            return true;
        if (is_call && !keeps_rows_apart(expr) && is_many_rows(in, arg)) return true;
    }
    /* A matrix product sums over the rows of its right operand, or over those of a transposed left one. */
    if (expr->op == OPERATOR_MUL && expr->callee.function) {
        Expr *left = expr->args.items[0], *right = expr->args.items[1];
        if (is_many_rows(in, right) || (left->op == OPERATOR_TRANSPOSE && is_many_rows(in, left)))
            return true;
    }
    return picks_fixed_row(in, expr);
}

static void inspect_expr(void *context, Expr *expr) {
    Inspector *in = context;
    if (!in->fault && mixes_rows(in, expr)) in->fault = expr;
}

static void inspect_constant(void *context, Stmt *stmt) {
    Inspector *in = context;
    const Variable *variable = defined_by(stmt);
    if (!in->fault && variable && variable->is_top_level && !has_rows(in, variable) &&
        has_changed(in, stmt->value))
        in->fault = stmt->value;
}

static void inspect_in_loop(void *context, Stmt *stmt) {
    Inspector *in = context;
    if (stmt->variable) LIST_PUSH(in->arena, in->per_row, stmt->variable);
    if (in->fault || stmt->kind != STMT_ASSIGN) return;
    const Variable *variable = ast_root(stmt->left)->variable;
    if (!is_listed(in->per_row, variable) && !is_listed(in->terms->accumulators, variable) &&
        !has_rows(in, variable) && has_changed(in, stmt->value) &&
        flow_reads(in->terms->flow, stmt->value, variable, FOLLOW_VALUES))
        in->fault = stmt->value;
}

/* Whether it is the loop's counter, or an int made from it other than by indexing. */
static bool counts_rows(const Inspector *in, const Expr *expr) {
    if (expr->kind == EXPR_INDEX || expr->type.base != BASE_INT) return false;
    for (int i = 0; i < expr->args.count; i++)
        if (expr->args.items[i] && counts_rows(in, expr->args.items[i])) return true;
    return expr->variable == in->counter;
}

/* As in a + b * n. */
static void inspect_position(void *context, Expr *expr) {
    Inspector *in = context;
    if (expr->kind == EXPR_INDEX || expr->type.base != BASE_REAL) return;
    for (int i = 0; i < expr->args.count && !in->position; i++)
        if (expr->args.items[i] && counts_rows(in, expr->args.items[i])) in->position = expr;
}

/* Finds a value that is carried from row to row, as a running sum is. */
static void inspect_loop(void *context, Stmt *stmt) {
    Inspector *in = context;
    const Reach extent = flow_reach(in->terms->flow, stmt_controls(in->arena, stmt), FOLLOW_ANYTHING);
    if (stmt->kind == STMT_IF || !reach_has(extent, in->row_count)) return;
    const bool is_over_columns = stmt->kind == STMT_FOR && stmt->upper->callee.builtin == BUILTIN_COLS;
    in->per_row.count = 0;
    if (is_over_columns) return;
    visit_stmts(stmt, inspect_in_loop, in);
    in->counter = stmt->kind == STMT_FOR ? stmt->variable : NULL;
    if (in->counter) visit_exprs(stmt, inspect_position, in);
}

static void find_changed(Inspector *in, const TypedModel *model, BmodWords names) {
    for (int i = 0; i < model->blocks[BLOCK_DATA].count; i++) {
        Variable *variable = model->blocks[BLOCK_DATA].items[i]->variable;
        if (variable && variable->sizes.count && bmod_has_word(&names, variable->name))
            LIST_PUSH(in->arena, in->changed, variable);
    }
    for (const Term *term = in->terms->terms.items; term < in->terms->terms.items + in->terms->terms.count;
         term++)
        if (term->outcomes.count && term->outcomes.items[0]->sizes.count)
            in->row_count = term->outcomes.items[0]->sizes.items[0]->variable;
}

bool model_takes_new_rows(Arena *arena, TypedModel *model, BmodWords changed, BmodError *error) {
    Inspector in = {.arena = arena, .terms = terms_find(arena, model)};
    find_changed(&in, model, changed);
    if (!in.changed.count) return true;
    for (int i = 0; i < model->blocks[BLOCK_PARAMETERS].count; i++) {
        const Stmt *stmt = model->blocks[BLOCK_PARAMETERS].items[i];
        if (stmt->variable && has_rows(&in, stmt->variable))
            return refuse_at(stmt->span, error,
                             "this parameter belongs to the rows that were fitted, not to new ones");
    }
    Stmt fixed = {.kind = STMT_BLOCK, .statements = model->blocks[BLOCK_TRANSFORMED_DATA]};
    Stmt all = {.kind = STMT_BLOCK,
                .statements = STMTS(arena, &fixed, ast_block(arena, fixed.span, in.terms->body))};
    visit_stmts(&fixed, inspect_constant, &in);
    visit_stmts(&all, inspect_loop, &in);
    visit_exprs(&all, inspect_expr, &in);
    if (in.position && !in.fault)
        return refuse_at(in.position->span, error,
                         "this uses a row's position, which would start again at 1 in new rows. Pass the "
                         "position in as a column, or use `row` in the short form");
    return !in.fault ||
           refuse_at(in.fault->span, error,
                     "this may depend on all the rows together, and so would differ from what was fitted. "
                     "Pass such values in as data, or use the short form");
}
