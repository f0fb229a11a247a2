/* mean(x) and the like become variables of their own. Those of data alone go in transformed data, over the
 * rows of the fit, so they stay the same whatever rows are later predicted. */
#include "ast/print.h"
#include "sema/short/quote.h"

#include <math.h>
#include <string.h>

static Expr *reduce(Expansion *x, const Expr *call, const Variable *values) {
    Expr *all = ast_name(x->arena, call->span, values->name);
    if (type_rank(values->type) > 1)
        all = ast_library_call(x->arena, call->span, "to_array_1d", EXPRS(x->arena, all));
    return ast_library_call(x->arena, call->span, call->text, EXPRS(x->arena, all));
}

/* The variable of which `element` is the element at this place, or NULL. */
static const Variable *variable_behind(Expansion *x, const Place *place, const Expr *element) {
    if (element->kind != EXPR_INDEX || element->args.items[0]->kind != EXPR_NAME) return NULL;
    const Expr *plain = element_at(x, place, element->args.items[0]->text, element->span);
    if (!ast_expr_equal(plain, element)) return NULL;
    return typed_copy(x, element->args.items[0])->variable;
}

static Expr *rewrite_argument(Expansion *x, const Place *place, const Expr *call, bool wants_int) {
    Expr *element = rewrite(x, place, call->args.items[0], wants_int);
    if (type_rank(typed_copy(x, element)->type))
        SHORT_ERROR(x, call->span,
                    "%s runs over the %s here, so its argument must be a single number for each", call->text,
                    place->rows ? "rows" : "levels");
    return element;
}

static void define_reduction(Expansion *x, const Place *place, const Expr *call, Variable *result) {
    const Span span = call->span;
    Expr *element = rewrite_argument(x, place, call, result->type.base == BASE_INT);
    const Variable *whole = variable_behind(x, place, element);
    if (whole) {
        add_variable(x, place->block, result, reduce(x, call, whole));
        return;
    }
    Variable *values = variable_over(x, place, fresh_name(x, "values"), span, result->type, (ExprList){0});
    Stmt *fill = AST_STMT(x->arena, .kind = STMT_ASSIGN, .span = span,
                          .left = element_at(x, place, values->name, span), .value = element);
    const StmtList body =
        STMTS(x->arena, AST_STMT(x->arena, .kind = STMT_DECLARE, .span = span, .variable = values),
              loop_over(x, place, fill),
              AST_STMT(x->arena, .kind = STMT_ASSIGN, .span = span,
                       .left = ast_name(x->arena, span, result->name), .value = reduce(x, call, values)));
    add_variable(x, place->block, result, NULL);
    LIST_PUSH(x->arena, x->model->blocks[place->block], ast_block(x->arena, span, body));
}

/* A constant that is stored per level lives among the transformed parameters, where it can be saved. */
static bool reads_stored_levels(const Expansion *x, const Expr *expr) {
    if (!expr) return false;
    const Symbol *symbol = symbol_of(x, expr);
    if (symbol_value(symbol))
        return symbol->range.factors.count || reads_stored_levels(x, symbol_value(symbol));
    for (int i = 0; i < expr->args.count; i++)
        if (reads_stored_levels(x, expr->args.items[i])) return true;
    return false;
}

static RowSet *rows_for(Expansion *x, Symbol *column, const char *name, Span span) {
    if (!column) return row_set_new(x, name, span);
    if (!column->rows) column->rows = row_set_new(x, column->name, span);
    return column->rows;
}

static Place place_of_reduction(Expansion *x, const Place *user, const Expr *call, Range range,
                                const char *name) {
    Symbol *symbol = symbol_of(x, call->args.items[0]);
    Place over = {.range = range, .allows_missing = true, .block = BLOCK_TRANSFORMED_PARAMETERS};
    if (expr_is_constant(x, call) && !reads_stored_levels(x, call))
        over.block = BLOCK_TRANSFORMED_DATA;
    else if (user->block == BLOCK_GENERATED_QUANTITIES)
        over.block = BLOCK_GENERATED_QUANTITIES;
    if (over.block > user->block)
        SHORT_ERROR(x, call->span, "a size or bound cannot use this %s; use the block form", call->text);
    if (range.is_rows)
        over.rows =
            rows_for(x, symbol && symbol_is_data(symbol) && !reduced_by_level(x, call) ? symbol : NULL, name,
                     call->span);
    if (over.rows) over.rows->frame.reduces = true;
    for (int i = 0; i < range.factors.count; i++)
        LIST_PUSH(x->arena, x->schema->reduced_factors, range.factors.items[i]->n_levels);
    if (over.rows && !strcmp(call->text, "sum")) over.rows->frame.counts_rows = true;
    return over;
}

/* The position of the place's combination of levels among all of the factors', the last fastest. */
static Expr *cell_at(Expansion *x, const Place *place, Symbols factors, Span span) {
    Expr *cell = factor_code(x, place, factors.items[0], span);
    for (int i = 1; i < factors.count; i++)
        cell = QUOTE_EXPR(x, span, "($1 - 1) * $2 + $3", cell,
                          ast_name(x->arena, span, factors.items[i]->n_levels),
                          factor_code(x, place, factors.items[i], span));
    return cell;
}

