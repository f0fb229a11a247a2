/* Decides which names are data, outcomes, parameters and derived values, and refuses cycles. */
#include "sema/short/expansion.h"

enum { UNSEEN, OPEN, CLOSED };
/* Each link costs a few stack frames in every walk. */
enum { MAX_CHAIN = 200 };

bool names_reduction(const Expr *expr) {
    static const char *const names[] = {"mean", "sd", "variance", "median", "min", "max", "sum", NULL};
    return expr->kind == EXPR_CALL && expr->args.count == 1 && name_is_among(expr->text, names);
}

bool expr_is_constant(const Expansion *x, const Expr *expr) {
    if (!expr) return true;
    if (symbol_of(x, expr)) return symbol_of(x, expr)->is_constant;
    if (expr->kind == EXPR_CALL && name_suffix(expr->text) == SUFFIX_RNG) return false;
    for (int i = 0; i < expr->args.count; i++)
        if (!expr_is_constant(x, expr->args.items[i])) return false;
    return true;
}

static bool expr_is_random(const Expansion *x, const Expr *expr) {
    if (!expr) return false;
    if (symbol_of(x, expr)) return symbol_of(x, expr)->is_random;
    if (expr->kind == EXPR_CALL && name_suffix(expr->text) == SUFFIX_RNG) return true;
    for (int i = 0; i < expr->args.count; i++)
        if (expr_is_random(x, expr->args.items[i])) return true;
    return false;
}

ExprList symbol_inputs(const Expansion *x, const Symbol *symbol) {
    ExprList inputs = symbol->definition ? definition_inputs(x, symbol->definition) : (ExprList){0};
    const Variable *declared = symbol->declaration;
    if (!declared || declared->qualifier == QUALIFIER_DATA) return inputs;
    Expr *const parts[] = {declared->lower, declared->upper, declared->offset, declared->multiplier};
    for (int i = 0; i < COUNT_OF(parts); i++) LIST_PUSH(x->arena, inputs, parts[i]);
    for (int i = 0; i < symbol->sizes.count; i++) LIST_PUSH(x->arena, inputs, symbol->sizes.items[i]);
    return inputs;
}

/* A search for cycles: first through `=` alone, then, once roles are known, through `~` too. */
typedef struct {
    Expansion *x;
    bool follows_tilde;
    Symbols path;
    Symbols order; /* each name after those that it uses */
    bool has_failed;
} Search;

static void search_symbol(Search *search, Symbol *symbol, Span use);

static void search_expr(Search *search, const Expr *expr) {
    if (!expr) return;
    if (search->follows_tilde && names_reduction(expr) && expr_is_constant(search->x, expr)) return;
    Symbol *symbol = symbol_of(search->x, expr);
    if (symbol) search_symbol(search, symbol, expr->span);
    /* A `~` may use any earlier value, and a value for each level its own. */
    const bool is_earlier =
        is_lag(expr) && (search->follows_tilde || (is_internal_call(expr, LEVEL_LAG) &&
                                                   symbol_under(search->x, expr->args.items[0]) ==
                                                       search->path.items[search->path.count - 1]));
    for (int i = is_earlier; i < expr->args.count; i++) search_expr(search, expr->args.items[i]);
}

static void report_cycle(Search *search, const Symbol *symbol, Span use) {
    const char *text = symbol->name;
    for (int i = search->path.count - 1;; i--) {
        text = arena_printf(search->x->arena, "%s -> %s", search->path.items[i]->name, text);
        if (search->path.items[i] == symbol) break;
    }
    const bool is_direct = search->path.items[search->path.count - 1] == symbol;
    const char *remedy =
        symbol_value(symbol)
            ? "; give the new value a name of its own. A recurrence over rows needs the block form"
            : "; an earlier value is written as y[row - 1], or level[year - 1]";
    SHORT_ERROR(search->x, use, "'%s' is defined in terms of itself: %s%s", symbol->name, text,
                is_direct ? remedy : "");
}

static void search_symbol(Search *search, Symbol *symbol, Span use) {
    if (search->has_failed || symbol->mark == CLOSED || !(search->follows_tilde || symbol_value(symbol)))
        return;
    if (symbol->mark == OPEN)
        report_cycle(search, symbol, use);
    else if (search->path.count == MAX_CHAIN)
        SHORT_ERROR(search->x, use, "definitions may nest at most %d deep", MAX_CHAIN);
    search->has_failed = symbol->mark == OPEN || search->path.count == MAX_CHAIN;
    if (search->has_failed) return;
    symbol->mark = OPEN;
    search->path.items[search->path.count++] = symbol;
    const ExprList inputs = symbol_inputs(search->x, symbol);
    for (int i = 0; i < inputs.count; i++) search_expr(search, inputs.items[i]);
    search->path.count--;
    symbol->mark = CLOSED;
    LIST_PUSH(search->x->arena, search->order, symbol);
}

