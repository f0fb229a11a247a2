/* How a row's outcome was observed, where its `~` has clauses: for a layout, and for a draw that completes a
 * censored value. */
#include "sema/questions/deriver.h"

#include <math.h>

/* That end of the range in which a row's value is known to lie, on the scale of the left of the `~`. It is
 * infinite where the row is not censored. */
static Expr *known_end(const Deriver *d, const Term *term, bool is_upper) {
    Expr *end = ast_real(d->arena, term->stmt->span, is_upper ? INFINITY : -INFINITY);
    LIST_EACH (censoring, term->density->clauses.censorings) {
        Expr *limit = is_upper ? censoring->at_most : censoring->above;
        if (limit) end = EXPR_AT(d, term, "$1 == 1 ? $2 : $3", censoring->flag, limit, end);
    }
    return end;
}

Stmt *list_observation(Deriver *d, const Item *item) {
    const Term *term = item->term;
    const Clauses clauses = term->density ? term->density->clauses : (Clauses){0};
    if (!clauses_exist(clauses)) return NULL;
    Subject *subject = &d->derived->subjects.items[item->subject->int_value];
    ExprList flags = {0};
    LIST_EACH (censoring, clauses.censorings) LIST_PUSH(d->arena, flags, censoring->flag);
    subject->flags = flow_reach(d->terms->flow, flags, FOLLOW_CHOICES).variables;
    Expr *lower = ast_name(d->arena, term->stmt->span, "lower__"),
         *upper = ast_name(d->arena, lower->span, "upper__");
    Expr *one = ast_int(d->arena, lower->span, 1);
    /* A transform that falls exchanges the ends. */
    return STMTS_AT(
        d, term,
        "real lower__ = $3; real upper__ = $4; int rises__ = !($7 < $8);"
        "real from__ = is_inf(lower__) ? (rises__ ? lower__ : -lower__) : $5;"
        "real to__ = is_inf(upper__) ? (rises__ ? upper__ : -upper__) : $6;"
        "note_observation_rng($1, first_key($2), rises__ ? from__ : to__, rises__ ? to__ : from__, $9);",
        item->subject, item->key, known_end(d, term, false), known_end(d, term, true),
        as_answered(d, item->variate, lower), as_answered(d, item->variate, upper),
        as_answered(d, item->variate, EXPR_AT(d, term, "$1 + 0.001", item->written)),
        as_answered(d, item->variate, EXPR_AT(d, term, "$1 + 0.0", item->written)),
        clauses.weight ? clauses.weight : one);
}

Stmt *write_completion(Deriver *d, const Term *term) {
    if (term->role != TERM_LIKELIHOOD || !term->density || !term->density->clauses.censorings.count ||
        !term->density->distribution)
        return write_draw(d, term);
    Term *within = arena_copy(d->arena, term, 1, sizeof *term);
    Density *density = within->density = arena_copy(d->arena, term->density, 1, sizeof *density);
    const Item item = {term, .args = density->args};
    const bool is_int = density->distribution->variate->type.base == BASE_INT;
    density->lower = EXPR_AT(d, term, is_int ? "fmax(floor($1) + 1, $2)" : "fmax($1, $2)",
                             known_end(d, term, false), end_of_range(d, &item, density->lower, false));
    density->upper = EXPR_AT(d, term, is_int ? "fmin(floor($1), $2)" : "fmin($1, $2)",
                             known_end(d, term, true), end_of_range(d, &item, density->upper, true));
    return write_draw(d, within);
}

/* A weight says how many observations a row stands for, and a score is that of each. */
Item without_weight(const Deriver *d, const Item *item) {
    const Expr *weight = item->term->density->clauses.weight;
    if (!weight) return *item;
    Term *term = arena_copy(d->arena, item->term, 1, sizeof *term);
    Stmt *stmt = arena_copy(d->arena, term->stmt, 1, sizeof *stmt);
    stmt->args = (ExprList){0};
    LIST_EACH (clause, item->term->stmt->args) {
        if ((*clause)->args.items[0] != weight) LIST_PUSH(d->arena, stmt->args, *clause);
    }
    term->stmt = stmt;
    term->density = arena_copy(d->arena, term->density, 1, sizeof *term->density);
    term->density->clauses.weight = NULL;
    Item plain = *item;
    plain.term = term;
    return plain;
}

BmodWords model_weight_columns(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    ExprList weights = {0};
    LIST_EACH (term, terms->terms) {
        if (term->role == TERM_LIKELIHOOD && term->density && term->density->clauses.weight)
            LIST_PUSH(arena, weights, term->density->clauses.weight);
    }
    const VariableList variables = flow_reach(terms->flow, weights, FOLLOW_VALUES).variables;
    BmodWords columns = {0};
    LIST_EACH (variable, variables) {
        const SchemaVariable *entry = schema_variable(model->schema, (*variable)->name);
        if (entry && entry->column && !bmod_has_word(&columns, entry->column))
            LIST_PUSH(arena, columns, entry->column);
    }
    return columns;
}

bool model_has_weights(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    LIST_EACH (term, terms->terms) {
        if (term->role == TERM_LIKELIHOOD && term->density && term->density->clauses.weight) return true;
    }
    return false;
}
