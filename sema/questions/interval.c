/* Each site gets functions of its own. Those for a distribution of the library join the library, and so
 * broadcast as the distribution does. */
#include "sema/questions/interval.h"

#include "sema/checker.h"
#include "sema/pattern.h"

#include <math.h>

typedef struct {
    Arena *arena;
    Checker *checker;
    const Site *site;
    Span span;
    VariableList parameters; /* of the distribution, after its variate */
} Maker;

static bool has_member(const Checker *checker, const Site *site, const char *ending) {
    return table_has(checker, arena_printf(checker->arena, "%s_%s", site->density->name, ending), false);
}

bool has_intervals(const TypedModel *model, const Site *site) {
    return site->density->has_scalar_items && has_member(model->checker, site, "lcdf");
}

static Expr *call_named(const Maker *m, Span span, const char *name, ExprList args) {
    Expr *call = ast_call(m->arena, span, name, ast_clone_exprs(m->arena, args));
    call->calls_library = !m->site->is_users;
    return call;
}

static Expr *expression(const Maker *m, const char *text) {
    return pattern_expr(m->arena, m->span, text, (ExprList){0});
}

/* A call of `leading` and then the distribution's parameters. */
static Expr *call_with(const Maker *m, const char *name, ExprList leading) {
    for (int i = 0; i < m->parameters.count; i++)
        LIST_PUSH(m->arena, leading, ast_name(m->arena, m->span, m->parameters.items[i]->name));
    return call_named(m, m->span, name, leading);
}

static Expr *member_at(const Maker *m, const char *ending, const char *point) {
    return call_with(m, arena_printf(m->arena, "%s_%s", m->site->density->name, ending),
                     EXPRS(m->arena, expression(m, point)));
}

static Expr *upper_tail_at(const Maker *m, const char *point) {
    if (has_member(m->checker, m->site, "lccdf")) return member_at(m, "lccdf", point);
    return pattern_expr(m->arena, m->span, "log1m_exp($1)", EXPRS(m->arena, member_at(m, "lcdf", point)));
}

/* A function of the reals that are named, up to a NULL, and then the distribution's parameters. */
static const char *define(const Maker *m, const char *ending, const char *const *reals, Stmt *body) {
    Function *function = ARENA_NEW(m->arena, Function);
    *function = (Function){.span = m->span, .result = TYPE_REAL, .body = body};
    for (int n = 1; !function->name || table_next(m->checker, function->name, NULL); n++)
        function->name = arena_printf(m->arena, "%s__%d_%s", m->site->density->name, n, ending);
    for (; *reals; reals++)
        LIST_PUSH(m->arena, function->parameters, ast_variable(m->arena, m->span, *reals, TYPE_REAL));
    for (int i = 0; i < m->parameters.count; i++)
        LIST_PUSH(
            m->arena, function->parameters,
            ast_variable(m->arena, m->span, m->parameters.items[i]->name, m->parameters.items[i]->type));
    Definition *definition = table_add(m->checker, function, !m->site->is_users);
    if (m->site->is_users) check_function_body(m->checker, definition);
    return function->name;
}

/* log P(low < Y < high). The difference is taken in the tail that the interval lies in. */
static const char *define_between(const Maker *m) {
    const ExprList tails = EXPRS(m->arena, member_at(m, "lcdf", "low__"), member_at(m, "lcdf", "high__"),
                                 upper_tail_at(m, "low__"), upper_tail_at(m, "high__"));
    return define(m, "between", (const char *const[]){"low__", "high__", NULL},
                  pattern_stmts(m->arena, m->span,
                                "if (is_inf(low__)) return is_inf(high__) ? 0 : $2;"
                                "if (is_inf(high__)) return $3;"
                                "real bottom__ = $1;"
                                "if (is_inf(bottom__)) return $2;"
                                "if (bottom__ < -log2()) return log_diff_exp($2, bottom__);"
                                "real top__ = $4;"
                                "return is_inf(top__) ? $3 : log_diff_exp($3, top__);",
                                tails, NULL));
}

static const char *define_term(const Maker *m, Restatement how) {
    Arena *arena = m->arena;
    const char *between = define_between(m);
    Expr *start = expression(m, "fmax(lower__, rounding_start(at__, below__, above__))"),
         *end = expression(m, "fmin(upper__, rounding_end(at__, below__, above__))");
    Expr *value = how == RESTATE_UNSCALED ? member_at(m, "lpdf", "at__")
                                          : call_with(m, between, EXPRS(arena, start, end));
    Expr *total = call_with(m, between, EXPRS(arena, expression(m, "lower__"), expression(m, "upper__")));
    return define(m, "rounded_lpdf",
                  (const char *const[]){"raw__", "at__", "below__", "above__", "lower__", "upper__", NULL},
                  pattern_stmts(arena, m->span, "return $1 - $2;", EXPRS(arena, value, total), NULL));
}

static Expr *edge(const Maker *m, Expr *raw, double step, double last) {
    const Span span = m->site->call->span;
    const Expr *moved =
        pattern_expr(m->arena, span, "rounding_edge($1, $2, $3)",
                     EXPRS(m->arena, raw, ast_real(m->arena, span, step), ast_real(m->arena, span, last)));
    return expr_replacing(m->arena, m->site->variate.written, raw, moved);
}

Expr *interval_call(Arena *arena, TypedModel *model, const Site *site, Expr *raw, Rounding rounding,
                    Restatement how) {
    const Density *density = site->density;
    const VariableList own = density->checked->parameters;
    const Maker maker = {arena, model->checker, site, density->checked->span, {own.items + 1, own.count - 1}};
    const Span span = site->call->span;
    ExprList args = EXPRS(arena, raw, site->variate.written, edge(&maker, raw, -0.5, rounding.lowest),
                          edge(&maker, raw, 0.5, rounding.highest),
                          density->lower ? density->lower : ast_real(arena, span, -INFINITY),
                          density->upper ? density->upper : ast_real(arena, span, INFINITY));
    exprs_append(arena, &args, density->args);
    return call_named(&maker, span, define_term(&maker, how), args);
}
