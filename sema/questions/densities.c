/* What each term becomes in the programs that evaluate densities. */
#include "sema/questions/deriver.h"

#include <math.h>

static Expr *position(const Deriver *d, const Term *term, int64_t number) {
    return ast_int(d->arena, term->stmt->span, number);
}

static Stmt *add_at(const Deriver *d, const Term *term, int64_t number, Expr *value) {
    return STMTS_AT(d, term, "note_at_rng($1, $2);", position(d, term, number), value);
}

static Stmt *add_item_to_total(Deriver *d, const Item *item) {
    Expr *value = item_log_likelihood(d, item);
    return value ? STMTS_AT(d, item->term, "total__ += $1;", value) : NULL;
}

static Expr *summed(const Deriver *d, const Term *term) {
    return EXPR_AT(d, term, type_rank(term->value->type) ? "sum(to_array_1d($1))" : "$1", term->value);
}

/* Statements that add the term to total__. */
static Stmt *add_to_total(Deriver *d, const Term *term) {
    if (term->value) return STMTS_AT(d, term, "total__ += $1;", summed(d, term));
    const Variate *variate = &term->variates.items[0];
    const bool is_truncated = term->density->lower || term->density->upper;
    if (is_truncated && term->density->is_sequence && variate->anchor)
        return each_item(d, term, add_item_to_total, false);
    return add_item_to_total(
        d, &(Item){term, variate, .written = variate->written, .args = term->density->args});
}

static bool is_hierarchical(const Deriver *d, const Term *term) {
    ExprList inputs = term->density ? term->inputs : (ExprList){0};
    const ExprList calls = flow_densities(d->terms->flow, term->value);
    for (int i = 0; !term->density && i < calls.count; i++)
        for (int k = 1; k < calls.items[i]->args.count; k++)
            LIST_PUSH(d->arena, inputs, calls.items[i]->args.items[k]);
    return flow_any_varies(d->terms->flow, inputs);
}

Stmt *write_total(Deriver *d, const Term *term) {
    if (term->role == TERM_CONSTANT || term->is_implicit) return NULL;
    const char *pattern = term->role == TERM_LIKELIHOOD ? "real total__ = 0; @ note_at_rng(1, total__);"
                          : is_hierarchical(d, term)
                              ? "real total__ = 0; @ note_at_rng(0, total__); note_at_rng(2, total__);"
                              : "real total__ = 0; @ note_at_rng(0, total__);";
    return pattern_stmts(d->arena, term->stmt->span, pattern, (ExprList){0}, add_to_total(d, term));
}

static Stmt *note_point(const Deriver *d, const Item *item, Expr *value, Stmt *jacobians) {
    return pattern_stmts(d->arena, item->term->stmt->span,
                         "real total__ = $3; @ note_rng($1, first_key($2), total__);",
                         EXPRS(d->arena, item->subject, item->key, value), jacobians);
}

static Stmt *write_point(Deriver *d, const Item *item) {
    Expr *value = item_log_likelihood(d, item);
    return value ? note_point(d, item, value, add_jacobian_to_total(d, item)) : NULL;
}

/* A tail probability at a single value, as in n * normal_lccdf(limit | ...), stands for many rows. */
static bool is_of_one_row(const Term *term, const Variate *variate) {
    if (!variate->anchor || (variate->is_tail && !type_rank(variate->anchor->type))) return false;
    if (term->stmt->outcomes.count || (term->density && term->density->is_sequence)) return true;
    return variate_is_one_row(variate) &&
           ast_expr_equal(variate_row(variate), variate_row(term->variates.items));
}

Stmt *write_pointwise(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD) return draw_parameter(d, term);
    bool is_placed = term->variates.count && !term->has_other_variates;
    for (int i = 0; i < term->variates.count; i++)
        is_placed = is_placed && is_of_one_row(term, &term->variates.items[i]);
    const Variate *first = term->variates.items;
    if (!is_placed)
        return REFUSE(
            d, term->stmt->span,
            "this likelihood does not split into one term for each row of the data. Define the terms "
            "as log_lik in generated quantities");
    if (term->density) return each_item(d, term, write_point, false);
    Stmt *note = NULL;
    for (const Variate *variate = first + (first->presence ? term->variates.count : 1); variate-- > first;) {
        const Item item = whole_item(d, term, variate);
        note = if_present(d, variate, note_point(d, &item, summed(d, term), add_jacobians_to_total(d, term)),
                          note);
    }
    return note;
}

