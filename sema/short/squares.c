/* Matrices with a row and a column for each level of a factor: the covariance of correlate(z[g], A), and the
 * neighbours of car(M, sd, rho) and icar(M, sd). A matrix's name becomes a text, since it is no column. */
#include "ast/print.h"
#include "sema/short/quote.h"

#include <string.h>

static bool is_own(const Expansion *x, const Expr *call, const char *name) {
    return call->kind == EXPR_CALL && !strcmp(call->text, name) && !is_user_function(x, name) &&
           !density_named(x->checker, name, TYPE_REAL);
}

static void name_square(Expansion *x, Expr *call, int position, int n_args, const char *usage) {
    Expr *matrix = call->args.count == n_args ? call->args.items[position] : NULL;
    if (matrix && matrix->kind == EXPR_NAME)
        matrix->kind = EXPR_STRING;
    else
        SHORT_ERROR(x, call->span, "write this as %s, with the name of a matrix over the levels", usage);
}

bool is_correlate_call(const Expansion *x, const Expr *call) { return is_own(x, call, "correlate"); }
bool is_field(const Expansion *x, const Expr *call) {
    return is_own(x, call, "car") || is_own(x, call, "icar");
}

static void name_squares_in(Expansion *x, Expr *expr) {
    if (!expr) return;
    LIST_EACH (arg, expr->args) name_squares_in(x, *arg);
    if (is_correlate_call(x, expr)) name_square(x, expr, 1, 2, "correlate(z[g], A)");
}

void name_squares(Expansion *x, StmtList statements) {
    LIST_EACH (stmt, statements) {
        Expr *value = (*stmt)->value;
        name_squares_in(x, value);
        if ((*stmt)->kind != STMT_TILDE || !is_field(x, value)) continue;
        const bool is_proper = is_own(x, value, "car");
        name_square(x, value, 0, 2 + is_proper, is_proper ? "u[g] ~ car(M, sd, rho)" : "u[g] ~ icar(M, sd)");
        if (value->args.count > 1)
            value->args.items[1] = QUOTE_EXPR(x, value->span, "abs($1)", value->args.items[1]);
    }
}

/* The fitted levels are all that the matrix has, so a prediction can add none. */
static Expr *use_square(Expansion *x, Symbol *factor, const Expr *text) {
    const Span span = text->span;
    SchemaFactor *entry = schema_factor_now(x, factor);
    if (!bmod_has_word(&entry->squares, text->text)) {
        if (symbol_named(x, text->text) || !take_name(x, text->text))
            SHORT_ERROR(x, span, "'%s' is a matrix over the levels of '%s', and can be nothing else",
                        text->text, factor->name);
        LIST_PUSH(x->arena, entry->squares, text->text);
        LIST_PUSH(x->arena, x->schema->reduced_factors, factor->n_levels);
        Variable *matrix = ast_variable(x->arena, span, text->text, (Type){.base = BASE_MATRIX});
        matrix->sizes = EXPRS(x->arena, ast_name(x->arena, span, factor->n_levels),
                              ast_name(x->arena, span, factor->n_levels));
        add_variable(x, BLOCK_DATA, matrix, NULL);
    }
    return ast_name(x->arena, span, text->text);
}

/* Transformed data of that type and size, made once for each matrix. */
static Expr *made_from(Expansion *x, Expr *square, const char *function, Type type, ExprList sizes) {
    const char *wish = arena_printf(x->arena, "%s_%s", square->text, function),
               *key = arena_printf(x->arena, "square %s", wish);
    if (!memo_find(x, key)) {
        Variable *variable = ast_variable(x->arena, square->span, fresh_name(x, wish), type);
        variable->sizes = ast_clone_exprs(x->arena, sizes);
        add_variable(x, BLOCK_TRANSFORMED_DATA, variable,
                     ast_library_call(x->arena, square->span, function,
                                      EXPRS(x->arena, ast_clone_expr(x->arena, square))));
        memo_add(x, key, variable->name);
    }
    return ast_name(x->arena, square->span, memo_find(x, key));
}

