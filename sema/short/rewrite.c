/* An expression of the short form to one of the block form, at one row or level. */
#include "sema/short/discrete/discrete.h"

#include "parser/parser.h"

#include <string.h>

static const Place single = {0};

/* Stands in for an expression that has been complained about. */
static Expr *placeholder(Expansion *x, const Expr *expr) { return ast_int(x->arena, expr->span, 1); }

bool argument_wants_int(const Expansion *x, const char *function, int n_args, int position, bool wants_int) {
    bool has_int = false, has_other = false, keeps_int = false;
    for (const Definition *at = NULL; (at = table_next(x->checker, function, at));) {
        if (at->function->parameters.count != n_args) continue;
        const bool is_int = at->function->parameters.items[position]->type.base == BASE_INT;
        has_int |= is_int;
        has_other |= !is_int;
        keeps_int |= is_int && at->function->result.base == BASE_INT;
    }
    return (has_int && !has_other) || (wants_int && keeps_int);
}

static bool operand_wants_int(const Expansion *x, const Expr *expr, int position, bool wants_int) {
    switch (expr->kind) {
    case EXPR_CALL: return argument_wants_int(x, expr->text, expr->args.count, position, wants_int);
    case EXPR_TERNARY: return wants_int && position > 0;
    case EXPR_INDEX: return wants_int || position > 0;
    case EXPR_RANGE: return true;
    case EXPR_ARRAY: return wants_int;
    default: break;
    }
    if (expr->op == OPERATOR_MOD || expr->op == OPERATOR_INT_DIV) return true;
    return wants_int && (expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUB || expr->op == OPERATOR_MUL ||
                         expr->op == OPERATOR_NEGATE || expr->op == OPERATOR_PLUS);
}

static Expr *rewrite_operands(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    Expr *copy = arena_copy(x->arena, expr, 1, sizeof *expr);
    copy->args = (ExprList){0};
    for (int i = 0; i < expr->args.count; i++)
        LIST_PUSH(x->arena, copy->args,
                  rewrite(x, place, expr->args.items[i], operand_wants_int(x, expr, i, wants_int)));
    return copy;
}

bool has_rows(Expansion *x, const Place *place, const char *name, Span span) {
    if (!place->rows)
        SHORT_ERROR(x, span, "'%s' has a value for each row, but here %s is needed", name,
                    range_rank(place->range) ? "one for each level" : "a single value");
    return place->rows;
}

/* The row's position among `target`. */
static Expr *position_in(Expansion *x, const Place *place, RowSet *target, Span span) {
    if (place->lag.steps) SHORT_ERROR(x, span, "a lag cannot be of a parameter that has a value in each row");
    if (target == place->rows) return ast_name(x->arena, span, x->row);
    return use_data(x, place, (DataUse){.as = AS_POSITION, .target = target}, span);
}

Expr *factor_code(Expansion *x, const Place *place, Symbol *factor, Span span) {
    for (int i = 0; i < place->range.factors.count; i++)
        if (place->range.factors.items[i] == factor) return ast_name(x->arena, span, factor->level);
    return use_data(x, place, (DataUse){.as = AS_CODE, .column = factor}, span);
}

/* An index of `owner` in the place of its factor `own`: a column, or one level such as "control". */
static Expr *level_index(Expansion *x, const Place *place, const Symbol *owner, Symbol *own,
                         const Expr *index) {
    Symbol *factor = symbol_of(x, index);
    if (factor && factor->is_factor) return factor_code(x, place, factor, index->span);
    if (index->kind == EXPR_STRING || index->kind == EXPR_INT || index->kind == EXPR_REAL) {
        const char *text = index->kind == EXPR_STRING ? index->text : source_text(x, index->span);
        return use_data(x, &single, (DataUse){.as = AS_LEVEL, .column = own, .text = text}, index->span);
    }
    SHORT_ERROR(
        x, index->span,
        "'%s' has a value for each level of '%s', so this index must be a column, or a level in quotes",
        owner->name, own->name);
    return placeholder(x, index);
}

/* Written out at each use: what differs by row or by state, constants, and all that a parameter's bounds
 * need. */
static bool is_inlined(const Place *place, const Symbol *symbol) {
    if (symbol->role != ROLE_DERIVED || symbol->is_random || symbol->range.factors.count) return false;
    return symbol->range.is_rows || symbol->discretes || symbol->is_constant ||
           place->block <= BLOCK_PARAMETERS;
}

Expr *rewrite_stored(Expansion *x, const Place *place, Symbol *symbol, Expr *const *indices, Span span) {
    emit_symbol(x, symbol);
    ExprList args = EXPRS(x->arena, ast_name(x->arena, span, symbol->name));
    if (symbol->range.is_rows && has_rows(x, place, symbol->name, span))
        LIST_PUSH(x->arena, args, position_in(x, place, symbol->rows, span));
    for (int i = 0; i < symbol->range.factors.count; i++) {
        Symbol *own = symbol->range.factors.items[i];
        LIST_PUSH(x->arena, args,
                  indices ? level_index(x, place, symbol, own, indices[i])
                          : factor_code(x, place, own, span));
    }
    return args.count == 1 ? args.items[0] : ast_expr(x->arena, EXPR_INDEX, span, args);
}

