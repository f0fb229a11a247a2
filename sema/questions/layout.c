/* What each term becomes while a program is laying out: a list of the elements that it is about. */
#include "sema/questions/deriver.h"

#include <math.h>

/* Each arm of a branch on the parameters counts for half. */
static Expr *weight_of(const Deriver *d, const Term *term) {
    int n_branches = 0;
    for (int i = 0; i < term->controls.count; i++)
        n_branches += flow_varies(d->terms->flow, term->controls.items[i]);
    return ast_real(d->arena, term->stmt->span, ldexp(1, -n_branches));
}

static Stmt *list_elements(Deriver *d, const Item *item) {
    const bool is_raw = d->derived->subjects.items[item->subject->int_value].is_raw;
    Stmt *note = STMTS_AT(d, item->term, "note_element_rng($1, key__, value__, $2);", item->subject,
                          weight_of(d, item->term));
    Expr *observed = is_raw ? item->raw : item->written;
    Stmt *list = each_element(d, item, item->term->role == TERM_PRIOR ? item->key : observed, note);
    Stmt *observation = item->term->role == TERM_PRIOR ? NULL : list_observation(d, item);
    return observation ? ast_block(d->arena, list->span, STMTS(d->arena, list, observation)) : list;
}

static Stmt *list_point(Deriver *d, const Item *item) {
    return pattern_stmts(d->arena, item->term->stmt->span, "note_point_rng($1, first_key($2)); @",
                         EXPRS(d->arena, item->subject, item->key), list_elements(d, item));
}

/* Where it is not known which elements a likelihood is about, all of them count. */
static Stmt *list_whole(Deriver *d, const Term *term, const Variable *outcome) {
    Expr *name = ast_name(d->arena, outcome->span, outcome->name);
    name->variable = (Variable *)outcome;
    name->type = outcome->type;
    const Variate variate = variate_of(name);
    const Item item = whole_item(d, term, &variate);
    return list_elements(d, &item);
}

static Stmt *lay_out_likelihood(Deriver *d, const Term *term) {
    const DeriveKind kind = d->request.kind;
    const bool has_points = kind == DERIVE_POINTWISE && !d->uses_own_points;
    if (term->density && term->variates.items[0].anchor)
        return each_item(d, term, has_points ? list_point : list_elements, true);
    StmtList lists = {0};
    for (int i = 0; i < term->variates.count; i++) {
        if (!term->variates.items[i].anchor) continue;
        const Item item = whole_item(d, term, &term->variates.items[i]);
        const bool is_point = has_points && (!i || term->variates.items[0].presence);
        LIST_PUSH(
            d->arena, lists,
            if_present(d, item.variate, is_point ? list_point(d, &item) : list_elements(d, &item), NULL));
    }
    for (int i = 0; term->has_other_variates && i < term->outcomes.count; i++)
        LIST_PUSH(d->arena, lists, list_whole(d, term, term->outcomes.items[i]));
    return lists.count ? ast_block(d->arena, term->stmt->span, lists) : NULL;
}

Stmt *lay_out_term(Deriver *d, const Term *term) {
    if (term->role == TERM_LIKELIHOOD && d->request.kind != DERIVE_PRIOR_DRAW &&
        d->request.kind < DERIVE_NORMALISER)
        return lay_out_likelihood(d, term);
    if (!is_asked_about(d, term)) return NULL;
    if (flow_any_varies(d->terms->flow, term->controls))
        return REFUSE(d, term->stmt->span, "whether this prior applies depends on the parameters");
    return term->density && term->variates.items[0].anchor ? each_item(d, term, list_elements, true) : NULL;
}
