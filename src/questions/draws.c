/* What each term becomes in the programs that simulate, or give expected values. */
#include "questions/deriver.h"

#include "sema/checker.h"

#include <math.h>
#include <string.h>

/* Puts value__ where later statements will read it. */
static Stmt *store(const Deriver *d, const Item *item) {
    const Term *term = item->term;
    Expr *key = ast_name(d->arena, term->stmt->span, "key__");
    StmtList stores = {0};
    if (term->role == TERM_LIKELIHOOD)
        LIST_PUSH(d->arena, stores, STMTS_AT(d, term, "note_rng($1, key__, value__);", item->subject));
    for (int i = 0; i < d->replaced.count; i++) {
        const Variable *variable = d->replaced.items[i];
        if (!is_copy_of(d, variable, item->variate->anchor)) continue;
        Expr *element = element_by_key(d, variable, ast_name(d->arena, key->span, variable->name), key);
        LIST_PUSH(
            d->arena, stores,
            STMTS_AT(d, term,
                     variable->type.base == BASE_INT ? "$1 = truncate_to_int(value__);" : "$1 = value__;",
                     element));
    }
    return ast_block(d->arena, key->span, stores);
}

/* Some generators must be told the size or the total, which the density takes from its variate. */
static Expr *generator(const Deriver *d, const Item *item) {
    const char *name = item->term->density->name;
    Expr *size =
        strncmp(name, "lkj_corr", strlen("lkj_corr")) ? NULL : EXPR_AT(d, item->term, "rows($1)", item->raw);
    Expr *call = item_call(d, item, "rng", size);
    if (needs_total(item->term->density))
        LIST_PUSH(d->arena, call->args, EXPR_AT(d, item->term, "sum($1)", item->raw));
    return call;
}

/* Bisects for the value at which the CDF is uniform between its values at the bounds. The upper tail is used
 * where the bounds are above the median, and the scale of asinh spans every magnitude. */
static Stmt *invert_cdf(const Deriver *d, const Item *item) {
    const Term *term = item->term;
    const bool is_int = term->density->distribution->variate->type.base == BASE_INT;
    Expr *at = EXPR_AT(d, term, is_int ? "truncate_to_int(floor(at__))" : "at__", NULL);
    Expr *limit = ast_real(d->arena, term->stmt->span, is_int ? 1e9 : 1e300);
    return STMTS_AT(
        d, term,
        "real left__ = asinh(fmax(low__ - $4, -$3)); real right__ = asinh(fmin(high__ + 0.5 * $4, $3));"
        "real u__ = std_uniform_rng(); real goal__ = 0; int is_far__ = 0;"
        "for (step__ in -2:90) {"
        "  real middle__ = step__ < 0 ? left__ : (step__ == 0 ? right__ : 0.5 * (left__ + right__));"
        "  real at__ = step__ < 0 ? fmax(low__ - $4, -$3) : sinh(middle__);"
        "  real tail__ = is_far__ ? $2 : $1;"
        "  if (step__ == -2) is_far__ = tail__ > -log2();"
        "  else if (step__ == -1) goal__ = tail__ + log(u__);"
        "  else if (step__ == 0) goal__ = log_sum_exp(goal__, tail__ + log1m(u__));"
        "  else if (is_far__ ? tail__ > goal__ : tail__ < goal__) left__ = middle__;"
        "  else right__ = middle__;"
        "}"
        "drawn__ = fmin(fmax($4 ? round(sinh(right__)) : sinh(right__), low__), high__);",
        item_call(d, item, "lcdf", at), item_call(d, item, "lccdf", at), limit,
        ast_int(d->arena, term->stmt->span, is_int));
}

static Expr *or_else(const Deriver *d, const Item *item, Expr *bound, double otherwise) {
    return bound ? bound : ast_real(d->arena, item->term->stmt->span, otherwise);
}

