/* Row vectors that are made from columns, as by poly(x, 2), and exact Gaussian processes. Each is tabulated
 * once for a statement's rows. What the fitted rows settle stays the same whatever rows are later predicted.
 */
#include "ast/print.h"
#include "sema/short/quote.h"

#include <string.h>

enum { MOST_COLUMNS = 500, CUBIC = 3 };

typedef struct {
    const char *name, *kernel, *usage;
    int most_axes;
    bool is_smooth; /* its second argument counts the constant and the straight lines too, which it lacks */
    bool has_degree;
} Basis;

static const Basis *basis_of(const Expansion *x, const Expr *call) {
    static const Basis bases[] = {
        {"poly", "polynomial_columns", "poly(x, 2)", .most_axes = 1},
        {"bs", "b_spline_columns", "bs(x, 5), or bs(x, 5, 3) with the degree", .most_axes = 1,
         .has_degree = true},
        {"ns", "natural_spline_columns", "ns(x, 4)", .most_axes = 1},
        {"smooth_basis", "thin_plate_columns", "smooth_basis(x, 10) or smooth_basis([x, z], 30)",
         .most_axes = 2, .is_smooth = true},
        {"cubic_basis", "cubic_smooth_columns", "cubic_basis(x, 10)", .most_axes = 1, .is_smooth = true},
    };
    for (int i = 0; call->kind == EXPR_CALL && i < COUNT_OF(bases); i++)
        if (!strcmp(bases[i].name, call->text) && (call->calls_library || !is_user_function(x, call->text)))
            return &bases[i];
    return NULL;
}

ExprList coordinates_of(Arena *arena, const Expr *point) {
    return point->kind == EXPR_ROW ? point->args : EXPRS(arena, (Expr *)point);
}

int count_written(const Expr *expr) {
    return expr->kind == EXPR_INT && expr->int_value <= MOST_COLUMNS ? (int)expr->int_value : 0;
}

static Expr *rows_count(Expansion *x, const Place *place, Span span) {
    return ast_name(x->arena, span, place->rows->frame.size);
}

static Expr *new_matrix(Expansion *x, const Place *place, const char *wish, int n_columns, Span span) {
    Variable *matrix = ast_variable(x->arena, span, fresh_name(x, wish), (Type){.base = BASE_MATRIX});
    matrix->sizes = EXPRS(x->arena, rows_count(x, place, span), ast_int(x->arena, span, n_columns));
    add_variable(x, BLOCK_TRANSFORMED_DATA, matrix, NULL);
    return ast_name(x->arena, span, matrix->name);
}

/* A matrix of transformed data, with the row vector's value in each of the place's rows. */
static Expr *tabulate(Expansion *x, const Place *user, const Expr *row, int n_columns) {
    const Span span = row->span;
    Place place = *user;
    place.block = BLOCK_TRANSFORMED_DATA;
    if (!expr_is_constant(x, row))
        SHORT_ERROR(x, span, "a basis, a smooth or a Gaussian process must be of data alone");
    Expr *value = rewrite(x, &place, row, false), *table = new_matrix(x, &place, "points", n_columns, span);
    Stmt *fill = QUOTE(x, span, "$1 = $2;", element_at(x, &place, table->text, span), value).items[0];
    add_statements(x, BLOCK_TRANSFORMED_DATA, STMTS(x->arena, loop_over_all(x, &place, fill)));
    return table;
}

static Expr *tabulate_points(Expansion *x, const Place *place, const Expr *point) {
    const ExprList coordinates = coordinates_of(x->arena, point);
    return tabulate(x, place, ast_expr(x->arena, EXPR_ROW, point->span, coordinates), coordinates.count);
}

static Expr *fitted_points(Expansion *x, const Expr *point) {
    const char *key = arena_printf(x->arena, "fitted %s", ast_expr_text(x->arena, point));
    if (!memo_find(x, key)) {
        const Place fitted = {
            {.is_rows = true}, row_set_new(x, "fitted", point->span), .allows_missing = true};
        fitted.rows->frame.reduces = true;
        memo_add(x, key, tabulate_points(x, &fitted, point)->text);
    }
    return ast_name(x->arena, point->span, memo_find(x, key));
}

