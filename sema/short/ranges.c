/* What each name and expression ranges over, and which factors share their levels. */
#include "sema/short/expansion.h"

static const Range over_rows = {.is_rows = true};

Symbol *factor_root(Symbol *factor) {
    while (factor->same_levels) factor = factor->same_levels;
    return factor;
}

static void share_levels(Symbol *a, Symbol *b) {
    a->is_factor = b->is_factor = true;
    if (factor_root(a) != factor_root(b)) factor_root(b)->same_levels = factor_root(a);
}

/* NULL unless the expression is the name of a column. */
static Symbol *column_of(const Expansion *x, const Expr *expr) {
    Symbol *symbol = symbol_of(x, expr);
    return symbol && symbol_is_data(symbol) && !symbol_is_container(symbol) ? symbol : NULL;
}

bool has_factor(Range range, const Symbol *factor) { return symbols_include(range.factors, factor); }

/* The range that indices such as [g, h] or [row] spell. False if they spell none. */
static bool spelled_range(Expansion *x, Expr *const *indices, int count, Range *range) {
    *range = (Range){.is_rows = count == 1 && is_row_word(x, indices[0])};
    for (int i = 0; i < count && !range->is_rows; i++) {
        Symbol *factor = column_of(x, indices[i]);
        if (!factor || has_factor(*range, factor)) return false;
        LIST_PUSH(x->arena, range->factors, factor);
    }
    return count <= MAX_RANK;
}

static void set_range(Expansion *x, Symbol *symbol, Expr *const *indices, int count, Span span) {
    Range range = {0};
    if (!spelled_range(x, indices, count, &range) ||
        (symbol->is_indexed && range_rank(range) != range_rank(symbol->range)) ||
        (symbol->is_indexed && range.is_rows != symbol->range.is_rows)) {
        SHORT_ERROR(
            x, span,
            symbol->is_indexed
                ? "these indices of '%s' do not match its declaration"
                : "'%s' is defined as a whole, or per level with columns as indices, or per row with 'row'",
            symbol->name);
        return;
    }
    for (int i = 0; i < range.factors.count; i++)
        share_levels((symbol->is_indexed ? symbol->range : range).factors.items[i], range.factors.items[i]);
    symbol->range = range;
    symbol->is_indexed = true;
}

static void read_written_range(Expansion *x, Symbol *symbol) {
    const Variable *declared = symbol->declaration;
    const int n_factors = declared ? declared->sizes.count - symbol->sizes.count : 0;
    if (n_factors) set_range(x, symbol, declared->sizes.items, n_factors, declared->span);
    const Expr *left = symbol->definition ? symbol->definition->left : NULL;
    if (!left || left->kind != EXPR_INDEX) return;
    if (symbol_is_container(symbol) && !n_factors)
        SHORT_ERROR(x, left->span,
                    "'%s' is declared with sizes, so it is defined as a whole; for one per level, "
                    "declare it as in 'vector[2] %s[group]'",
                    symbol->name, symbol->name);
    else
        set_range(x, symbol, left->args.items + 1, left->args.count - 1, left->span);
}

/* A scalar parameter takes its factors from its first use with indices. */
static void adopt_ranges(Expansion *x, const Expr *expr) {
    if (!expr) return;
    Symbol *symbol = expr->kind == EXPR_INDEX ? symbol_of(x, expr->args.items[0]) : NULL;
    Range range = {0};
    if (symbol && symbol->role == ROLE_PARAMETER && !symbol->is_indexed && !symbol_is_container(symbol) &&
        spelled_range(x, expr->args.items + 1, expr->args.count - 1, &range))
        set_range(x, symbol, expr->args.items + 1, expr->args.count - 1, expr->span);
    for (int i = 0; i < expr->args.count; i++) adopt_ranges(x, expr->args.items[i]);
}

bool covers(Range a, Range b) {
    for (int i = 0; i < b.factors.count; i++)
        if (!has_factor(a, b.factors.items[i])) return false;
    return true;
}

/* Two unrelated factors meet only in the rows of a table. */
static Range join(Range a, Range b) {
    if (a.is_rows || b.is_rows) return over_rows;
    if (covers(a, b)) return a;
    return covers(b, a) ? b : over_rows;
}