static Search search_cycles(Expansion *x, bool follows_tilde) {
    Search search = {
        .x = x, .follows_tilde = follows_tilde, .path = {ARENA_ARRAY(x->arena, Symbol *, MAX_CHAIN), 0}};
    clear_marks(x);
    for (int i = 0; i < x->defined.count; i++)
        search_symbol(&search, x->defined.items[i], x->defined.items[i]->span);
    return search;
}

/* A reduction of a column is a constant, so only a name with indices is depended on from inside one. */
static void mark_uses(Expansion *x, const Expr *expr, bool in_reduction) {
    if (!expr) return;
    Symbol *symbol = symbol_under(x, expr);
    if (symbol) {
        symbol->is_needed = true;
        const bool is_indexed =
            expr->kind == EXPR_INDEX || (symbol->definition && symbol->definition->left->kind == EXPR_INDEX);
        symbol->is_depended_on |= !in_reduction || is_indexed;
    }
    for (int i = 0; i < expr->args.count; i++)
        mark_uses(x, expr->args.items[i], in_reduction || names_reduction(expr));
}

static void mark_list(Expansion *x, ExprList inputs, bool in_reduction) {
    for (int i = 0; i < inputs.count; i++) mark_uses(x, inputs.items[i], in_reduction);
}

static Qualifier qualifier_of(const Symbol *symbol) {
    return symbol->declaration ? symbol->declaration->qualifier : QUALIFIER_NONE;
}

static void mark_dependencies(Expansion *x, Symbols derived) {
    for (int i = 0; i < x->terms.count; i++)
        mark_list(x, definition_inputs(x, x->terms.items[i].stmt), false);
    for (int i = 0; i < x->defined.count; i++)
        if (qualifier_of(x->defined.items[i]) == QUALIFIER_PARAMETER)
            mark_list(x, symbol_inputs(x, x->defined.items[i]), false);
    for (int i = derived.count - 1; i >= 0; i--)
        if (derived.items[i]->is_needed)
            mark_list(x, symbol_inputs(x, derived.items[i]), !derived.items[i]->is_depended_on);
}

static Role role_of(const Symbol *symbol) {
    if (symbol_value(symbol)) return ROLE_DERIVED;
    if (qualifier_of(symbol) == QUALIFIER_PARAMETER) return ROLE_PARAMETER;
    if (!symbol->definition) return ROLE_DATA;
    return symbol->is_depended_on && !symbol->is_series && qualifier_of(symbol) != QUALIFIER_DATA
               ? ROLE_PARAMETER
               : ROLE_OUTCOME;
}

/* The names in a left side that is an expression are outcomes. */
static void mark_outcomes(Expansion *x, const Expr *expr) {
    if (!expr) return;
    Symbol *symbol = symbol_of(x, expr);
    if (symbol && !symbol->is_constant)
        SHORT_ERROR(x, expr->span,
                    "an expression on the left of '~' may use only data, but '%s' %s a parameter; put a name "
                    "there and derive the rest, as in 'v ~ inv_gamma(1, 1); sigma = sqrt(v);'",
                    symbol->name, symbol->role == ROLE_PARAMETER ? "is" : "depends on");
    else if (symbol && symbol->role == ROLE_DATA)
        symbol->role = ROLE_OUTCOME;
    for (int i = 0; i < (expr->kind == EXPR_INDEX ? 1 : expr->args.count); i++)
        mark_outcomes(x, expr->args.items[i]);
}

void assign_roles(Expansion *x) {
    const Search derived = search_cycles(x, false);
    if (derived.has_failed) return;
    mark_dependencies(x, derived.order);
    for (int i = 0; i < x->symbols.count; i++) {
        Symbol *symbol = x->symbols.items[i];
        symbol->role = role_of(symbol);
        symbol->is_constant = symbol_is_data(symbol);
    }
    for (int i = 0; i < derived.order.count; i++) {
        Symbol *symbol = derived.order.items[i];
        symbol->is_constant = expr_is_constant(x, symbol_value(symbol));
        symbol->is_random = expr_is_random(x, symbol_value(symbol));
        if (symbol->is_random && symbol->is_needed)
            SHORT_ERROR(x, symbol->span,
                        "'%s' is a random draw, so no '~' can use it; give it a prior with '~' instead",
                        symbol->name);
    }
    for (int i = 0; i < x->terms.count; i++)
        if (!x->terms.items[i].variate) mark_outcomes(x, x->terms.items[i].stmt->left);
    search_cycles(x, true);
}
