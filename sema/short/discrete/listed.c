/* discrete(values, weights). Each list is a container or a whole column; fixed ones are transformed data. */
#include "sema/short/discrete/discrete.h"

#include <string.h>

static const Place single = {.block = BLOCK_MODEL};

bool is_listed_call(const Expr *call) { return !strcmp(call->text, "discrete"); }

static const char *key_of(const Expansion *x, const Expr *call, int position) {
    return arena_printf(x->arena, "listed %d %d", call->span.start, position);
}

/* As opposed to a container that differs by row, such as [1 - x, x]. */
static bool is_whole_column(Expansion *x, const Expr *list) {
    return range_of(x, list).is_rows && expr_is_constant(x, list) && list->kind != EXPR_ROW &&
           list->kind != EXPR_ARRAY && list->op != OPERATOR_TRANSPOSE;
}

static bool is_fixed(Expansion *x, const Expr *list) {
    return is_whole_column(x, list) || (expr_is_constant(x, list) && !range_rank(range_of(x, list)));
}

static Expr *rewrite_list(Expansion *x, const Place *place, const Expr *list) {
    Expr *rewritten = rewrite(x, place, list, false);
    const Type type = typed_copy(x, rewritten)->type;
    if (!type_is_error(type) && type_rank(type) != 1)
        SHORT_ERROR(x, list->span, "discrete takes lists, as in [0.25, 0.5, 0.75], or whole columns");
    return rewritten;
}

/* `rows` are shared by a call's columns, which must therefore lie in one table. */
static Expr *store_list(Expansion *x, const Expr *list, const char *wish, RowSet **rows) {
    const Span span = list->span;
    Expr *name = ast_name(x->arena, span, fresh_name(x, wish));
    if (!is_whole_column(x, list)) {
        Expr *value = rewrite_list(x, &single, list);
        ExprList sizes = {0};
        Expr *size = infer_sizes(x, typed_copy(x, value), &sizes) && sizes.count
                         ? sizes.items[0]
                         : QUOTE_EXPR(x, span, "size($1)", value);
        add_statements(x, BLOCK_TRANSFORMED_DATA,
                       QUOTE(x, span, "vector[$1] $2 = to_vector($3);", size, name, value));
        return name;
    }
    if (!*rows) *rows = row_set_new(x, name->text, span);
    const Place place = {.range.is_rows = true, .rows = *rows, .block = BLOCK_TRANSFORMED_DATA};
    const StmtList fill =
        QUOTE(x, span, "$1 = $2;", element_at(x, &place, name->text, span), rewrite(x, &place, list, false));
    add_variable(x, place.block, variable_over(x, &place, name->text, span, TYPE_REAL, (ExprList){0}), NULL);
    LIST_PUSH(x->arena, x->model->blocks[place.block], loop_over(x, &place, fill.items[0]));
    return name;
}

static void check_size(Expansion *x, Span span, Expr *values, Expr *n_weights) {
    add_statements(
        x, BLOCK_TRANSFORMED_DATA,
        QUOTE(x, span,
              "if (size($1) != $2) reject(\"discrete has \", size($1), \" values but \", $2, \" weights\");",
              values, n_weights));
}

static void store_lists(Expansion *x, const Expr *call) {
    const Span span = call->span;
    Expr *const *lists = call->args.items;
    RowSet *rows = NULL;
    Expr *values = store_list(x, lists[0], "listed_values", &rows);
    memo_add(x, key_of(x, call, 0), values->text);
    add_statements(
        x, BLOCK_TRANSFORMED_DATA,
        QUOTE(x, span,
              "if (size($1) == 0 || is_nan(sum(abs($1)))) reject(\"discrete needs some values, and none "
              "may be NaN\");",
              values));
    if (call->args.count == 1 || !is_fixed(x, lists[1])) return;
    Expr *weights = store_list(x, lists[1], "listed_weights", &rows);
    memo_add(x, key_of(x, call, 1), weights->text);
    check_size(x, span, values, QUOTE_EXPR(x, span, "size($1)", weights));
    add_statements(
        x, BLOCK_TRANSFORMED_DATA,
        QUOTE(x, lists[1]->span,
              "if (!(min($1) >= 0 && sum($1) > 0) || is_inf(sum($1))) reject(\"the weights of discrete "
              "must be finite, not negative, and not all 0\");",
              weights));
}

static Expr *varying_weights(Expansion *x, const Place *place, const Expr *call) {
    const Span span = call->args.items[1]->span;
    Expr *weights = rewrite_list(x, place, call->args.items[1]);
    ExprList sizes = {0};
    if (infer_sizes(x, typed_copy(x, weights), &sizes) && sizes.count)
        check_size(x, span, listed_argument(x, place, call, 0), sizes.items[0]);
    else
        SHORT_ERROR(x, span, "the number of these weights must be given, as in 'vector[3] weights = ...'");
    return QUOTE_EXPR(x, span, "to_vector($1)", weights);
}

Expr *listed_argument(Expansion *x, const Place *place, const Expr *call, int position) {
    const Span span = call->span;
    if (call->args.count < 1 || call->args.count > 2 || !is_fixed(x, call->args.items[0])) {
        SHORT_ERROR(x, span, "discrete takes a list of values that the data fix, and perhaps their weights");
        return QUOTE_EXPR(x, span, "[$1]'", ast_int(x->arena, span, 1));
    }
    if (!memo_find(x, key_of(x, call, 0))) store_lists(x, call);
    const char *name = memo_find(x, key_of(x, call, position));
    if (name) return ast_name(x->arena, span, name);
    if (call->args.count == 2) return varying_weights(x, place, call);
    return QUOTE_EXPR(x, span, "rep_vector(1, size($1))", listed_argument(x, place, call, 0));
}

Expr *listed_values(Expansion *x, const Discrete *discrete) {
    return listed_argument(x, &single, discrete->symbol->definition->value, 0);
}

Expr *listed_as_int(Expansion *x, Discrete *discrete, Expr *value) {
    if (!discrete->is_checked_whole)
        add_statements(x, BLOCK_TRANSFORMED_DATA,
                       QUOTE(x, value->span,
                             "for (value in $1) if (value != round(value)) reject(\"a whole number is needed "
                             "here, but one of the listed values is \", value);",
                             listed_values(x, discrete)));
    discrete->is_checked_whole = true;
    return QUOTE_EXPR(x, value->span, "to_int($1)", value);
}