/* Declares drawn__, on the scale of the data and within all bounds. */
static Stmt *draw_scalar(const Deriver *d, const Item *item, Stmt *then) {
    const Term *term = item->term;
    const Variate *variate = item->variate;
    const Variable *anchor = variate->anchor;
    Expr *lower = NULL, *upper = NULL, *drawn = ast_name(d->arena, term->stmt->span, "drawn__");
    item_bounds(d, item, &lower, &upper);
    const bool is_transformed = variate->is_invertible && variate->written != variate->raw;
    if (!lower && !upper && !is_transformed)
        return pattern_stmts(d->arena, drawn->span, "real drawn__ = $1; @",
                             EXPRS(d->arena, generator(d, item)), then);

    Expr *raw = variate_inverse(d->arena, variate, drawn);
    Expr *raw_lower = is_transformed ? bound_by_key(d, anchor, anchor->lower, item->key) : NULL;
    Expr *raw_upper = is_transformed ? bound_by_key(d, anchor, anchor->upper, item->key) : NULL;
    Expr *fits = EXPR_AT(d, term, "drawn__ >= low__ && drawn__ <= high__ && $1 >= $2 && $1 <= $3", raw,
                         or_else(d, item, raw_lower, -INFINITY), or_else(d, item, raw_upper, INFINITY));
    const Distribution *distribution = term->density->distribution;
    const bool has_cdf = (lower || upper) && distribution && distribution->members[MEMBER_LCDF] &&
                         distribution->members[MEMBER_LCCDF] && !raw_lower && !raw_upper;
    Stmt *rest = pattern_stmts(d->arena, drawn->span, "if (!$1) { @ }", EXPRS(d->arena, fits),
                               has_cdf ? invert_cdf(d, item) : NULL);
    LIST_PUSH(d->arena, rest->statements,
              pattern_stmts(d->arena, drawn->span,
                            "if (!$1) reject(\"no draw falls within the bounds\"); drawn__ = $2; @",
                            EXPRS(d->arena, fits, raw), then));
    return pattern_stmts(d->arena, drawn->span,
                         "real low__ = $1; real high__ = $2; real drawn__ = not_a_number(); int tries__ = 0;"
                         "while (!$3 && tries__ < $5) { drawn__ = $4; tries__ += 1; } @",
                         EXPRS(d->arena, or_else(d, item, lower, -INFINITY),
                               or_else(d, item, upper, INFINITY), fits, generator(d, item),
                               ast_int(d->arena, drawn->span, has_cdf ? 30 : 100000)),
                         rest);
}

static Stmt *draw_item(Deriver *d, const Item *item) {
    const Term *term = item->term;
    Stmt *draw = NULL;
    if (term->density->has_scalar_items) {
        draw = draw_scalar(
            d, item, each_element(d, item, ast_name(d->arena, term->stmt->span, "drawn__"), store(d, item)));
    } else {
        Stmt *put = store(d, item);
        if (item->variate->is_invertible)
            put = pattern_stmts(d->arena, term->stmt->span, "value__ = $1; @",
                                EXPRS(d->arena, variate_inverse(d->arena, item->variate,
                                                                ast_name(d->arena, put->span, "value__"))),
                                put);
        draw = each_element(d, item, generator(d, item), put);
    }
    if (term->role == TERM_LIKELIHOOD) return draw;
    Expr *first =
        element_by_key(d, item->variate->anchor, ast_name(d->arena, draw->span, item->variate->anchor->name),
                       EXPR_AT(d, term, "first_key($1)", item->key));
    return pattern_stmts(d->arena, draw->span, "if (is_nan($1)) { @ }", EXPRS(d->arena, first), draw);
}

static Stmt *draw_parameter(Deriver *d, const Term *term) {
    if (!is_asked_about(d, term)) return NULL;
    /* Whether such an addend only normalises a prior is for DERIVE_NORMALISER to say. */
    if (!term->variates.count && !term->has_other_variates) return NULL;
    if (!check_plain_prior(d, term)) return NULL;
    const Variate *variate = &term->variates.items[0];
    Stmt *draw = each_item(d, term, draw_item, false);
    if (!is_sorted(variate->anchor)) return draw;
    return pattern_stmts(d->arena, term->stmt->span, "@ $1 = sort_asc($1);", EXPRS(d->arena, variate->raw),
                         draw);
}

static bool check_outcome(Deriver *d, const Term *term, const char *ending, const char *needed) {
    const Density *density = term->density;
    const Span span = term->stmt->span;
    if (!is_simple_likelihood(term) || density->suffix != SUFFIX_LPDF ||
        (density->per_item && !density->is_sequence))
        (void)REFUSE(d, span,
                     "this is not one distribution of some data, so nothing can be predicted from it");
    else if (!table_has(d->model->checker, arena_printf(d->arena, "%s_%s", density->name, ending),
                        density->checked->span.source->is_library))
        (void)REFUSE(d, span, "bmod knows no %s for '%s'", needed, density->name);
    return !d->has_failed;
}

Stmt *write_draw(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD) return draw_parameter(d, term);
    if (d->request.kind == DERIVE_PRIOR_DRAW || !check_outcome(d, term, "rng", "_rng function")) return NULL;
    return each_item(d, term, draw_item, false);
}

static const char *moment_ending(const Deriver *d) {
    return d->request.kind == DERIVE_MEANS ? "_mean" : "_variance";
}

static Stmt *write_item_moment(Deriver *d, const Item *item) {
    Expr *moment = item_call(d, item, moment_ending(d), NULL);
    return each_element(d, item, moment,
                        STMTS_AT(d, item->term, "note_rng($1, key__, value__);", item->subject));
}

Stmt *write_moment(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD) return draw_parameter(d, term);
    if (!check_outcome(d, term, moment_ending(d), moment_ending(d) + 1)) return NULL;
    const Reach choices = flow_reach(d->terms->flow, term->controls, FOLLOW_CHOICES);
    if (term->density->lower || term->density->upper || reach_has(choices, term->variates.items[0].anchor))
        return REFUSE(d, term->stmt->span, "bmod knows no %s for a distribution that is cut off",
                      moment_ending(d) + 1);
    return each_item(d, term, write_item_moment, false);
}
