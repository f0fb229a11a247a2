/* mean(x) and the like become variables of their own. Those of data alone go in transformed data, over the
 * rows of the fit, so they stay the same whatever rows are later predicted. */
#include "ast/print.h"
#include "sema/short/expansion.h"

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

static void define_reduction(Expansion *x, const Place *place, const Expr *call, Variable *result) {
    const Span span = call->span;
    Expr *element = rewrite(x, place, call->args.items[0], result->type.base == BASE_INT);
    if (type_rank(typed_copy(x, element)->type))
        SHORT_ERROR(x, span, "%s runs over the %s here, so its argument must be a single number for each",
                    call->text, place->rows ? "rows" : "levels");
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

Expr *rewrite_reduction(Expansion *x, const Place *place, const Expr *call, Range range, bool wants_int) {
    const bool is_int = wants_int && argument_wants_int(x, call->text, 1, 0, true);
    /* Calls that read alike share a variable only if constant, since others may each make random draws. */
    const int identity = expr_is_constant(x, call) ? -1 : call->span.start;
    const char *key =
        arena_printf(x->arena, "reduce %d %d %s", is_int, identity, ast_expr_text(x->arena, call));
    const char *name = memo_find(x, key);
    if (name) return ast_name(x->arena, call->span, name);

    Symbol *symbol = symbol_of(x, call->args.items[0]);
    name = fresh_name(x, arena_printf(x->arena, "%s_%s", call->text, symbol ? symbol->name : "value"));
    Place over = {.range = range, .allows_missing = true, .block = BLOCK_TRANSFORMED_PARAMETERS};
    if (expr_is_constant(x, call) && !reads_stored_levels(x, call))
        over.block = BLOCK_TRANSFORMED_DATA;
    else if (place->block == BLOCK_GENERATED_QUANTITIES)
        over.block = BLOCK_GENERATED_QUANTITIES;
    if (over.block > place->block)
        SHORT_ERROR(x, call->span, "a size or bound cannot use this %s; use the block form", call->text);
    if (range.is_rows)
        over.rows = rows_for(x, symbol && symbol_is_data(symbol) ? symbol : NULL, name, call->span);
    if (over.rows) json_object_set_new(over.rows->entry, "reduces", json_true());
    for (int i = 0; i < range.factors.count; i++)
        schema_append(x->schema, "reduced_factors", json_string(range.factors.items[i]->n_levels));
    if (over.rows && !strcmp(call->text, "sum"))
        json_object_set_new(over.rows->entry, "counts_rows", json_true());
    Variable *result = ast_variable(x->arena, call->span, name, is_int ? TYPE_INT : TYPE_REAL);
    result->is_unsaved = over.block != BLOCK_TRANSFORMED_DATA;
    if (result->is_unsaved) schema_append(x->schema, "internal", json_string(name));
    define_reduction(x, &over, call, result);
    memo_add(x, key, name);
    return ast_name(x->arena, call->span, name);
}
