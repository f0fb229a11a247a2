/* Earlier values: y[row - 1] and e[subject, time - 1] of what has a value in each row, and level[year - 1] of
 * what has one for each level. The first kind is its expression with every column read in the earlier row, so
 * rows stay independent. Each becomes an internal call before any other step sees it. */
#include "sema/short/quote.h"

#include <string.h>

enum { MOST_STEPS = 10000 };

/* The arguments of both calls. The indices follow, the time last. */
enum { LAG_VALUE, LAG_START, LAG_STEPS, LAG_HAS_START, LAG_INDICES };

bool is_lag(const Expr *expr) { return is_internal_call(expr, ROW_LAG) || is_internal_call(expr, LEVEL_LAG); }

static bool is_defined_by_level(const Expansion *x, const Symbol *symbol) {
    const Expr *left = symbol->definition ? symbol->definition->left : NULL;
    if (left && left->kind == EXPR_INDEX) return !is_row_word(x, left->args.items[1]);
    return symbol->declaration && symbol->declaration->sizes.count > symbol->sizes.count;
}

/* Types are not yet known, but a derived container has a list or a declared container in it, with no index.
 */
static bool is_made_of_containers(const Expansion *x, const Expr *expr, int depth) {
    enum { DEEPEST = 8 };
    if (!expr || expr->kind == EXPR_INDEX || depth > DEEPEST) return false;
    const Symbol *symbol = symbol_of(x, expr);
    if (symbol)
        return symbol_is_container(symbol) || is_made_of_containers(x, symbol_value(symbol), depth + 1);
    if (expr->kind == EXPR_ROW || expr->kind == EXPR_ARRAY) return true;
    if (expr->kind == EXPR_CALL && (strstr(expr->text, "_vector") || strstr(expr->text, "_array")))
        return true;
    if (names_reduction(expr) || is_basis_call(x, expr) || bmod_same_word(expr->text, "dot_product") ||
        (expr->op == OPERATOR_MUL && is_made_of_containers(x, expr->args.items[0], depth) &&
         is_made_of_containers(x, expr->args.items[1], depth)))
        return false;
    bool found = false;
    LIST_EACH (arg, expr->args) found = found || is_made_of_containers(x, *arg, depth);
    return found;
}

/* NULL unless it is a name whose last index is `time - steps`. Containers are indexed by position. */
static Symbol *lagged_symbol(const Expansion *x, const Expr *expr) {
    Symbol *symbol = expr->kind == EXPR_INDEX ? symbol_of(x, expr->args.items[0]) : NULL;
    if (!symbol || (symbol_is_container(symbol) && !is_defined_by_level(x, symbol))) return NULL;
    const Expr *last = expr->args.items[expr->args.count - 1], *value = symbol_value(symbol);
    if (!last || last->op != OPERATOR_SUB || last->args.items[0]->kind != EXPR_NAME ||
        last->args.items[1]->kind != EXPR_INT)
        return NULL;
    return is_defined_by_level(x, symbol) || !is_made_of_containers(x, value, 0) ? symbol : NULL;
}

static void read_lags_in(Expansion *x, Expr *expr) {
    if (!expr) return;
    LIST_EACH (arg, expr->args) read_lags_in(x, *arg);
    Symbol *symbol = lagged_symbol(x, expr);
    if (!symbol) return;
    Arena *arena = x->arena;
    const Span span = expr->span;
    Expr *const *last = expr->args.items[expr->args.count - 1]->args.items;
    ExprList indices = ast_exprs(arena, expr->args.items + 1, expr->args.count - 2);
    LIST_PUSH(arena, indices, last[0]);
    const bool is_by_level = is_defined_by_level(x, symbol);
    if (last[1]->int_value < 1 || last[1]->int_value > MOST_STEPS)
        SHORT_ERROR(x, span, "a lag goes back from 1 to %d steps", MOST_STEPS);
    if (is_by_level && !symbol->start)
        SHORT_ERROR(x, span,
                    "say what '%s' is before its first level, as in 'before(%s) = 0;', or with a parameter "
                    "on the right",
                    symbol->name, symbol->name);
    Expr *value = expr->args.items[0];
    if (is_by_level) value = ast_expr(arena, EXPR_INDEX, span, ast_prepend(arena, value, indices));
    ExprList args =
        EXPRS(arena, value, symbol->start ? ast_clone_expr(arena, symbol->start) : ast_int(arena, span, 0),
              last[1], ast_int(arena, span, symbol->start != NULL));
    for (int i = 0; !is_by_level && i < indices.count; i++) LIST_PUSH(arena, args, indices.items[i]);
    *expr = *ast_library_call(arena, span, is_by_level ? LEVEL_LAG : ROW_LAG, args);
    symbol->is_lagged = true;
}

