/* What each term becomes in the programs that give expected values and variances. */
#include "sema/questions/deriver.h"

static const char *moment_ending(const Deriver *d) {
    return d->request.kind == DERIVE_MEANS ? "_mean" : "_variance";
}

static bool is_truncated(const Term *term) { return term->density->lower || term->density->upper; }

static Stmt *hand_over_moment(const Deriver *d, const Item *item, bool is_variance) {
    Expr *value = ast_name(d->arena, item->term->stmt->span, "value__");
    if (!is_variance) value = as_answered(d, item->variate, value);
    Expr *moment = is_truncated(item->term)
                       ? EXPR_AT(d, item->term, is_variance ? "moments__[2]" : "moments__[1]", NULL)
                       : item_call(d, item, is_variance ? "_variance" : "_mean", NULL);
    return each_element(d, item, moment,
                        d->request.summed.count && !d->request.is_conditional
                            ? keep_moment(d, item, is_variance, value)
                            : STMTS_AT(d, item->term, "note_rng($1, key__, $2);", item->subject, value));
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
    /* Between two bounds, any distribution has moments. */
    const bool is_confined = term->density && term->density->lower && term->density->upper;
    if (!check_outcome(d, term, is_confined ? NULL : moment_ending(d), moment_ending(d) + 1)) return NULL;
    const Reach choices = flow_reach(d->terms->flow, term->controls, FOLLOW_CHOICES);
    if ((is_truncated(term) && !term->density->distribution) ||
        reach_has(choices, term->variates.items[0].anchor))
        return REFUSE(d, term->stmt->span, "bmod knows no %s for a distribution that is cut off",
                      moment_ending(d) + 1);
    return each_item(d, term, write_item_moment, false);
}
