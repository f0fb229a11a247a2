/* Warns of a `~` under a branch that depends on a parameter. Stan drops such a statement's constant terms
 * although they then differ between the branches; bmod keeps them, so the two posteriors can differ.
 * Also warns of `to_int` of a parameter. */
#include "sema/checker.h"

#include <string.h>

typedef struct {
    Diags *diags; /* NULL while dependence is still spreading */
    bool has_spread, warns_of_rounding;
} Search;

static bool depends(const Expr *expr) {
    if (!expr || builtin_is_size(expr->callee.builtin)) return false;
    if (expr->variable)
        return expr->variable->block == BLOCK_PARAMETERS || expr->variable->depends_on_parameter;
    for (int i = 0; i < expr->args.count; i++)
        if (depends(expr->args.items[i])) return true;
    return expr->callee.builtin == BUILTIN_TARGET;
}

/* The density would have steps, which no gradient shows. */
static void warn_of_rounding(Diags *diags, const Expr *expr) {
    if (!expr) return;
    LIST_EACH (arg, expr->args) warn_of_rounding(diags, *arg);
    const Function *function = expr->callee.function;
    if (expr->kind == EXPR_CALL && function && span_is_library(function->span) &&
        !strcmp(function->name, "to_int") && depends(expr))
        diag_add(diags, DIAG_WARNING, expr->span,
                 "to_int of a parameter puts steps in the density; Stan refuses it");
}

static void visit(Search *search, const Stmt *stmt, bool in_branch) {
    if (!stmt) return;
    if (stmt->kind == STMT_TILDE && in_branch && search->diags)
        diag_add(search->diags, DIAG_WARNING, stmt->span,
                 "whether this runs depends on a parameter, so its constant terms matter; they are kept, "
                 "whereas Stan drops them");
    const Expr *const parts[] = {stmt->left, stmt->value, stmt->lower, stmt->upper};
    for (int i = 0; search->warns_of_rounding && i < COUNT_OF(parts); i++)
        warn_of_rounding(search->diags, parts[i]);
    bool is_dependent = depends(stmt->value) || depends(stmt->lower) || depends(stmt->upper);
    Variable *written = stmt->kind == STMT_ASSIGN ? ast_root(stmt->left)->variable : stmt->variable;
    if (written && !written->depends_on_parameter && (is_dependent || in_branch))
        written->depends_on_parameter = search->has_spread = true;
    in_branch |= is_dependent && stmt->kind != STMT_FOREACH;
    visit(search, stmt->body, in_branch);
    visit(search, stmt->otherwise, in_branch);
    for (int i = 0; i < stmt->statements.count; i++) visit(search, stmt->statements.items[i], in_branch);
}

static bool visit_model(const TypedModel *model, Diags *diags) {
    Search search = {.diags = diags, .warns_of_rounding = diags && !model->checker->is_generated};
    for (BlockKind block = BLOCK_TRANSFORMED_PARAMETERS; block <= BLOCK_MODEL; block++)
        for (int i = 0; i < model->blocks[block].count; i++)
            visit(&search, model->blocks[block].items[i], false);
    return search.has_spread;
}

void warn_of_dependent_branches(Checker *checker, const TypedModel *model) {
    while (visit_model(model, NULL)) continue;
    visit_model(model, checker->diags);
}