static Expr *rewrite_name(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    Symbol *symbol = symbol_of(x, expr);
    if (!symbol) return ast_clone_expr(x->arena, expr);
    if (symbol->is_whole) return use_whole(x, symbol, expr->span);
    if (symbol_is_data(symbol)) {
        Expr *imputed = rewrite_imputed(x, place, symbol, expr->span);
        if (imputed) return imputed;
        const bool is_int = symbol->type.base == BASE_VOID ? wants_int : symbol->type.base == BASE_INT;
        return use_data(x, place, (DataUse){.as = AS_NUMBER, .column = symbol, .is_int = is_int}, expr->span);
    }
    if (is_inlined(place, symbol))
        return rewrite(x, place, symbol_value(symbol), wants_int || symbol->type.base == BASE_INT);
    return rewrite_element(x, place, symbol, NULL, wants_int, expr->span);
}

/* As a number, `row` counts all of a table's rows, also those that are left out. */
static Expr *rewrite_row(Expansion *x, const Place *place, const Expr *expr) {
    if (!has_rows(x, place, "row", expr->span)) return placeholder(x, expr);
    place->rows->frame.counts_rows = true;
    if (place->lag.time || place->lag.groups.count)
        SHORT_ERROR(x, expr->span, "a lag that goes by columns cannot be of 'row'; use the column of times");
    Expr *row =
        use_data(x, &(Place){place->range, .rows = place->rows}, (DataUse){.as = AS_ORDINAL}, expr->span);
    return place->lag.steps ? ast_binary(x->arena, expr->span, OPERATOR_SUB, row,
                                         ast_int(x->arena, expr->span, place->lag.steps))
                            : row;
}

static Expr *container_row(Expansion *x, const Place *place, Symbol *symbol, Span span) {
    if (place->lag.steps)
        SHORT_ERROR(x, span, "a lag cannot be of a container's rows; use its columns by name");
    return use_data(x, place, (DataUse){.as = AS_NUMBER, .column = symbol}, span);
}

static Expr *rewrite_indexing(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    const Expr *base = expr->args.items[0];
    Symbol *symbol = symbol_of(x, base);
    if (!symbol) return rewrite_operands(x, place, expr, wants_int);
    const Range range = range_of(x, base);
    const bool by_row = is_row_word(x, expr->args.items[1]);
    int n_used = range.factors.count;
    Expr *element = NULL;
    if (n_used >= expr->args.count) {
        SHORT_ERROR(x, expr->span, "'%s' has %d factors, so it needs as many indices", symbol->name, n_used);
        return placeholder(x, expr);
    }
    if (n_used) {
        element = rewrite_element(x, place, symbol, expr->args.items + 1, wants_int, expr->span);
    } else if (by_row && (range.is_rows || (symbol->is_whole && symbol_is_container(symbol)))) {
        if (!has_rows(x, place, source_text(x, expr->span), expr->span)) return placeholder(x, expr);
        element = range.is_rows ? rewrite_name(x, place, base, wants_int)
                                : container_row(x, place, symbol, expr->span);
        n_used = 1;
    } else if (range.is_rows && !symbol_is_container(symbol) &&
               (symbol->role != ROLE_DERIVED || symbol_of(x, expr->args.items[1]))) {
        SHORT_ERROR(
            x, expr->span,
            symbol->role == ROLE_DATA
                ? "'%s' is a column, which takes no index, since each statement runs over the rows; if it is "
                  "a "
                  "parameter, give it a prior with '~'"
                : "'%s' has a value for each row, so its only index is 'row'; for one per level, define it "
                  "with that index",
            symbol->name);
        return placeholder(x, expr);
    } else {
        return rewrite_operands(x, place, expr, wants_int);
    }
    ExprList args = EXPRS(x->arena, element);
    for (int i = 1 + n_used; i < expr->args.count; i++)
        LIST_PUSH(x->arena, args, rewrite(x, place, expr->args.items[i], true));
    return args.count == 1 ? element : ast_expr(x->arena, EXPR_INDEX, expr->span, args);
}

/* NULL unless it is `column == "level"` or the like. */
static Expr *rewrite_text_comparison(Expansion *x, const Place *place, const Expr *expr) {
    if (expr->op != OPERATOR_EQ && expr->op != OPERATOR_NE) return NULL;
    const int text_at = expr->args.items[1]->kind == EXPR_STRING;
    const Expr *text = expr->args.items[text_at];
    Symbol *column = symbol_of(x, expr->args.items[!text_at]);
    if (text->kind != EXPR_STRING || !column || !symbol_is_data(column) || column->is_whole) return NULL;
    Expr *equals =
        use_data(x, place, (DataUse){.as = AS_EQUALS, .column = column, .text = text->text}, expr->span);
    return expr->op == OPERATOR_EQ
               ? equals
               : ast_binary(x->arena, expr->span, OPERATOR_SUB, ast_int(x->arena, expr->span, 1), equals);
}

