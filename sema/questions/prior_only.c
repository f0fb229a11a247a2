#include "sema/questions/prior_only.h"

#include "ast/build.h"
#include "sema/questions/terms.h"
#include "sema/schema.h"

static void make_zero(Expr *expr) {
    *expr = (Expr){.kind = EXPR_REAL, .span = expr->span, .type = {BASE_REAL, 0}};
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
    json_t *schema = json_loads(model->schema, 0, NULL);
    const bool omits_rows =
        json_object_get(schema, "columns") && (!json_object_get(schema, "rowless") || model->has_discrete);
    const Terms *terms = omits_rows ? NULL : terms_find(arena, model);
    const bool is_known = !terms || terms_check_known(terms, error);
    if (!terms || !is_known) {
        json_decref(schema);
        return is_known;
    }
    for (int i = 0; i < terms->terms.count; i++)
        if (terms->terms.items[i].role == TERM_LIKELIHOOD) drop(arena, &terms->terms.items[i]);
    json_object_set_new(schema, "prior_only", json_true());
    model->schema = schema_finish(arena, schema, model->blocks);
    return true;
}