static Range range_of_symbol(Expansion *x, Symbol *symbol) {
    if (symbol_is_data(symbol)) return symbol->is_whole ? (Range){0} : over_rows;
    if (symbol->role == ROLE_DERIVED && !symbol->is_indexed && !symbol->mark) {
        symbol->mark = 1;
        symbol->range = range_of(x, symbol_value(symbol));
    }
    return symbol->range;
}

static Range range_of_indexing(Expansion *x, const Expr *expr) {
    Symbol *symbol = symbol_of(x, expr->args.items[0]);
    Range range = range_of(x, expr->args.items[0]);
    const Symbols factors = symbol ? range.factors : (Symbols){0};
    if (factors.count) range = (Range){0};
    for (int i = 1; i < expr->args.count; i++) {
        Symbol *factor = i <= factors.count ? column_of(x, expr->args.items[i]) : NULL;
        if (factor) share_levels(factors.items[i - 1], factor);
        if (factor && !range.is_rows && !has_factor(range, factor))
            LIST_PUSH(x->arena, range.factors, factor);
        if (!factor) range = join(range, range_of(x, expr->args.items[i]));
    }
    return range;
}

bool is_row_product(const Expansion *x, const Expr *expr) {
    const Symbol *left =
        expr->kind == EXPR_BINARY && expr->op == OPERATOR_MUL ? symbol_of(x, expr->args.items[0]) : NULL;
    return left && symbol_is_data(left) && type_equal(left->type, (Type){.base = BASE_MATRIX});
}

Range range_of(Expansion *x, const Expr *expr) {
    Range range = {0};
    if (!expr) return range;
    if (symbol_of(x, expr)) return range_of_symbol(x, symbol_of(x, expr));
    if (expr->kind == EXPR_INDEX) return range_of_indexing(x, expr);
    range.is_rows = is_row_word(x, expr) || is_row_product(x, expr);
    for (int i = 0; i < expr->args.count; i++) range = join(range, range_of(x, expr->args.items[i]));
    return names_reduction(expr) ? (Range){0} : range;
}

/* The names in the sizes and bounds of declared data are single values. */
static void mark_whole(Expansion *x, const Expr *expr, BaseType base) {
    if (!expr) return;
    Symbol *symbol = symbol_of(x, expr);
    if (symbol && !symbol_is_data(symbol))
        SHORT_ERROR(x, expr->span, "the sizes and bounds of data may use only data, and '%s' is not data",
                    symbol->name);
    if (symbol && symbol->type.base == BASE_VOID) symbol->type.base = base;
    if (symbol) symbol->is_whole = true;
    for (int i = 0; i < expr->args.count; i++) mark_whole(x, expr->args.items[i], base);
}

static void mark_declared_data(Expansion *x, Symbol *symbol) {
    if (!symbol_is_data(symbol) || !symbol_is_container(symbol)) return;
    symbol->is_whole = true;
    for (int i = 0; i < symbol->sizes.count; i++) mark_whole(x, symbol->sizes.items[i], BASE_INT);
    const BaseType scalar = symbol->type.base == BASE_INT ? BASE_INT : BASE_REAL;
    mark_whole(x, symbol->declaration->lower, scalar);
    mark_whole(x, symbol->declaration->upper, scalar);
}

static void visit_definitions(Expansion *x, void (*visit)(Expansion *, const Expr *)) {
    for (int i = 0; i < x->terms.count; i++) {
        const Stmt *stmt = x->terms.items[i].stmt;
        visit(x, stmt->value);
        visit(x, stmt->lower);
        visit(x, stmt->upper);
    }
    for (int i = 0; i < x->defined.count; i++) visit(x, symbol_value(x->defined.items[i]));
}

static void link_factors(Expansion *x, const Expr *expr) { range_of(x, expr); }

void infer_ranges(Expansion *x) {
    clear_marks(x);
    for (int i = 0; i < x->defined.count; i++) mark_declared_data(x, x->defined.items[i]);
    for (int i = 0; i < x->defined.count; i++) read_written_range(x, x->defined.items[i]);
    visit_definitions(x, adopt_ranges);
    visit_definitions(x, link_factors);
    for (int i = 0; i < x->defined.count; i++) range_of_symbol(x, x->defined.items[i]);
}