/* Sorts the place's values by cell, and reduces each cell that has any into its element of `result`. */
static void reduce_cells(Expansion *x, const Place *over, const Expr *call, Symbols factors, Expr *result) {
    const Span span = call->span;
    Expr *element = rewrite_argument(x, over, call, false), *count = count_of(x, over, span);
    Expr *values = ast_name(x->arena, span, fresh_name(x, "values"));
    Expr *cells = ast_name(x->arena, span, fresh_name(x, "cells"));
    Expr *at = ast_name(x->arena, span, fresh_name(x, "at"));
    const StmtList visit = QUOTE(x, span, "$1 += 1; $2[$1] = $3; $4[$1] = $5;", at, values, element, cells,
                                 cell_at(x, over, factors, span));
    const char *text = arena_printf(
        x->arena,
        "{ vector[$2] $3; array[$2] int $4; int $5 = 0; @"
        "  array[size($1)] int cell_size = rep_array(0, size($1));"
        "  for (item in 1:$2) cell_size[$4[item]] += 1;"
        "  array[size($1)] int n_before = cumulative_sum(cell_size);"
        "  vector[$2] by_cell;"
        "  for (item in 1:$2) { by_cell[n_before[$4[item]]] = $3[item]; n_before[$4[item]] -= 1; }"
        "  for (cell in 1:size($1))"
        "    if (cell_size[cell]) $1[cell] = %s(segment(by_cell, n_before[cell] + 1, cell_size[cell])); }",
        call->text);
    const StmtList fill = STMTS(x->arena, loop_over(x, over, ast_block(x->arena, span, visit)));
    add_statements(x, over->block, QUOTE_AROUND(x, span, fill, text, result, count, values, cells, at));
}

/* A level that is new in a prediction has its value from the new rows, and the others keep the fit's. Values
 * that depend on parameters belong to the fitted rows alone. */
static void define_by_level(Expansion *x, const Place *over, const Expr *call, Symbols factors,
                            Variable *result) {
    const Span span = call->span;
    Expr *name = ast_name(x->arena, span, result->name);
    Expr *n_cells = count_of(x, &(Place){.range.factors = factors}, span);
    result->type = (Type){.base = BASE_VECTOR};
    result->sizes = EXPRS(x->arena, n_cells);
    Expr *empty = ast_real(x->arena, span, strcmp(call->text, "sum") ? NAN : 0);
    add_variable(x, over->block, result, QUOTE_EXPR(x, span, "rep_vector($1, $2)", empty, n_cells));
    const bool is_needed = reduced_by_level(x, call)->is_needed;
    if (is_needed && over->rows && expr_is_constant(x, call)) {
        Place fresh = *over;
        fresh.rows = row_set_new(x, arena_printf(x->arena, "new_%s", result->name), span);
        for (int i = 0; i < factors.count; i++) {
            LIST_PUSH(x->arena, fresh.rows->frame.new_levels_of, factors.items[i]->n_levels);
            LIST_PUSH(x->arena, x->schema->parameter_factors, factors.items[i]->n_levels);
        }
        reduce_cells(x, &fresh, call, factors, name);
    } else {
        for (int i = 0; is_needed && i < factors.count; i++)
            LIST_PUSH(x->arena, x->schema->reduced_factors, factors.items[i]->n_levels);
    }
    reduce_cells(x, over, call, factors, name);
}

/* Returns the name of the variable. `factors` are those within whose levels it runs, if any. */
static const char *variable_for_reduction(Expansion *x, const Place *place, const Expr *call, Range range,
                                          Symbols factors, bool is_int) {
    /* Calls that read alike share a variable only if constant, since others may each make random draws. */
    const int identity = expr_is_constant(x, call) && !factors.count ? -1 : call->span.start;
    const char *key =
        arena_printf(x->arena, "reduce %d %d %s", is_int, identity, ast_expr_text(x->arena, call));
    const char *name = memo_find(x, key);
    if (name) return name;

    const Symbol *symbol = symbol_of(x, call->args.items[0]);
    name = fresh_name(x, arena_printf(x->arena, "%s_%s", call->text, symbol ? symbol->name : "value"));
    const Place over = place_of_reduction(x, place, call, range, name);
    Variable *result = ast_variable(x->arena, call->span, name, is_int ? TYPE_INT : TYPE_REAL);
    result->is_unsaved = over.block != BLOCK_TRANSFORMED_DATA;
    if (result->is_unsaved) LIST_PUSH(x->arena, x->schema->internal, name);
    if (factors.count)
        define_by_level(x, &over, call, factors, result);
    else
        define_reduction(x, &over, call, result);
    memo_add(x, key, name);
    return name;
}

Expr *rewrite_reduction(Expansion *x, const Place *place, const Expr *call, Range range, bool wants_int) {
    const Symbol *owner = reduced_by_level(x, call);
    const Symbols factors = owner ? owner->range.factors : (Symbols){0};
    const bool is_int = wants_int && argument_wants_int(x, call->text, 1, 0, true);
    Expr *variable = ast_name(x->arena, call->span,
                              variable_for_reduction(x, place, call, range, factors, is_int && !owner));
    if (!owner) return variable;
    return QUOTE_EXPR(x, call->span, is_int ? "to_int($1[$2])" : "$1[$2]", variable,
                      cell_at(x, place, factors, call->span));
}
