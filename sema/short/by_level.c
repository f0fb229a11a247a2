/* Decides which reductions in the definition of a per-level value run over each level's own rows, as in
 * xbar[g] = mean(x), and which over all, as in a[g] = mean(y) + tau * z[g]. */
#include "ast/print.h"
#include "sema/short/expansion.h"

#include <string.h>

const Symbol *reduced_by_level(const Expansion *x, const Expr *call) {
    for (int i = 0; i < x->level_reductions.count; i++) {
        const LevelReduction known = x->level_reductions.items[i];
        if (known.span.start == call->span.start && known.span.end == call->span.end &&
            known.span.source == call->span.source && names_reduction(call))
            return known.owner;
    }
    return NULL;
}

/* Whether the owner has just one value for each of the factor's levels. */
static bool has_levels_of(const Symbol *owner, Symbol *factor) {
    for (int i = 0; i < owner->range.factors.count; i++)
        if (factor_root(owner->range.factors.items[i]) == factor_root(factor)) return true;
    return false;
}

/* Whether the argument has several values within a level. sum(1) counts the rows. */
static bool can_be_by_level(Expansion *x, const Symbol *owner, const Expr *call) {
    const Expr *argument = call->args.items[0];
    if (argument->kind == EXPR_INT || argument->kind == EXPR_REAL) return !strcmp(call->text, "sum");
    const Range range = range_of(x, argument);
    for (int i = 0; i < range.factors.count; i++)
        if (!has_levels_of(owner, range.factors.items[i])) return true;
    return range.is_rows;
}

/* The names of an expression, less those inside its reductions and the factors that index others. */
static void gather_bare(const Expansion *x, const Expr *expr, Symbols *bare) {
    if (!expr || names_reduction(expr)) return;
    Symbol *symbol = symbol_under(x, expr);
    if (symbol) LIST_PUSH(x->arena, *bare, symbol);
    for (int i = 0; !symbol && i < expr->args.count; i++) gather_bare(x, expr->args.items[i], bare);
}

/* As in u - mean(u) and xbar[g] - mean(x), where the level's own value is there already. */
static bool is_beside_own_value(const Expansion *x, const Expr *call, Symbols bare) {
    for (int i = 0; i < bare.count; i++)
        if (bare.items[i]->range.factors.count && ast_expr_equal(symbol_value(bare.items[i]), call))
            return true;
    Symbols reduced = {0};
    gather_bare(x, call->args.items[0], &reduced);
    for (int i = 0; i < reduced.count; i++)
        if (!symbols_include(bare, reduced.items[i])) return false;
    return reduced.count > 0;
}

/* Whether a statement that is not per level has the same reduction, as where it centres a predictor. */
static bool is_used_whole(const Expansion *x, const Expr *call) {
    for (int i = 0; i < x->terms.count; i++)
        if (ast_expr_contains(x->terms.items[i].stmt->value, call)) return true;
    for (int i = 0; i < x->defined.count; i++) {
        const Symbol *symbol = x->defined.items[i];
        const bool is_per_level = symbol->is_indexed && symbol->range.factors.count;
        if (!is_per_level && ast_expr_contains(symbol_value(symbol), call)) return true;
    }
    return false;
}

static void refuse_ambiguity(Expansion *x, const Symbol *owner, const Expr *call) {
    const char *text = ast_expr_text(x->arena, call), *factor = owner->range.factors.items[0]->name;
    SHORT_ERROR(x, call->span,
                "this may mean the %s within each level of '%s', or over all; name it first, as "
                "'m[%s] = %s;' for the one or 'm = %s;' for the other",
                call->text, factor, factor, text, text);
}

static void mark_by_level(Expansion *x, const Symbol *owner, const Expr *expr) {
    if (!expr) return;
    if (names_reduction(expr)) {
        if (!can_be_by_level(x, owner, expr)) return;
        LIST_PUSH(x->arena, x->level_reductions, ((LevelReduction){expr->span, owner}));
        record_revision(x, (Revision){arena_printf(x->arena, "the %s in '%s' is now that of each level",
                                                   expr->text, owner->name),
                                      expr->span, .keeps_posterior = false});
    }
    for (int i = 0; i < expr->args.count; i++) mark_by_level(x, owner, expr->args.items[i]);
}

/* Whether the definition is a model of the levels, which differ through its other terms. */
static bool models_levels(Symbols bare) {
    bool has_parameter = false, varies = false;
    for (int i = 0; i < bare.count; i++) {
        const Symbol *symbol = bare.items[i];
        has_parameter |= !symbol->is_constant;
        varies |= range_rank(symbol->range) || (symbol_is_data(symbol) && !symbol->is_whole);
    }
    return has_parameter && varies;
}

static void read_definition(Expansion *x, const Symbol *owner, const Expr *expr, Symbols bare) {
    if (!expr) return;
    if (!names_reduction(expr)) {
        for (int i = 0; i < expr->args.count; i++) read_definition(x, owner, expr->args.items[i], bare);
        return;
    }
    if (!can_be_by_level(x, owner, expr) || is_beside_own_value(x, expr, bare)) return;
    const bool counts_rows = !range_rank(range_of(x, expr->args.items[0]));
    if (counts_rows || !models_levels(bare))
        mark_by_level(x, owner, expr);
    else if (!owner->is_needed && !is_used_whole(x, expr))
        refuse_ambiguity(x, owner, expr);
}

static const Expr *predictor_reduction(Expansion *x, const Symbol *owner, const Expr *expr) {
    if (!expr) return NULL;
    if (names_reduction(expr)) {
        const Symbol *column = symbol_of(x, expr->args.items[0]);
        const bool is_outcome = column && column->role == ROLE_OUTCOME;
        return !is_outcome && can_be_by_level(x, owner, expr) && !reduced_by_level(x, expr) ? expr : NULL;
    }
    const Expr *found = NULL;
    for (int i = 0; i < expr->args.count && !found; i++)
        found = predictor_reduction(x, owner, expr->args.items[i]);
    return found;
}

/* In g0 + g1 * mean(x), a mean over all rows leaves nothing to tell g1 from g0. */
static void check_coefficients(Expansion *x, const Symbol *owner, const Expr *sum) {
    for (int i = 0; sum && (sum->op == OPERATOR_ADD || sum->op == OPERATOR_SUB) && i < 2; i++) {
        const Expr *term = sum->args.items[i];
        check_coefficients(x, owner, term);
        for (int k = 0; term->op == OPERATOR_MUL && k < 2; k++) {
            const Symbol *coefficient = symbol_of(x, term->args.items[k]);
            const Expr *other = term->args.items[!k], *call = predictor_reduction(x, owner, other);
            if (call && coefficient && is_single_parameter(coefficient) && expr_is_constant(x, other) &&
                !range_rank(range_of(x, other)) && count_needed_uses(x, coefficient) == 1)
                refuse_ambiguity(x, owner, call);
        }
    }
}

void find_level_reductions(Expansion *x) {
    for (int i = 0; i < x->defined.count; i++) {
        const Symbol *owner = x->defined.items[i];
        if (!owner->is_indexed || !owner->range.factors.count || !owner->definition) continue;
        Symbols bare = {0};
        gather_bare(x, symbol_value(owner), &bare);
        read_definition(x, owner, symbol_value(owner), bare);
        const ExprList inputs = definition_inputs(x, owner->definition);
        for (int k = 0; k < inputs.count && !symbol_is_data(owner); k++)
            check_coefficients(x, owner, inputs.items[k]);
    }
}
