#include "sema/questions/prior_only.h"

#include "ast/build.h"
#include "sema/questions/terms.h"

static void make_zero(Expr *expr) {
    *expr = (Expr){.kind = EXPR_REAL, .span = expr->span, .type = {.base = BASE_REAL}};
}

/* A sum's terms are made of its own addends, so those of the likelihood can be zeroed where they stand. */
static void drop(Arena *arena, const Term *term) {
    Stmt *stmt = (Stmt *)term->stmt;
    if (!term->value) {
        *stmt = *ast_block(arena, stmt->span, (StmtList){0});
        return;
    }
    const Addends addends = addends_of(arena, term->value);
    for (int i = 0; i < addends.count; i++) {
        Expr *addend = addends.items[i].expr;
        const bool is_own_sign = addend->op == OPERATOR_NEGATE && addend->type.base == BASE_VOID;
        make_zero(is_own_sign ? addend->args.items[0] : addend);
    }
}

bool model_drop_likelihood(Arena *arena, TypedModel *model, BmodError *error) {
    BmodSchema *schema = model->schema;
    if (schema->columns.count && (!schema->rowless_line || model->has_discrete)) return true;
    const Terms *terms = terms_find(arena, model);
    if (!terms_check_known(terms, error)) return false;
    for (int i = 0; i < terms->terms.count; i++)
        if (terms->terms.items[i].role == TERM_LIKELIHOOD) drop(arena, &terms->terms.items[i]);
    schema->is_prior_only = true;
    return true;
}
