/* What a prior must be like if it is to be drawn from or normalised. */
#include "ast/query.h"
#include "sema/questions/deriver.h"

#include <string.h>

bool is_sorted(const Variable *variable) {
    return variable->constraint == CONSTRAINT_ORDERED || variable->constraint == CONSTRAINT_POSITIVE_ORDERED;
}

bool is_asked_about(const Deriver *d, const Term *term) {
    if (term->role != TERM_PRIOR) return false;
    if (d->request.kind == DERIVE_PRIOR_DRAW || d->request.kind == DERIVE_NORMALISER) return true;
    ExprList about = term->variates.count ? (ExprList){0} : term->inputs;
    for (int i = 0; i < term->variates.count; i++)
        LIST_PUSH(d->arena, about, term->variates.items[i].written);
    const VariableList variables = flow_reach(d->terms->flow, about, FOLLOW_VALUES).variables;
    for (int i = 0; i < variables.count; i++)
        if (bmod_has_word(&d->request.parameters, variables.items[i]->name)) return true;
    return false;
}

static const char *fault_of(const Deriver *d, const Term *term) {
    const Density *density = term->density;
    if (!density || density->suffix != SUFFIX_LPDF) return "it is not a single distribution";
    if (!density->distribution) return "the distribution is not one whose total bmod knows";
    if (clauses_exist(density->clauses)) return "it is censored or weighted";
    const Variate *variate = &term->variates.items[0];
    if (variate->written != variate->raw) return "it is on a function of parameters, not on a parameter";
    if (density->per_item && !density->is_sequence) return "it counts one value several times";
    const Variable *variable = variate->anchor;
    /* Sorting independent draws of one distribution gives the prior of an ordered vector. */
    const bool is_sortable = variate->raw->variable && density->has_scalar_items && !density->per_item;
    if (is_sorted(variable) ? !is_sortable : variable->constraint != density->distribution->home)
        return arena_printf(d->arena, "its total over all values of this %s is not known",
                            variable->constraint ? constraint_name(variable->constraint) : "parameter");
    if (!density->has_scalar_items && (variable->lower || variable->upper))
        return "its total within the parameter's bounds is not known";
    return NULL;
}

bool check_plain_prior(Deriver *d, const Term *term) {
    const char *fault = fault_of(d, term);
    if (fault)
        (void)REFUSE(d, term->stmt->span, "this prior can be neither normalised nor drawn from, since %s",
                     fault);
    return !fault;
}

/* NULL where the distribution keeps within the bound by itself. */
static Expr *unless_implied(Expr *bound, const Expr *support, double sign) {
    double given = 0, own = 0;
    return bound && support && ast_literal(bound, &given) && ast_literal(support, &own) &&
                   sign * given <= sign * own
               ? NULL
               : bound;
}

static Expr *tighter(const Deriver *d, const Item *item, const char *pattern, Expr *one, Expr *other) {
    if (one && other) return EXPR_AT(d, item->term, pattern, one, other);
    return one ? one : other;
}

void item_bounds(const Deriver *d, const Item *item, Expr **lower, Expr **upper) {
    const Density *density = item->term->density;
    const Variable *variable = item->variate->anchor;
    *lower = *upper = NULL;
    if (item->variate->written == item->variate->raw) {
        *lower = variable->constraint == CONSTRAINT_POSITIVE_ORDERED
                     ? ast_int(d->arena, variable->span, 0)
                     : bound_by_key(d, variable, variable->lower, item->key);
        *upper = bound_by_key(d, variable, variable->upper, item->key);
    }
    if (density->distribution && d->request.kind != DERIVE_MARGINAL) {
        *lower = unless_implied(*lower, density->distribution->lower, 1);
        *upper = unless_implied(*upper, density->distribution->upper, -1);
    }
    if (item->term->is_implicit && d->request.kind != DERIVE_MARGINAL) *lower = *upper = NULL;
    *lower = tighter(d, item, "max($1, $2)", *lower, density->lower);
    *upper = tighter(d, item, "min($1, $2)", *upper, density->upper);
}