/* NULL on failure. */
static Expr *define_basis(Expansion *x, const Place *place, const Expr *call, const Basis *basis) {
    const Span span = call->span;
    Expr *const *args = call->args.items;
    const bool is_whole = call->args.count == 2 || (basis->has_degree && call->args.count == 3);
    const int n_axes = is_whole ? coordinates_of(x->arena, args[0]).count : 0;
    const int n_columns = is_whole ? count_written(args[1]) - (basis->is_smooth ? 1 + n_axes : 0) : 0;
    const int degree = call->args.count == 3 ? count_written(args[2]) : basis->has_degree ? CUBIC : 1;
    if (!n_axes || n_axes > basis->most_axes || degree < 1 || n_columns < degree) {
        SHORT_ERROR(x, span, "write this as %s, with a plain number that leaves from %d to %d columns",
                    basis->usage, degree ? degree : 1, MOST_COLUMNS);
        return NULL;
    }
    Expr *fitted = fitted_points(x, args[0]), *at = tabulate_points(x, place, args[0]);
    Expr *table = new_matrix(x, place, "basis", n_columns, span);
    const char *text = arena_printf(x->arena,
                                    "if (is_nan(sum($2)) || is_inf(sum($2)) || is_nan(sum($3))) reject($6);"
                                    "$1 = %s(rows($1), cols($1), $2, $3%s);"
                                    "if (rows($1) > 0 && is_nan($1[1, 1])) reject($5);",
                                    basis->kernel, basis->has_degree ? ", rep_matrix($4, 1, 1)" : "");
    const char *term = source_text(x, span);
    const char *too_few =
        arena_printf(x->arena, "%s has more knots than the data have distinct values for", term);
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, span, text, table, fitted, at, ast_int(x->arena, span, degree),
                         ast_string(x->arena, span, too_few),
                         ast_string(x->arena, span,
                                    arena_printf(x->arena, "%s is of a value that is not finite", term))));
    return table;
}

/* The arguments are the point, the length scale and the scores, whose rows are the distinct points. */
static Expr *rewrite_process(Expansion *x, const Place *place, const Expr *call) {
    const Span span = call->span;
    Expr *const *args = call->args.items;
    Symbol *scores = symbol_of(x, args[2]);
    if (place->lag.steps) {
        SHORT_ERROR(x, span, "a lag cannot be of an exact Gaussian process; approximate_gp can have one");
        return NULL;
    }
    emit_symbol(x, scores);
    const char *key = arena_printf(x->arena, "process %s", scores->name);
    if (!memo_find(x, key)) {
        const Place points = place_of(x, scores, BLOCK_TRANSFORMED_DATA);
        points.rows->frame.is_distinct = true;
        points.rows->frame.is_labelled = false;
        Expr *table = tabulate_points(x, &points, args[0]);
        Expr *scale = rewrite(x, &(Place){.block = BLOCK_TRANSFORMED_PARAMETERS}, args[1], false);
        Variable *values =
            variable_over(x, &points, fresh_name(x, "process"), span, TYPE_REAL, (ExprList){0});
        values->is_unsaved = true;
        LIST_PUSH(x->arena, x->schema->internal, values->name);
        add_variable(x, BLOCK_TRANSFORMED_PARAMETERS, values,
                     QUOTE_EXPR(x, span, "process_values($1, $2, $3)", table, scale, args[2]));
        memo_add(x, key, values->name);
    }
    LIST_EACH (column, scores->rows->frame.columns) LIST_PUSH(x->arena, place->rows->frame.columns, *column);
    return QUOTE_EXPR(x, span, "$1[$2]", ast_name(x->arena, span, memo_find(x, key)),
                      use_data(x, place, (DataUse){.as = AS_POINT, .target = scores->rows}, span));
}

bool is_basis_call(const Expansion *x, const Expr *call) {
    return basis_of(x, call) || is_internal_call(call, TABULATED) || is_internal_call(call, PROCESS);
}

Expr *rewrite_basis(Expansion *x, const Place *place, const Expr *call) {
    if (!has_rows(x, place, source_text(x, call->span), call->span)) return NULL;
    if (is_internal_call(call, PROCESS)) return rewrite_process(x, place, call);
    const char *key =
        arena_printf(x->arena, "basis %s %s", reading_key(x, place), ast_expr_text(x->arena, call));
    if (!memo_find(x, key)) {
        const Basis *basis = basis_of(x, call);
        const Expr *table = basis
                                ? define_basis(x, place, call, basis)
                                : tabulate(x, place, call->args.items[0], count_written(call->args.items[1]));
        if (!table) return NULL;
        memo_add(x, key, table->text);
    }
    return element_at(x, place, memo_find(x, key), call->span);
}
