/* What turns the density of a transformed outcome into that of the outcome itself. */
#include "sema/questions/deriver.h"

static bool has_formula_of(const Deriver *d, const Expr *expr, const Variable *outcome) {
    return flow_reads(d->terms->flow, expr, outcome, FOLLOW_FORMULAS);
}

/* One Jacobian serves a sum or mixture only if all its parts are densities of the same transform, or all
 * are tail probabilities, and none is weighted. */
static bool is_uniform(const Deriver *d, Expr *addend, const Variate *variate) {
    const ExprList calls = flow_densities(d->terms->flow, addend);
    for (int i = 0; i < calls.count; i++) {
        Expr *written = calls.items[i]->args.items[0];
        const bool is_tail = name_suffix(calls.items[i]->text) >= SUFFIX_LCDF;
        if (variate_of(written).anchor != variate->anchor) continue;
        if (is_tail != variate->is_tail || (!is_tail && !ast_expr_equal(written, variate->written)) ||
            (!is_tail && (addend->op == OPERATOR_MUL || addend->op == OPERATOR_DIV)))
            return false;
    }
    return !has_formula_of(d, addend, variate->anchor);
}

/* A program that adds a formula of its outcome to a density is taken to have added the Jacobian itself. */
static bool needs_jacobian(Deriver *d, const Term *term, const Variate *variate) {
    bool is_transformed = false;
    for (int i = 0; i < term->variates.count; i++)
        is_transformed |= term->variates.items[i].anchor == variate->anchor &&
                          variate_is_rescaled(&term->variates.items[i]);
    if (!is_transformed || variate->is_tail) return false;
    const Addends addends =
        term->density || term->stmt->outcomes.count ? (Addends){0} : addends_of(d->arena, term->value);
    bool corrects_itself = false;
    for (int i = 0; i < addends.count; i++) {
        Expr *addend = addends.items[i].expr;
        if (!flow_densities(d->terms->flow, addend).count)
            corrects_itself |= has_formula_of(d, addend, variate->anchor);
        else if (!is_uniform(d, addend, variate))
            (void)REFUSE(d, term->stmt->span,
                         "bmod cannot tell what Jacobian the transform of %s needs here. Write its "
                         "distribution on its own scale",
                         variate->anchor->name);
    }
    return !corrects_itself;
}

Stmt *add_jacobian_to_total(Deriver *d, const Item *item) {
    const Term *term = item->term;
    Expr *slope =
        needs_jacobian(d, term, item->variate)
            ? variate_log_slope(d->arena, item->variate, ast_name(d->arena, term->stmt->span, "value__"))
            : NULL;
    if (!slope) return NULL;
    Expr *is_atom = term->density ? density_is_atom(d->arena, d->model, term->density, item->written) : NULL;
    if (is_atom && !type_rank(item->variate->written->type))
        slope = EXPR_AT(d, term, "$1 ? 0 : $2", is_atom, slope);
    return each_element(
        d, item, item->raw,
        STMTS_AT(d, term, "total__ += $1;", clauses_density_part(d->arena, term->stmt, slope)));
}

/* A mixture names its outcome once for each component. */
Stmt *add_jacobians_to_total(Deriver *d, const Term *term) {
    StmtList all = {0};
    for (int i = 0; i < term->variates.count; i++) {
        const Variate *variate = &term->variates.items[i];
        bool is_new = variate->anchor;
        for (int k = 0; k < i; k++) is_new = is_new && variate->anchor != term->variates.items[k].anchor;
        const Item item = is_new ? whole_item(d, term, variate) : (Item){0};
        Stmt *jacobian = is_new ? add_jacobian_to_total(d, &item) : NULL;
        if (jacobian) LIST_PUSH(d->arena, all, if_present(d, variate, jacobian, NULL));
    }
    if (term->has_other_variates && lacks_jacobian(d, term->value))
        (void)REFUSE(d, term->stmt->span,
                     "bmod cannot add the Jacobian of a transformed outcome to a sum that was made earlier. "
                     "Write its distribution on its own scale");
    return all.count ? ast_block(d->arena, term->stmt->span, all) : NULL;
}

bool lacks_jacobian(const Deriver *d, Expr *expr) {
    const ExprList calls = flow_densities(d->terms->flow, expr);
    for (int i = 0; i < calls.count; i++) {
        const Variate variate = variate_of(calls.items[i]->args.items[0]);
        if (name_suffix(calls.items[i]->text) < SUFFIX_LCDF && variate_is_rescaled(&variate) &&
            !has_formula_of(d, expr, variate.anchor))
            return true;
    }
    return false;
}
