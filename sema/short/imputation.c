/* A column that has a `~` of its own, and that another uses. Each of its missing cells is a parameter, whose
 * prior is that `~` in its row. */
#include "sema/short/discrete/discrete.h"

static bool has_lag(Expansion *x, const Expr *expr) {
    if (!expr) return false;
    Symbol *symbol = symbol_of(x, expr);
    if (symbol && symbol->mark++) return false;
    if (symbol) return has_lag(x, symbol_value(symbol));
    bool found = is_internal_call(expr, ROW_LAG);
    LIST_EACH (arg, expr->args) found = found || has_lag(x, *arg);
    return found;
}

/* The sampler cannot move whole numbers, so a missing count stays an error. */
static bool can_impute(Expansion *x, const TildeTerm *term) {
    const Symbol *column = term->variate;
    if (!column || column->role != ROLE_OUTCOME || !column->is_depended_on || column->is_indexed ||
        column->is_whole || term->discretes || term->stmt->args.count || column->listed_levels.count)
        return false;
    const char *name = term->stmt->value->text, *density = density_named(x->checker, name, TYPE_REAL);
    if (!density || name_suffix(density) == SUFFIX_LPMF || column->type.base == BASE_INT ||
        is_listed_call(term->stmt->value) ||
        table_has(x->checker, arena_printf(x->arena, "%s__is_atom", name), true))
        return false;
    clear_marks(x);
    return !has_lag(x, term->stmt->value);
}

static Expr *bound_of(Expansion *x, const Symbol *column, Side side) {
    const Stmt *tilde = column->definition;
    const Variable *declared = column->declaration;
    Expr *const choices[] = {side == SIDE_LOWER ? tilde->lower : tilde->upper,
                             !declared            ? NULL
                             : side == SIDE_LOWER ? declared->lower
                                                  : declared->upper,
                             support_bound(x, tilde->value, side)};
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] && !range_rank(range_of(x, choices[i]))) return choices[i];
    return NULL;
}

void find_imputed(Expansion *x) {
    const int n_terms = x->terms.count;
    for (int i = 0; i < n_terms; i++) {
        if (!can_impute(x, &x->terms.items[i])) continue;
        Symbol *column = x->terms.items[i].variate, *cells = ARENA_NEW(x->arena, Symbol);
        const char *name = fresh_name(x, arena_printf(x->arena, "%s_missing", column->name));
        Stmt *prior = arena_copy(x->arena, column->definition, 1, sizeof *prior);
        prior->left = ast_name(x->arena, prior->left->span, name);
        *cells = (Symbol){name,
                          column->span,
                          .definition = prior,
                          .range.is_rows = true,
                          .is_indexed = true,
                          .role = ROLE_PARAMETER,
                          .fills = column,
                          .bounds = {bound_of(x, column, SIDE_LOWER), bound_of(x, column, SIDE_UPPER)}};
        column->missing_cells = cells;
        add_symbol(x, cells);
        LIST_PUSH(x->arena, x->defined, cells);
        LIST_PUSH(x->arena, x->terms, ((TildeTerm){prior, .variate = cells}));
    }
}

static Expr *gap_at(Expansion *x, const Place *place, Symbol *column, Span span) {
    emit_symbol(x, column->missing_cells);
    return use_data(x, place,
                    (DataUse){.as = AS_GAP, .column = column, .target = column->missing_cells->rows}, span);
}

Expr *rewrite_imputed(Expansion *x, const Place *place, Symbol *column, Span span) {
    if (!column->missing_cells || !place->rows || place->block <= BLOCK_PARAMETERS || place->is_clause ||
        place->lag.steps)
        return NULL;
    Place whole = *place;
    whole.allows_missing = whole.is_imputed = true;
    Expr *gap = gap_at(x, &whole, column, span);
    /* The column's own likelihood is of the rows that have it, but a prediction of the others needs their
     * gaps. */
    if (place->is_variate) return NULL;
    return QUOTE_EXPR(x, span, "$1 > 0 ? $2[$1] : $3", gap,
                      ast_name(x->arena, span, column->missing_cells->name),
                      use_data(x, &whole, (DataUse){.as = AS_NUMBER, .column = column}, span));
}
