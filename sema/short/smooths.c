/* Smooths and Gaussian processes as terms. Before the model's names are collected, each is written out as a
 * basis times hidden standard scores, which get statements of their own. abs() makes a scale positive. */
#include "sema/short/quote.h"

#include <string.h>

typedef struct {
    Expansion *x;
    StmtList added;
    const Stmt *owner;
} Writer;

/* One that the source does not hold, since the model's own names are not yet known. */
static Expr *hidden_name(Writer *w, const char *start, Span span) {
    Expansion *x = w->x;
    const Expr *root = w->owner->left ? ast_root(w->owner->left) : NULL;
    const char *stem =
        arena_printf(x->arena, "%s_%s", start, root && root->kind == EXPR_NAME ? root->text : "term");
    const char *name = stem;
    for (int number = 2; strstr(span.source->text, name) || memo_find(x, name); number++)
        name = arena_printf(x->arena, "%s_%d", stem, number);
    memo_add(x, name, name);
    Expr *hide = ast_call(x->arena, span, "hide", EXPRS(x->arena, ast_name(x->arena, span, name)));
    LIST_PUSH(x->arena, w->added, AST_STMT(x->arena, .kind = STMT_CALL, .span = span, .value = hide));
    return ast_name(x->arena, span, name);
}

static void declare_vector(Writer *w, const Expr *name, int count, Expr *value) {
    Arena *arena = w->x->arena;
    Variable *vector = ast_variable(arena, name->span, name->text, (Type){.base = BASE_VECTOR});
    vector->sizes = EXPRS(arena, ast_int(arena, name->span, count));
    vector->qualifier = value ? QUALIFIER_NONE : QUALIFIER_PARAMETER;
    LIST_PUSH(arena, w->added,
              AST_STMT(arena, .kind = STMT_DECLARE, .span = name->span, .variable = vector, .value = value));
}

static void make_standard(Writer *w, Expr *left) {
    Arena *arena = w->x->arena;
    LIST_PUSH(arena, w->added,
              AST_STMT(arena, .kind = STMT_TILDE, .span = left->span, .left = left,
                       .value = ast_call(arena, left->span, "std_normal", (ExprList){0})));
}

/* The row times coefficients that are independent and normal, with those sds. */
static Expr *with_coefficients(Writer *w, Expr *row, int count, Expr *sds) {
    Expansion *x = w->x;
    const Span span = row->span;
    Expr *scores = hidden_name(w, "z", span), *coefficients = hidden_name(w, "coefficients", span);
    declare_vector(w, scores, count, NULL);
    make_standard(w, ast_clone_expr(x->arena, scores));
    declare_vector(w, coefficients, count, QUOTE_EXPR(x, span, "$1 .* $2", sds, scores));
    return QUOTE_EXPR(x, span, "dot_product($1, $2)", row, coefficients);
}

static Expr *with_one_sd(Writer *w, Expr *row, int count, Expr *sd) {
    return with_coefficients(w, row, count, QUOTE_EXPR(w->x, sd->span, "abs($1)", sd));
}

static Expr *tabulated(Expansion *x, Span span, Expr *row, int count) {
    return ast_library_call(x->arena, span, TABULATED, EXPRS(x->arena, row, ast_int(x->arena, span, count)));
}

/* These four give NULL for arguments that do not suit. */
static Expr *write_smooth(Writer *w, const Expr *call) {
    Expr *const *args = call->args.items;
    const int count = count_written(args[2]) - 1 - coordinates_of(w->x->arena, args[0]).count;
    if (count < 1) return NULL;
    return with_one_sd(w, QUOTE_EXPR(w->x, call->span, "smooth_basis($1, $2)", args[0], args[2]), count,
                       args[1]);
}

static Expr *write_penalised(Writer *w, const Expr *call) {
    Expr *const *args = call->args.items;
    const int count = count_written(args[2]);
    return count ? with_one_sd(w, tabulated(w->x, call->span, args[0], count), count, args[1]) : NULL;
}