static void make_division_real(Expansion *x, Expr *division) {
    Expr **operands = division->args.items;
    if (typed_copy(x, operands[1])->type.base != BASE_INT ||
        typed_copy(x, operands[0])->type.base != BASE_INT)
        return;
    const Span span = operands[0]->span;
    operands[0] = operands[0]->kind == EXPR_INT
                      ? ast_real(x->arena, span, (double)operands[0]->int_value)
                      : ast_binary(x->arena, span, OPERATOR_MUL, ast_real(x->arena, span, 1), operands[0]);
}

static Expr *rewrite_binary(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    Expr *result = rewrite_text_comparison(x, place, expr);
    if (!result) result = rewrite_switched(x, place, expr, wants_int);
    if (result) return result;
    if (place->rows && is_row_product(x, expr)) {
        Expr *row = container_row(x, place, symbol_of(x, expr->args.items[0]), expr->args.items[0]->span);
        return ast_binary(x->arena, expr->span, OPERATOR_MUL, row,
                          rewrite(x, place, expr->args.items[1], false));
    }
    result = rewrite_operands(x, place, expr, wants_int);
    if (expr->op == OPERATOR_DIV) make_division_real(x, result);
    return result;
}

static Expr *rewrite_call(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    if (is_lag(expr) || is_basis_call(x, expr) || is_correlate_call(x, expr)) {
        Expr *term = is_lag(expr)
                         ? rewrite_lag(x, place, expr, wants_int)
                         : (is_basis_call(x, expr) ? rewrite_basis : rewrite_correlation)(x, place, expr);
        return term ? term : placeholder(x, expr);
    }
    const Symbol *matrix = expr->args.count == 1 ? symbol_of(x, expr->args.items[0]) : NULL;
    if (matrix && matrix->is_whole && type_equal(matrix->type, (Type){.base = BASE_MATRIX}) &&
        !strcmp(expr->text, "cols"))
        return ast_clone_expr(x->arena, matrix->variable->sizes.items[1]);
    Range range = names_reduction(expr) ? range_of(x, expr->args.items[0]) : (Range){0};
    range.is_rows |= !range_rank(range) && reduced_by_level(x, expr); /* sum(1) */
    if (range_rank(range) && discretes_in(x, expr) && place->block < BLOCK_GENERATED_QUANTITIES) {
        SHORT_ERROR(x, expr->span, "this %s depends on a discrete parameter, so no '~' can use it",
                    expr->text);
        return placeholder(x, expr);
    }
    if (range_rank(range)) return rewrite_reduction(x, place, expr, range, wants_int);
    if (names_reduction(expr) && ast_literal(expr->args.items[0], &(double){0})) {
        SHORT_ERROR(x, expr->span,
                    "this does not say which rows it runs over; to count them, write size(y) for a column y");
        return placeholder(x, expr);
    }
    if (names_count(expr) && range_rank(range_of(x, expr)) &&
        type_is_scalar(typed_copy(x, rewrite(x, place, expr->args.items[0], false))->type))
        SHORT_ERROR(x, expr->span,
                    "this is one number in each row or level; to count those, give %s the bare name of a "
                    "column or a parameter",
                    expr->text);
    Expr *call = rewrite_operands(x, place, expr, wants_int);
    call->calls_library |= !strcmp(expr->text, "median"); /* private, since Stan has none */
    return call;
}

static Expr *rewrite_node(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    switch (expr->kind) {
    case EXPR_NAME:
        return is_row_word(x, expr) ? rewrite_row(x, place, expr) : rewrite_name(x, place, expr, wants_int);
    case EXPR_INDEX: return rewrite_indexing(x, place, expr, wants_int);
    case EXPR_BINARY: return rewrite_binary(x, place, expr, wants_int);
    case EXPR_CALL: return rewrite_call(x, place, expr, wants_int);
    case EXPR_STRING:
        SHORT_ERROR(x, expr->span,
                    "text is compared with a column, as in (sex == \"m\"), or names a level, as in a[\"m\"]");
        return placeholder(x, expr);
    default: return rewrite_operands(x, place, expr, wants_int);
    }
}

Expr *rewrite(Expansion *x, const Place *place, const Expr *expr, bool wants_int) {
    if (!expr) return NULL;
    if (x->is_too_large) return placeholder(x, expr);
    if (x->depth >= MAX_NESTING || ++x->n_nodes > MAX_NODES) {
        SHORT_ERROR(x, expr->span, "with its definitions written out, this expression is too large");
        x->is_too_large = true;
        return placeholder(x, expr);
    }
    x->depth++;
    Expr *result = rewrite_node(x, place, expr, wants_int);
    x->depth--;
    return result;
}
