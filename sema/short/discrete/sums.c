/* The log density of each joint state of a group, and the sum over those states. */
#include "sema/short/discrete/discrete.h"

static bool is_single(const SumGroup *group) { return !range_rank(group->place.range); }

static bool is_outcome(const TildeTerm *term) {
    return !term->variate || term->variate->role != ROLE_PARAMETER;
}

/* The last member is the fastest. */
static Expr *joint_state(Expansion *x, const SumGroup *group) {
    Expr *state = group->members.items[0]->state;
    for (int i = 1; i < group->members.count; i++)
        state = QUOTE_EXPR(x, group_span(group), "($1 - 1) * $2 + $3", state, group->members.items[i]->count,
                           group->members.items[i]->state);
    return state;
}

/* A term over other rows than the place's, which may lack some of them. */
static StmtList add_row_term(Expansion *x, const SumGroup *group, const Place *place, const TildeTerm *term,
                             Expr **variate) {
    const Span span = term->stmt->span;
    Expr *row = ast_name(x->arena, span, x->row), *own_row = row_among(x, place, &term->place, span);
    Expr *density = ast_replace(x->arena, log_density_of(x, term, &term->place, variate), row, own_row);
    *variate = QUOTE_EXPR(x, span, "$1 > 0 ? $2 : not_a_number()", own_row,
                          ast_replace(x->arena, *variate, row, own_row));
    return QUOTE_AROUND(x, span, add_density(x, term, group->log, density), "if ($1 > 0) { @ }", own_row);
}

static StmtList add_term(Expansion *x, const SumGroup *group, const Place *place, const TildeTerm *term,
                         Expr **variate) {
    if (place->rows && term->place.rows && place->rows != term->place.rows)
        return add_row_term(x, group, place, term, variate);
    const StmtList tallied = add_by_tallies(x, term, place, group->log);
    if (tallied.count) return tallied;
    const StmtList addition =
        add_density(x, term, group->log, log_density_of(x, term, &term->place, variate));
    return place->rows && term->place.rows ? addition
                                           : nest(x, place, &term->place, term->stmt->span, addition);
}

static StmtList add_sum(Expansion *x, const SumGroup *group, const Place *outer, Expr *total);

/* The terms that can be added to all states at once go to `after`. */
static StmtList add_terms(Expansion *x, const SumGroup *group, const Place *place, ExprList *outcomes,
                          StmtList *after) {
    StmtList statements = {0};
    for (int i = 0; i < group->terms.count; i++) {
        const TildeTerm *term = group->terms.items[i];
        const StmtList at_once = add_across_change(x, group, term);
        ast_append(x->arena, after, at_once);
        if (at_once.count) continue;
        Expr *variate = NULL;
        ast_append(x->arena, &statements, add_term(x, group, place, term, &variate));
        if (outcomes) LIST_PUSH(x->arena, *outcomes, variate);
    }
    for (int i = 0; i < group->inner.count; i++)
        ast_append(x->arena, &statements, add_sum(x, group->inner.items[i], place, group->log));
    return statements;
}

StmtList log_densities(Expansion *x, const SumGroup *group, const Place *place, ExprList *outcomes) {
    const Span span = group_span(group);
    x->bound |= group->set;
    StmtList body = QUOTE(x, span, "real $1 = 0;", group->log), after = {0};
    bool has_impossible_states = false;
    for (int i = 0; i < group->members.count; i++) {
        const TildeTerm *prior = prior_of(x, group->members.items[i]);
        ast_append(x->arena, &body, add_density(x, prior, group->log, log_density_of(x, prior, place, NULL)));
        has_impossible_states |= group->members.items[i]->has_moving_support;
    }
    StmtList terms = add_terms(x, group, place, outcomes, &after);
    /* Outside the support, the other terms' arguments may make no sense. */
    if (has_impossible_states)
        terms = QUOTE_AROUND(x, span, terms, "if ($1 > negative_infinity()) { @ }", group->log);
    ast_append(x->arena, &body, terms);
    x->bound &= ~group->set;

    QUOTE_INTO(x, &body, span, "$1[$2] = $3;", group->logs, joint_state(x, group), group->log);
    for (int i = group->members.count - 1; i >= 0; i--)
        body = STMTS(x->arena, loop_over_states(x, group->members.items[i], body));
    ast_append(x->arena, &body, after);
    return QUOTE_AROUND(x, span, body, "vector[$1] $2; @", group->count, group->logs);
}

static Expr *log_total(Expansion *x, const SumGroup *group) {
    const bool is_pair = group->count->kind == EXPR_INT && group->count->int_value == 2;
    return QUOTE_EXPR(x, group_span(group), is_pair ? "log_sum_exp($1[1], $1[2])" : "log_sum_exp($1)",
                      group->logs);
}

static bool has_only_outcomes(const SumGroup *group) {
    for (int i = 0; i < group->terms.count; i++)
        if (!is_outcome(group->terms.items[i]) || !group->terms.items[i]->place.rows) return false;
    return group->place.rows && group->terms.count;
}

static StmtList if_any_observed(Expansion *x, const SumGroup *group, StmtList body) {
    const Span span = group_span(group);
    Expr *any = NULL;
    for (int i = 0; i < group->terms.count; i++) {
        Expr *row = row_among(x, &group->place, &group->terms.items[i]->place, span);
        any = any ? QUOTE_EXPR(x, span, "$1 || $2 > 0", any, row) : QUOTE_EXPR(x, span, "$1 > 0", row);
    }
    return QUOTE_AROUND(x, span, body, "if ($1) { @ }", any);
}

/* Adds to `total`, or else to the target. A row with no outcome sums to 1, so it is passed over. */
static StmtList add_sum(Expansion *x, const SumGroup *group, const Place *outer, Expr *total) {
    const Span span = group_span(group);
    const bool is_likelihood = has_only_outcomes(group);
    const Place *place =
        is_likelihood && group->terms.count == 1 ? &group->terms.items[0]->place : &group->place;
    ExprList outcomes = {0};
    StmtList body = log_densities(x, group, place, is_likelihood && !total ? &outcomes : NULL);
    const Span blamed = group->terms.count ? group->terms.items[0]->stmt->span : span;
    Stmt *addition =
        QUOTE(x, blamed, total ? "$2 += $1;" : "target += $1;", log_total(x, group), total).items[0];
    addition->outcomes = outcomes;
    LIST_PUSH(x->arena, body, addition);
    if (is_likelihood && group->terms.count > 1) body = if_any_observed(x, group, body);
    return nest(x, outer, place, span, body);
}

static void name_variables(Expansion *x, SumGroup *group) {
    group->logs = name_after(x, group->members.items[0]->symbol, "logs");
    group->log = name_after(x, group->members.items[0]->symbol, "log");
    for (int i = 0; i < group->inner.count; i++) name_variables(x, group->inner.items[i]);
}

void emit_sums(Expansion *x) {
    const Place whole = {.block = BLOCK_MODEL};
    for (int i = 0; i < x->groups.count; i++) {
        SumGroup *group = x->groups.items[i];
        name_variables(x, group);
        if (!is_single(group)) {
            add_statements(x, BLOCK_MODEL, add_sum(x, group, &whole, NULL));
            continue;
        }
        /* Among the transformed parameters, where the draw of a state can use them too. */
        const StmtList logs = log_densities(x, group, &whole, NULL);
        logs.items[0]->variable->is_unsaved = true;
        add_statements(x, BLOCK_TRANSFORMED_PARAMETERS, logs);
        add_statements(x, BLOCK_MODEL, QUOTE(x, group_span(group), "target += $1;", log_total(x, group)));
    }
}