static Expr *write_process(Writer *w, const Expr *call) {
    Expansion *x = w->x;
    Expr *const *args = call->args.items;
    Expr *scores = hidden_name(w, "z", call->span);
    make_standard(w, ast_expr(x->arena, EXPR_INDEX, call->span,
                              EXPRS(x->arena, scores, ast_name(x->arena, call->span, "row"))));
    Expr *scale = QUOTE_EXPR(x, call->span, "abs($1)", args[2]);
    Expr *process = ast_library_call(x->arena, call->span, PROCESS, EXPRS(x->arena, args[0], scale, scores));
    return QUOTE_EXPR(x, call->span, "abs($1) * $2", args[1], process);
}

/* The box is centred on the fitted mean, and reaches c times the widest range to each side. */
static Expr *write_approximate_process(Writer *w, const Expr *call) {
    Expansion *x = w->x;
    const Span span = call->span;
    Expr *const *args = call->args.items;
    const ExprList coordinates = coordinates_of(x->arena, args[0]);
    int count = 1;
    Expr *reach = ast_int(x->arena, span, 0);
    LIST_EACH (axis, coordinates) {
        count = count_written(ast_int(x->arena, span, (int64_t)count * count_written(args[3])));
        reach = QUOTE_EXPR(x, span, "fmax($1, $3 * (max($2) - min($2)))", reach, *axis, args[4]);
    }
    if (!count) return NULL;
    ExprList within = {0};
    LIST_EACH (axis, coordinates)
        LIST_PUSH(x->arena, within, QUOTE_EXPR(x, span, "($1 - mean($1)) / $2", *axis, reach));
    Expr *n_terms = ast_int(x->arena, span, count), *n_axes = ast_int(x->arena, span, coordinates.count);
    Expr *row = QUOTE_EXPR(x, span, "sine_columns($1, $2, $3)", ast_expr(x->arena, EXPR_ROW, span, within),
                           args[3], n_terms);
    return with_coefficients(w, tabulated(x, span, row, count), count,
                             QUOTE_EXPR(x, span, "abs($1) * sine_sds(abs($2) / $3, $4, $5, $6)", args[1],
                                        args[2], reach, args[3], n_axes, n_terms));
}

static void write_terms_in(Writer *w, Expr *expr) {
    static const struct {
        const char *name, *usage;
        int n_args;
        Expr *(*write)(Writer *w, const Expr *call);
    } terms[] = {
        {"smooth", "smooth(x, sds, 10), with a plain number from 3 to 500", 3, write_smooth},
        {"penalised", "penalised(cubic_basis(x, 10), sds, 8), with the plain number of its columns", 3,
         write_penalised},
        {"gp", "gp(x, sd, length_scale)", 3, write_process},
        {"approximate_gp",
         "approximate_gp(x, sd, length_scale, 20, 1.25), with a plain number that gives up to 500 terms", 5,
         write_approximate_process},
    };
    if (!expr) return;
    LIST_EACH (arg, expr->args) write_terms_in(w, *arg);
    for (int i = 0; expr->kind == EXPR_CALL && i < COUNT_OF(terms); i++) {
        if (strcmp(terms[i].name, expr->text) || is_user_function(w->x, expr->text)) continue;
        const Expr *written = expr->args.count == terms[i].n_args ? terms[i].write(w, expr) : NULL;
        if (written)
            *expr = *written;
        else
            SHORT_ERROR(w->x, expr->span, "write this as %s", terms[i].usage);
    }
}

StmtList write_out_smooths(Expansion *x, StmtList statements) {
    Writer writer = {x, .added = ast_stmts(x->arena, statements.items, statements.count)};
    LIST_EACH (stmt, statements) {
        writer.owner = *stmt;
        Expr *value = (*stmt)->value;
        if ((*stmt)->kind != STMT_TILDE) write_terms_in(&writer, value);
        for (int i = 0; (*stmt)->kind == STMT_TILDE && i < value->args.count; i++)
            write_terms_in(&writer, value->args.items[i]);
    }
    return writer.added;
}
