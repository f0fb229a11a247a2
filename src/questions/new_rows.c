/* Whether a block-form program means the same on other rows. The short form freezes its reductions, but here
 * centring on mean(x) would silently centre on the new rows. */
#include "questions/derive.h"

#include "ast/build.h"
#include "questions/terms.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Terms *terms;
    VariableList changed;
    const Variable *row_count; /* or NULL */
    const Expr *fault;
} Inspector;

static bool has_changed(const Inspector *in, Expr *expr) {
    const Reach reach = flow_reach(in->terms->flow, EXPRS(in->arena, expr), FOLLOW_VALUES);
    for (int i = 0; i < in->changed.count; i++)
        if (reach_has(reach, in->changed.items[i])) return true;
    return false;
}

static bool keeps_rows_apart(const Expr *call) {
    static const char *const functions[] = {
        "to_matrix", "append_col",  "rep_matrix",       "col",
        "row",       "dot_product", "rows_dot_product", "diag_post_multiply"};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(call->text, functions[i])) return true;
    return call->callee.builtin || call->callee.broadcast || suffix_has_variate(name_suffix(call->text));
}

/* One row of a matrix is a container too, but is not many rows. */
static bool is_one_row(const Expr *expr) {
    return expr->kind == EXPR_INDEX && expr->args.items[1]->kind != EXPR_RANGE &&
           !type_rank(expr->args.items[1]->type);
}

static void inspect_call(void *context, Expr *call) {
    Inspector *in = context;
    if (call->kind != EXPR_CALL || in->fault || keeps_rows_apart(call)) return;
    for (int i = 0; i < call->args.count; i++) {
        Expr *arg = call->args.items[i];
        if (type_rank(arg->type) && !is_one_row(arg) && has_changed(in, arg)) in->fault = call;
    }
}

static bool has_rows(const Inspector *in, const Variable *variable) {
    return reach_has(flow_reach(in->terms->flow, variable->sizes, FOLLOW_VALUES), in->row_count);
}

static void inspect_assignment(void *context, Stmt *stmt) {
    Inspector *in = context;
    const Variable *variable = stmt->kind == STMT_ASSIGN ? assigned_root(stmt)->variable : stmt->variable;
    if (!in->fault && variable && variable->is_top_level && !has_rows(in, variable) &&
        has_changed(in, stmt->value))
        in->fault = stmt->value;
}

static void find_changed(Inspector *in, const TypedModel *model, BmodWords names) {
    for (int i = 0; i < model->blocks[BLOCK_DATA].count; i++) {
        Variable *variable = model->blocks[BLOCK_DATA].items[i]->variable;
        for (int k = 0; variable && variable->sizes.count && k < names.count; k++)
            if (!strcmp(variable->name, names.items[k])) LIST_PUSH(in->arena, in->changed, variable);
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
    visit_stmts(&fixed, inspect_assignment, &in);
    visit_exprs(&fixed, inspect_call, &in);
    visit_exprs(&(Stmt){.kind = STMT_BLOCK, .statements = in.terms->body}, inspect_call, &in);
    return !in.fault ||
           refuse_at(in.fault->span, error,
                     "this may depend on all the rows together, and so would differ from what was fitted. "
                     "Pass such values in as data, or use the short form");
}