/* A derived value is marked once it has been searched. */
static bool reaches_by_lag(Expansion *x, const Expr *expr, const Symbol *outcome, bool is_lagged) {
    Symbol *symbol = symbol_of(x, expr);
    if (symbol == outcome || !expr) return expr && is_lagged;
    if (symbol && symbol->mark > is_lagged) return false;
    if (symbol) symbol->mark = 1 + is_lagged;
    if (symbol) return reaches_by_lag(x, symbol_value(symbol), outcome, is_lagged);
    for (int i = 0; i < expr->args.count; i++)
        if (reaches_by_lag(x, expr->args.items[i], outcome,
                           is_lagged || (!i && is_internal_call(expr, ROW_LAG))))
            return true;
    return false;
}

static void refuse_lag_on_left(Expansion *x, const Expr *expr) {
    if (!expr) return;
    if (lagged_symbol(x, expr))
        SHORT_ERROR(x, expr->span,
                    "a lag goes on the right of '~', as in 'y ~ normal(y[time - 1] + drift, sigma);'");
    LIST_EACH (arg, expr->args) refuse_lag_on_left(x, *arg);
}

void read_lags(Expansion *x) {
    LIST_EACH (term, x->terms) refuse_lag_on_left(x, term->stmt->left);
    LIST_EACH (term, x->terms) read_lags_in(x, term->stmt->value);
    LIST_EACH (symbol, x->defined) read_lags_in(x, (Expr *)symbol_value(*symbol));
    bool has_lags = false;
    LIST_EACH (at, x->symbols) {
        has_lags |= (*at)->is_lagged;
        if ((*at)->start && !(*at)->is_lagged)
            SHORT_ERROR(x, (*at)->start->span, "the model has no lag of '%s', such as %s[time - 1]",
                        (*at)->name, (*at)->name);
    }
    for (int i = 0; has_lags && i < x->terms.count; i++) {
        Symbol *variate = x->terms.items[i].variate;
        if (!variate || x->terms.items[i].stmt->left->kind != EXPR_NAME) continue;
        clear_marks(x);
        variate->is_series =
            variate->is_lagged || reaches_by_lag(x, x->terms.items[i].stmt->value, variate, false);
    }
}

static Expr *rewrite_level_lag(Expansion *x, const Place *place, const Expr *call) {
    Expr *const *args = call->args.items;
    const Expr *written = args[LAG_VALUE];
    Symbol *time = symbol_of(x, written->args.items[written->args.count - 1]);
    Expr *element = rewrite(x, place, written, false);
    if (!time || !time->is_factor || element->kind != EXPR_INDEX) return element;
    schema_factor_now(x, time)->is_series = true;
    Expr **index = &element->args.items[element->args.count - 1], *code = *index;
    *index = QUOTE_EXPR(x, call->span, "$1 - $2", code, args[LAG_STEPS]);
    return QUOTE_EXPR(x, call->span, "$1 > $2 ? $3 : $4", code, args[LAG_STEPS], element,
                      rewrite(x, place, args[LAG_START], false));
}

/* The columns that say which row is earlier are needed in every row. */
static const char *key_column(Expansion *x, const Place *place, const Expr *index, bool is_text) {
    Symbol *column = symbol_of(x, index);
    if (!column || !symbol_is_data(column) || column->is_whole) {
        SHORT_ERROR(x, index->span,
                    "a lag goes by columns, as in y[time - 1] or y[subject, time - 1], or by 'row'");
        return "";
    }
    column->is_column = column->is_required = column->leaves_out_rows = true;
    column->is_text |= is_text;
    LIST_PUSH(x->arena, place->rows->frame.columns, column->name);
    return column->name;
}

/* Marks the names that the expression is made of. */
static void mark_sources(Expansion *x, const Expr *expr) {
    Symbol *symbol = symbol_of(x, expr);
    if (!expr || names_reduction(expr) || (symbol && symbol->mark++)) return;
    if (symbol) mark_sources(x, symbol_value(symbol));
    for (int i = 0; i < (is_lag(expr) ? LAG_START : expr->args.count); i++)
        mark_sources(x, expr->args.items[i]);
}

