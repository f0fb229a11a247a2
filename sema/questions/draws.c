/* What each term becomes in the programs that simulate. */
#include "sema/questions/series.h"

#include <math.h>
#include <string.h>

Stmt *store_value(const Deriver *d, const Item *item) {
    const Term *term = item->term;
    Expr *key = ast_name(d->arena, term->stmt->span, "key__");
    StmtList stores = {0};
    if (term->role == TERM_LIKELIHOOD)
        LIST_PUSH(d->arena, stores, STMTS_AT(d, term, "note_rng($1, key__, value__);", item->subject));
    for (int i = 0; i < d->replaced.count; i++) {
        const Variable *variable = d->replaced.items[i];
        if (!is_copy_of(d, variable, item->variate->anchor)) continue;
        const SchemaVariable *entry = schema_variable(d->model->schema, variable->name);
        if (entry && entry->lag.steps) {
            Stmt *later = d->request.kind == DERIVE_OUTCOMES ? store_for_later(d, item, variable) : NULL;
            if (later) LIST_PUSH(d->arena, stores, later);
            continue;
        }
        Expr *element = element_by_key(d, variable, ast_name(d->arena, key->span, variable->name), key);
        Expr *value =
            EXPR_AT(d, term, variable->type.base == BASE_INT ? "truncate_to_int(value__)" : "value__", NULL);
        LIST_PUSH(
            d->arena, stores,
            STMTS_AT(d, term,
                     term->role == TERM_LIKELIHOOD ? "if (!is_given_rng($3, key__)) $1 = $2;" : "$1 = $2;",
                     element, value, item->subject));
    }
    return ast_block(d->arena, key->span, stores);
}

/* Some generators must be told the size or the total, which the density takes from its variate. */
static Expr *generator(const Deriver *d, const Item *item) {
    const Distribution *distribution = item->term->density->distribution;
    const Constraint home = distribution ? distribution->home : CONSTRAINT_NONE;
    const bool is_correlation = home == CONSTRAINT_CORR_MATRIX || home == CONSTRAINT_CHOLESKY_FACTOR_CORR;
    Expr *size = is_correlation ? EXPR_AT(d, item->term, "rows($1)", item->raw) : NULL;
    const bool may_pass_ints = item->term->role == TERM_LIKELIHOOD && item_has(d, item->term, "_real_rng");
    Expr *call = item_call(d, item, may_pass_ints ? "_real_rng" : "rng", size);
    if (item->term->density->needs_total)
        LIST_PUSH(d->arena, call->args, EXPR_AT(d, item->term, "sum($1)", item->raw));
    return call;
}

/* Bisects for the value at which the CDF is `share` of the way between its values at the bounds. The upper
 * tail is used where the bounds are above the median, and the scale of asinh spans every magnitude. */
static Stmt *invert_cdf(const Deriver *d, const Item *item, const char *share) {
    const Term *term = item->term;
    const bool is_int = term->density->distribution->variate->type.base == BASE_INT;
    Expr *at = EXPR_AT(d, term, is_int ? "truncate_to_int(floor(at__))" : "at__", NULL);
    Expr *limit = ast_real(d->arena, term->stmt->span, is_int ? 1e9 : 1e300);
    return STMTS_AT(
        d, term,
        "real left__ = asinh(fmax(low__ - $4, -$3)); real right__ = asinh(fmin(high__ + 0.5 * $4, $3));"
        "real u__ = $5; real goal__ = 0; int is_far__ = 0;"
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
        ast_int(d->arena, term->stmt->span, is_int), EXPR_AT(d, term, share, NULL));
}

static Expr *or_else(const Deriver *d, const Item *item, Expr *bound, double otherwise) {
    return bound ? bound : ast_real(d->arena, item->term->stmt->span, otherwise);
}

static bool has_both_tails(const Term *term) {
    const Distribution *distribution = term->density->distribution;
    return distribution && distribution->members[MEMBER_LCDF] && distribution->members[MEMBER_LCCDF];
}

Expr *as_answered(const Deriver *d, const Variate *variate, Expr *written) {
    return is_on_data_scale(d, variate) ? variate_inverse(d->arena, variate, written) : written;
}

/* Declares drawn__, on the scale of the answer. An outcome's declared bounds only check the data: the
 * likelihood is not renormalised for them, and so the draw ignores them too. A draw that no value of the data
 * transforms to, as a negative one for sqrt(y), is made again. */
