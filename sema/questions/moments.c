/* What each term becomes in the programs that give expected values and variances. */
#include "sema/questions/deriver.h"

static const char *moment_ending(const Deriver *d) {
    return d->request.kind == DERIVE_MEANS ? "_mean" : "_variance";
}

static bool is_truncated(const Term *term) {
    return term->density && (term->density->lower || term->density->upper);
}

Expr *element_key(const Deriver *d, const Item *item) {
    const bool is_one_number = item->term->density->has_scalar_items && !type_rank(item->variate->raw->type);
    return is_one_number ? item->key : ast_name(d->arena, item->term->stmt->span, "key__");
}

/* Hands over value__, or keeps it for a sum over nodes. */
static Stmt *hand_over(const Deriver *d, const Item *item, bool is_variance, Expr *value) {
    return d->request.summed.count && !d->request.is_conditional
               ? keep_moment(d, item, is_variance, value)
               : STMTS_AT(d, item->term, "note_rng($1, $3, $2);", item->subject, value, element_key(d, item));
}

static Stmt *hand_over_moment(const Deriver *d, const Item *item, bool is_variance) {
    Expr *value = ast_name(d->arena, item->term->stmt->span, "value__");
    if (!is_variance) value = as_answered(d, item->variate, value);
    Expr *moment = is_truncated(item->term)
                       ? EXPR_AT(d, item->term, is_variance ? "moments__[2]" : "moments__[1]", NULL)
                       : item_call(d, item, is_variance ? "_variance" : "_mean", NULL);
    return each_element(d, item, moment, hand_over(d, item, is_variance, value));
}

static Stmt *write_own_expectation(Deriver *d, const Item *item) {
    const Span span = item->term->stmt->span;
    Stmt *put = hand_over(d, item, false, ast_name(d->arena, span, "value__"));
    return with_evidence(d, item,
                         pattern_stmts(d->arena, span, "real key__ = first_key($1); real value__ = $2; @",
                                       EXPRS(d->arena, item->key, own_expectation(d, item)), put));
}

/* A stand-in for a missing value may lie outside the support. */
static Stmt *write_given_density(Deriver *d, const Item *weighted) {
    const Item plain = without_weight(d, weighted), *item = &plain;
    Expr *density = item_log_likelihood(d, item);
    if (!density) return NULL;
    return pattern_stmts(
        d->arena, item->term->stmt->span,
        "if (is_given_rng($1, first_key($2))) { real total__ = $3; @ note_rng($1, first_key($2), total__); }",
        EXPRS(d->arena, item->subject, item->key, density), add_jacobian_to_total(d, item));
}

/* A variance over summed parameters needs the means too. */
static Stmt *write_item_moment(Deriver *d, const Item *item) {
    const bool is_variance = d->request.kind == DERIVE_VARIANCES;
    StmtList moments = STMTS(d->arena, hand_over_moment(d, item, is_variance));
    if (is_variance && d->request.summed.count)
        LIST_PUSH(d->arena, moments, hand_over_moment(d, item, false));
    Stmt *all = ast_block(d->arena, item->term->stmt->span, moments);
    return with_evidence(d, item, is_truncated(item->term) ? with_truncated_moments(d, item, all) : all);
}

Stmt *write_moment(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD) return draw_parameter(d, term);
    if (has_own_expectation(d, term)) {
        const bool is_density = d->request.expectation == EXPECT_LOG_DENSITY;
        return check_outcome(d, term, NULL, NULL)
                   ? each_item(d, term, is_density ? write_given_density : write_own_expectation, false)
                   : NULL;
    }
    /* Between two bounds, any distribution has moments. */
    const bool is_confined = term->density && term->density->lower && term->density->upper;
    if (!check_outcome(d, term, is_confined ? NULL : moment_ending(d), moment_ending(d) + 1)) return NULL;
    const Reach choices = flow_reach(d->terms->flow, term->controls, FOLLOW_CHOICES);
    const bool has_atom = density_is_atom(d->arena, d->model, term->density, term->variates.items[0].written);
    if ((is_truncated(term) && (!term->density->distribution || has_atom)) ||
        reach_has(choices, term->variates.items[0].anchor))
        return REFUSE(d, term->stmt->span, "bmod knows no %s for a distribution that is cut off",
                      moment_ending(d) + 1);
    return each_item(d, term, write_item_moment, false);
}