static bool is_residual(Expansion *x, const Expr *value) {
    bool has_outcome = false, has_more = false;
    clear_marks(x);
    mark_sources(x, value);
    LIST_EACH (symbol, x->symbols) {
        has_outcome |= (*symbol)->mark && (*symbol)->role == ROLE_OUTCOME;
        has_more |= (*symbol)->mark && ((*symbol)->role == ROLE_PARAMETER || (*symbol)->role == ROLE_DATA);
    }
    return has_outcome && has_more;
}

static SchemaLag lag_of(Expansion *x, const Place *place, const Expr *call) {
    SchemaLag lag = {.steps = (int)call->args.items[LAG_STEPS]->int_value,
                     .is_residual = place->lag.is_residual || is_residual(x, call->args.items[LAG_VALUE])};
    const Expr *time = call->args.items[call->args.count - 1];
    for (int i = LAG_INDICES; i < call->args.count - 1; i++)
        LIST_PUSH(x->arena, lag.groups, key_column(x, place, call->args.items[i], true));
    if (is_row_word(x, time))
        rewrite(x, &(Place){place->range, place->rows, .block = place->block}, time, true);
    else
        lag.time = key_column(x, place, time, false);
    return lag;
}

static Expr *rewrite_row_lag(Expansion *x, const Place *place, const Expr *call, bool wants_int) {
    Expr *const *args = call->args.items;
    const Symbol *symbol = symbol_of(x, args[LAG_VALUE]);
    if (!has_rows(x, place, source_text(x, call->span), call->span)) return NULL;
    if (symbol->role == ROLE_PARAMETER || !range_of(x, args[LAG_VALUE]).is_rows) {
        SHORT_ERROR(x, call->span,
                    "this is a lag of rows, which is for columns and what is derived from them. Index a "
                    "latent series by a "
                    "column of times, as in 'level[year] ~ normal(level[year - 1], tau);'");
        return NULL;
    }
    Place earlier = *place;
    earlier.lag = lag_of(x, place, call);
    const SchemaLag outer = {place->lag.groups, place->lag.time, earlier.lag.steps, earlier.lag.is_residual};
    if (place->lag.steps && !schema_same_lag(&outer, &earlier.lag))
        SHORT_ERROR(x, call->span, "a lag within a lag must go by the same columns");
    earlier.lag.steps += place->lag.steps;
    earlier.has_start = args[LAG_HAS_START]->int_value;
    place->rows->has_lags = true;
    Expr *has_earlier = use_data(x, &earlier, (DataUse){.as = AS_HAS_EARLIER}, call->span);
    Expr *value = rewrite(x, &earlier, args[LAG_VALUE], wants_int);
    if (!earlier.has_start) return value;
    return QUOTE_EXPR(x, call->span, "$1 ? $2 : $3", has_earlier, value,
                      rewrite(x, place, args[LAG_START], wants_int));
}

Expr *rewrite_lag(Expansion *x, const Place *place, const Expr *call, bool wants_int) {
    return is_internal_call(call, LEVEL_LAG) ? rewrite_level_lag(x, place, call)
                                             : rewrite_row_lag(x, place, call, wants_int);
}

void link_lags(Expansion *x) {
    const int n_variables = x->schema->variables.count;
    for (int i = 0; i < n_variables; i++) {
        const SchemaVariable lagged = x->schema->variables.items[i];
        const Symbol *column = lagged.lag.steps && lagged.column ? symbol_named(x, lagged.column) : NULL;
        if (!column || !column->is_observed) continue;
        LIST_EACH (term, x->terms) {
            RowSet *target = x->row_sets.items[lagged.frame];
            if (!term->place.rows || !target->frame.observes ||
                !ast_expr_contains(term->stmt->left, ast_name(x->arena, column->span, column->name)))
                continue;
            Place place = term->place;
            if (place.rows == target) use_data(x, &place, (DataUse){.as = AS_VISITS}, column->span);
            place.lag = lagged.lag;
            place.has_start = true;
            use_data(x, &place, (DataUse){.as = AS_LATER, .column = (Symbol *)column, .target = target},
                     column->span);
        }
    }
}