static Expr *vector_over(Expansion *x, const Place *levels, const char *wish, Span span, Expr *value) {
    Variable *vector = variable_over(x, levels, fresh_name(x, wish), span, TYPE_REAL, (ExprList){0});
    vector->is_unsaved = true;
    LIST_PUSH(x->arena, x->schema->internal, vector->name);
    add_variable(x, levels->block, vector, value);
    return ast_name(x->arena, span, vector->name);
}

Expr *rewrite_correlation(Expansion *x, const Place *place, const Expr *call) {
    const Span span = call->span;
    const Place levels = {range_of(x, call->args.items[0]), .block = BLOCK_TRANSFORMED_PARAMETERS};
    if (levels.range.factors.count != 1) {
        SHORT_ERROR(x, span,
                    "correlate takes a value for each level of one factor, as in correlate(z[g], A)");
        return NULL;
    }
    Symbol *factor = levels.range.factors.items[0];
    const char *key = arena_printf(x->arena, "correlate %s", ast_expr_text(x->arena, call));
    if (!memo_find(x, key)) {
        Expr *square = use_square(x, factor, call->args.items[1]), *count = count_of(x, &levels, span);
        Expr *root = made_from(x, square, "covariance_root", (Type){.base = BASE_MATRIX},
                               EXPRS(x->arena, count, count));
        Expr *value = rewrite(x, &levels, call->args.items[0], false),
             *scores = vector_over(x, &levels, "scores", span, NULL);
        Stmt *fill = QUOTE(x, span, "$1 = $2;", element_at(x, &levels, scores->text, span), value).items[0];
        add_statements(x, levels.block, STMTS(x->arena, loop_over(x, &levels, fill)));
        memo_add(
            x, key,
            vector_over(x, &levels, "correlated", span, QUOTE_EXPR(x, span, "$1 * $2", root, scores))->text);
    }
    return QUOTE_EXPR(x, span, "$1[$2]", ast_name(x->arena, span, memo_find(x, key)),
                      factor_code(x, place, factor, span));
}

Stmt *rewrite_field(Expansion *x, const TildeTerm *term) {
    const Expr *call = term->stmt->value;
    const Span span = call->span;
    const Symbol *field = term->variate;
    if (!field || field->role != ROLE_PARAMETER || field->range.factors.count != 1 ||
        symbol_is_container(field) || field->narrowed_by || term->stmt->lower || term->stmt->upper ||
        term->stmt->args.count || term->discretes) {
        SHORT_ERROR(
            x, term->stmt->span,
            "'%s' is the prior of an unbounded parameter for each level of one factor, as in u[g] ~ %s(...)",
            call->text, call->text);
        return ast_block(x->arena, span, (StmtList){0});
    }
    const bool is_proper = call->args.count == 3;
    Expr *square = use_square(x, field->range.factors.items[0], call->args.items[0]);
    const ExprList n_pairs =
        EXPRS(x->arena, made_from(x, square, "count_neighbours", TYPE_INT, (ExprList){0}));
    const Type ints = {.base = BASE_INT, .array_rank = 1}, vector = {.base = BASE_VECTOR};
    ExprList args =
        EXPRS(x->arena, made_from(x, square, "first_neighbours", ints, n_pairs),
              made_from(x, square, "second_neighbours", ints, n_pairs),
              is_proper ? made_from(x, square, "count_each_neighbours", vector,
                                    EXPRS(x->arena, count_of(x, &term->place, span)))
                        : made_from(x, square, "intrinsic_log_determinant", TYPE_REAL, (ExprList){0}));
    if (is_proper)
        LIST_PUSH(x->arena, args,
                  made_from(x, square, "neighbour_eigenvalues", vector,
                            EXPRS(x->arena, count_of(x, &term->place, span))));
    else
        LIST_PUSH(x->arena, args, count_of(x, &term->place, span));
    for (int i = 1; i < call->args.count; i++)
        LIST_PUSH(x->arena, args, rewrite(x, &(Place){.block = BLOCK_MODEL}, call->args.items[i], false));
    return AST_STMT(x->arena, .kind = STMT_TILDE, .span = term->stmt->span,
                    .left = ast_name(x->arena, span, field->name),
                    .value = ast_call(x->arena, span, is_proper ? "sparse_car" : "sparse_icar", args));
}