static Stmt *normalise_item(Deriver *d, const Item *item) {
    Expr *lower = NULL, *upper = NULL;
    item_bounds(d, item, &lower, &upper);
    const Density *density = item->term->density;
    /* The short form has renormalised its discrete parameters' priors. */
    if (item->variate->raw->type.base == BASE_INT) return NULL;
    const bool is_normalised = !item->term->is_implicit && lower == density->lower && upper == density->upper;
    if (is_normalised) return NULL;
    Expr *normalised = item_log_density(d, item, lower, upper);
    Expr *written = item->term->is_implicit ? position(d, item->term, 0) : item_log_likelihood(d, item);
    return normalised ? STMTS_AT(d, item->term, "total__ += $1 - $2;", normalised, written) : NULL;
}

/* Whatever the program adds to normalise a prior is taken away, and bmod's own correction is added. */
Stmt *write_normaliser(Deriver *d, const Term *term) {
    const int64_t number = term - d->terms->terms.items;
    Stmt *correction = NULL;
    Expr *start = position(d, term, 0);
    if (term->role == TERM_LIKELIHOOD) {
        correction = add_jacobians_to_total(d, term);
    } else if (!term->variates.count && !term->has_other_variates) {
        return add_at(d, term, number, EXPR_AT(d, term, "-$1", summed(d, term)));
    } else if (check_plain_prior(d, term)) {
        correction = each_item(d, term, normalise_item, false);
        /* One of the K! orders is allowed. */
        if (is_sorted(term->variates.items[0].anchor))
            start = EXPR_AT(d, term, "lgamma(size($1) + 1.0)", term->variates.items[0].raw);
    }
    if (!correction && start->kind == EXPR_INT) return NULL;
    return pattern_stmts(d->arena, term->stmt->span, "real total__ = $2; @ note_at_rng($1, total__);",
                         EXPRS(d->arena, position(d, term, number), start), correction);
}

static Stmt *write_marginal_item(Deriver *d, const Item *item) {
    const Term *term = item->term;
    Expr *lower = NULL, *upper = NULL;
    item_bounds(d, item, &lower, &upper);
    Expr *density = item_log_density(d, item, lower, upper);
    if (!density) return NULL;
    const Span span = term->stmt->span;
    return STMTS_AT(d, term,
                    "if ($1 == first_wanted_rng(0)) {"
                    "  note_at_rng(1, $3); note_at_rng(2, $4); note_at_rng(0, $2);"
                    "}",
                    item->key, density, lower ? lower : ast_real(d->arena, span, -INFINITY),
                    upper ? upper : ast_real(d->arena, span, INFINITY));
}

Stmt *write_marginal(Deriver *d, const Term *term) {
    const Variable *variable = d->derived->subjects.items[0].variable;
    if (term->role != TERM_PRIOR) return NULL;
    const Variable *own = term->density ? term->variates.items[0].anchor : NULL;
    ExprList inputs = ast_exprs(d->arena, term->inputs.items, term->inputs.count);
    exprs_append(d->arena, &inputs, term->controls);
    LIST_PUSH(d->arena, inputs, own ? own->lower : NULL);
    LIST_PUSH(d->arena, inputs, own ? own->upper : NULL);
    const Reach reach = flow_reach(d->terms->flow, inputs, FOLLOW_CHOICES);
    if (!is_asked_about(d, term)) {
        if (reach_has(reach, variable)) d->derived->dependent_prior = &term->stmt->span;
        return NULL;
    }
    if (reach_find(reach, BLOCK_PARAMETERS))
        return REFUSE(d, term->stmt->span, "this ties the prior of '%s' to other parameters", variable->name);
    if (!check_plain_prior(d, term) || !term->density) return NULL;
    if (variable->constraint || !term->density->has_scalar_items)
        return REFUSE(d, term->stmt->span, "the elements of '%s' are not independent", variable->name);
    return each_item(d, term, write_marginal_item, false);
}