static Stmt *draw_scalar(const Deriver *d, const Item *item, Stmt *then) {
    const Term *term = item->term;
    const Variate *variate = item->variate;
    Expr *lower = term->density->lower, *upper = term->density->upper;
    Expr *drawn = ast_name(d->arena, term->stmt->span, "drawn__");
    if (term->role == TERM_PRIOR) item_bounds(d, item, &lower, &upper);
    Expr *raw = as_answered(d, variate, drawn);
    if (!lower && !upper && raw == drawn)
        return pattern_stmts(d->arena, drawn->span, "real drawn__ = $1; @",
                             EXPRS(d->arena, generator(d, item)), then);

    Expr *fits = EXPR_AT(d, term, "drawn__ >= low__ && drawn__ <= high__ && !is_nan($1)", raw);
    const bool has_cdf = (lower || upper) && has_both_tails(term);
    Stmt *rest = pattern_stmts(d->arena, drawn->span, "if (!$1) { @ }", EXPRS(d->arena, fits),
                               has_cdf ? invert_cdf(d, item, "std_uniform_rng()") : NULL);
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

Stmt *draw_for(Deriver *d, const Item *item, Stmt *then) {
    Deriver simulation = *d;
    simulation.request.kind = DERIVE_OUTCOMES;
    return draw_scalar(&simulation, item,
                       each_element(d, item, ast_name(d->arena, then->span, "drawn__"), then));
}

static Stmt *draw_item(Deriver *d, const Item *item) {
    const Term *term = item->term;
    Stmt *draw = NULL;
    if (term->density->has_scalar_items) {
        Expr *value = imputed_or(d, item, ast_name(d->arena, term->stmt->span, "drawn__"));
        draw = draw_scalar(d, item, each_element(d, item, value, store_value(d, item)));
    } else {
        Stmt *put = store_value(d, item);
        if (is_on_data_scale(d, item->variate))
            put = pattern_stmts(d->arena, term->stmt->span, "value__ = $1; @",
                                EXPRS(d->arena, variate_inverse(d->arena, item->variate,
                                                                ast_name(d->arena, put->span, "value__"))),
                                put);
        draw = each_element(d, item, generator(d, item), put);
    }
    if (term->role == TERM_LIKELIHOOD) return with_evidence(d, item, draw);
    Expr *first =
        element_by_key(d, item->variate->anchor, ast_name(d->arena, draw->span, item->variate->anchor->name),
                       EXPR_AT(d, term, "first_key($1)", item->key));
    return pattern_stmts(d->arena, draw->span, "if (is_nan($1)) { @ }", EXPRS(d->arena, first), draw);
}

const char *centre_ending(const Deriver *d, const Term *prior) {
    return item_has(d, prior, "_centre") ? "_centre" : "_mean";
}

bool has_centre(const Deriver *d, const Term *prior) { return item_has(d, prior, centre_ending(d, prior)); }

/* That of a distribution that is cut off is its median. */
static Stmt *set_to_centre(Deriver *d, const Item *item) {
    const Term *term = item->term;
    Expr *lower = NULL, *upper = NULL;
    item_bounds(d, item, &lower, &upper);
    if ((!lower && !upper) || !has_both_tails(term))
        return each_element(d, item, item_call(d, item, centre_ending(d, term), NULL), store_value(d, item));
    Stmt *median =
        pattern_stmts(d->arena, term->stmt->span, "real low__ = $1; real high__ = $2; real drawn__; @",
                      EXPRS(d->arena, or_else(d, item, lower, -INFINITY), or_else(d, item, upper, INFINITY)),
                      invert_cdf(d, item, "0.5"));
    LIST_PUSH(d->arena, median->statements,
              each_element(d, item, ast_name(d->arena, median->span, "drawn__"), store_value(d, item)));
    return median;
}

Stmt *draw_parameter(Deriver *d, const Term *term) {
    if (!is_asked_about(d, term)) return NULL;
    /* Whether such an addend only normalises a prior is for DERIVE_NORMALISER to say. */
    if (!term->variates.count && !term->has_other_variates) return NULL;
    if (!check_plain_prior(d, term)) return NULL;
    const Variate *variate = &term->variates.items[0];
    if (bmod_has_word(&d->request.summed, variate->anchor->name))
        return each_item(d, term, set_to_node, false);
    if (bmod_has_word(&d->request.centred, variate->anchor->name))
        return each_item(d, term, set_to_centre, false);
    Stmt *draw = each_item(d, term, draw_item, false);
    if (!is_sorted(variate->anchor)) return draw;
    return pattern_stmts(d->arena, term->stmt->span, "@ $1 = sort_asc($1);", EXPRS(d->arena, variate->raw),
                         draw);
}

bool check_outcome(Deriver *d, const Term *term, const char *ending, const char *needed) {
    const Density *density = term->density;
    const Span span = term->stmt->span;
    if (!density || !is_simple_likelihood(term) || density->suffix != SUFFIX_LPDF ||
        (density->per_item && !density->is_sequence))
        (void)REFUSE(d, span,
                     "this is not one distribution of some data, so nothing can be predicted from it. Write "
                     "it as one `~` for each row, followed by what it needs of T[low, high], "
                     "right_censored(c[n] == 1) and weighted(w[n])");
    else if (ending && !item_has(d, term, ending))
        (void)REFUSE(
            d, span, "bmod knows no %s for '%s'. %s", needed, density->name,
            strcmp(ending, "rng")
                ? "Simulate the outcome instead"
                : arena_printf(d->arena,
                               "Define %s_rng, or use the library's distributions, as in y[n] ~ "
                               "zero_inflated(poisson_log(eta), zi) or hurdle(lognormal(mu, sigma), hu)",
                               density->name));
    return !d->has_failed;
}

/* `first` is the first of a list's terms, which are consecutive. */
static Stmt *draw_jointly(Deriver *d, const Term *first) {
    const Density *joint = first->density->joint;
    const Span span = first->stmt->span;
    StmtList stores = {0};
    for (const Term *term = first, *end = terms_of(d->terms, first->stmt, &term); term < end; term++) {
        const Item item = whole_item(d, term, term->variates.items);
        Expr *drawn = EXPR_AT(d, term, "joint__[$1]", ast_int(d->arena, span, term->density->position + 1));
        LIST_PUSH(d->arena, stores,
                  each_element(d, &item, as_answered(d, item.variate, drawn), store_value(d, &item)));
    }
    Expr *draw = ast_library_call(d->arena, span, arena_printf(d->arena, "%s_rng", joint->name),
                                  ast_clone_exprs(d->arena, joint->args));
    return pattern_stmts(d->arena, span, "any joint__ = $1; @", EXPRS(d->arena, draw),
                         ast_block(d->arena, span, stores));
}

Stmt *write_draw(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD) return draw_parameter(d, term);
    if (d->request.kind == DERIVE_PRIOR_DRAW || !check_outcome(d, term, "rng", "_rng function")) return NULL;
    if (term->density->joint) return term->density->position ? NULL : draw_jointly(d, term);
    return each_item(d, term, draw_item, false);
}
