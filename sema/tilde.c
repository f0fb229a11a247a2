/* The term that a `~` statement adds to the target. */
#include "sema/checker.h"
#include "sema/clauses.h"
#include "sema/modifiers.h"

#include <math.h>

/* A log CDF above minus this has underflowed, or nearly. */
static const double least_log_cdf = 1e-200;

Expr *tilde_call_at(Arena *arena, const Stmt *tilde, const char *function, Expr *point) {
    const ExprList args = ast_prepend(arena, point, tilde->value->args);
    return ast_call(arena, tilde->value->span, function, ast_clone_exprs(arena, args));
}

static Expr *tail_at(Arena *arena, const Stmt *tilde, const char *ending, Expr *point) {
    return tilde_call_at(arena, tilde, arena_printf(arena, "%s_%s", tilde->value->text, ending), point);
}

static Expr *log_difference(Arena *arena, Span span, Expr *larger, Expr *smaller) {
    return ast_library_call(arena, span, "log_diff_exp",
                            EXPRS(arena, larger, ast_clone_expr(arena, smaller)));
}

/* So far up that the log CDF underflows to 0, the difference is taken of the other tail. */
Expr *tilde_log_mass(Arena *arena, const Stmt *tilde, bool is_int, bool has_exact_tails, StmtList *body) {
    const Span span = tilde->span;
    if (!tilde->lower) return tail_at(arena, tilde, "lcdf", tilde->upper);
    /* For a discrete Y, P(Y >= lower) is P(Y > lower - 1). */
    Expr *below =
        is_int ? ast_binary(arena, span, OPERATOR_SUB, tilde->lower, ast_int(arena, span, 1)) : tilde->lower;
    if (!tilde->upper) return tail_at(arena, tilde, "lccdf", below);
    Expr *top = tail_at(arena, tilde, "lcdf", tilde->upper), *bottom = tail_at(arena, tilde, "lcdf", below);
    if (!has_exact_tails) return log_difference(arena, span, top, bottom);
    if (body) {
        Variable *kept = ast_variable(arena, span, "bottom__", TYPE_REAL);
        LIST_PUSH(arena, *body,
                  AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = kept, .value = bottom));
        bottom = ast_name(arena, span, kept->name);
    }
    Expr *is_far = ast_binary(arena, span, OPERATOR_GT, bottom, ast_real(arena, span, -least_log_cdf));
    Expr *far = log_difference(arena, span, tail_at(arena, tilde, "lccdf", below),
                               tail_at(arena, tilde, "lccdf", tilde->upper));
    return ast_expr(arena, EXPR_TERNARY, span,
                    EXPRS(arena, is_far, far, log_difference(arena, span, top, bottom)));
}

/* The function that a truncated statement calls, while it is being built. Its parameters are those of the
 * density and then the bounds, so it broadcasts as the density does. */
typedef struct {
    Arena *arena;
    const Stmt *stmt;
    const Function *density;
    Function *function;
} Truncation;

static Expr *name(const Truncation *truncation, const char *text) {
    return ast_name(truncation->arena, truncation->stmt->span, text);
}

static Expr *binary(const Truncation *truncation, Operator op, Expr *left, Expr *right) {
    return ast_binary(truncation->arena, truncation->stmt->span, op, left, right);
}

static Expr *variate(const Truncation *truncation) {
    return name(truncation, truncation->density->parameters.items[0]->name);
}

/* The statement in terms of the function's parameters. */
static Stmt restated(const Truncation *truncation) {
    const Stmt *stmt = truncation->stmt;
    ExprList args = {0};
    for (int i = 1; i < truncation->density->parameters.count; i++)
        LIST_PUSH(truncation->arena, args, name(truncation, truncation->density->parameters.items[i]->name));
    return (Stmt){.span = stmt->span,
                  .value = ast_call(truncation->arena, stmt->span, stmt->value->text, args),
                  .lower = stmt->lower ? name(truncation, "lower__") : NULL,
                  .upper = stmt->upper ? name(truncation, "upper__") : NULL};
}

/* 0 between the bounds, and -infinity outside. */
static Expr *log_indicator(const Truncation *truncation) {
    Arena *arena = truncation->arena;
    const Stmt *stmt = truncation->stmt;
    Expr *below = binary(truncation, OPERATOR_LT, variate(truncation), name(truncation, "lower__"));
    Expr *above = binary(truncation, OPERATOR_GT, variate(truncation), name(truncation, "upper__"));
    Expr *outside = !stmt->upper   ? below
                    : !stmt->lower ? above
                                   : binary(truncation, OPERATOR_OR, below, above);
    return ast_expr(
        arena, EXPR_TERNARY, stmt->span,
        EXPRS(arena, outside, ast_real(arena, stmt->span, -INFINITY), ast_real(arena, stmt->span, 0)));
}

static void add_parameter(const Truncation *truncation, const char *text, Type type) {
    LIST_PUSH(truncation->arena, truncation->function->parameters,
              ast_variable(truncation->arena, truncation->stmt->span, text, type));
}

static Function *truncated_density(Arena *arena, const Stmt *stmt, const Function *density) {
    Function *function = ARENA_NEW(arena, Function);
    *function = (Function){
        .name = arena_printf(arena, "truncated_%s", density->name), .span = stmt->span, .result = TYPE_REAL};
    Truncation truncation = {arena, stmt, density, function};
    for (int i = 0; i < density->parameters.count; i++)
        add_parameter(&truncation, density->parameters.items[i]->name, density->parameters.items[i]->type);
    if (stmt->lower) add_parameter(&truncation, "lower__", density->parameters.items[0]->type);
    if (stmt->upper) add_parameter(&truncation, "upper__", density->parameters.items[0]->type);

    StmtList body = {0};
    const Stmt own = restated(&truncation);
    const bool is_int = density->parameters.items[0]->type.base == BASE_INT;
    Expr *sum = tilde_call_at(arena, &own, density->name, variate(&truncation));
    sum = binary(&truncation, OPERATOR_SUB, sum,
                 tilde_log_mass(arena, &own, is_int, span_is_library(density->span), &body));
    sum = binary(&truncation, OPERATOR_ADD, sum, log_indicator(&truncation));
    LIST_PUSH(arena, body, AST_STMT(arena, .kind = STMT_RETURN, .span = stmt->span, .value = sum));
    function->body = ast_block(arena, stmt->span, body);
    return function;
}

static bool can_truncate(Checker *checker, const Stmt *stmt, Type variate_type) {
    const char *distribution = stmt->value->text;
    if (!type_is_scalar(variate_type)) {
        CHECK_ERROR(checker, stmt->span,
                    "only a distribution of single numbers can be truncated, but '%s' is of %s", distribution,
                    type_name(checker->arena, variate_type));
        return false;
    }
    const char *needed = arena_printf(checker->arena, "%s_%s", distribution, stmt->upper ? "lcdf" : "lccdf");
    const char *old = arena_printf(checker->arena, "%s_%s_log", distribution, stmt->upper ? "cdf" : "ccdf");
    if (table_has(checker, needed, false) || table_has(checker, old, false)) return true;
    CHECK_ERROR(checker, stmt->span, "this truncation needs the function '%s', which is not defined", needed);
    return false;
}

static void truncate_term(Checker *checker, Stmt *stmt) {
    Arena *arena = checker->arena;
    Expr *term = stmt->term;
    Type variate_type = term->callee.function->parameters.items[0]->type;
    if (!can_truncate(checker, stmt, variate_type)) return;
    check_typed(checker, stmt->lower, variate_type, "this bound");
    check_typed(checker, stmt->upper, variate_type, "this bound");

    Definition *definition = ARENA_NEW(arena, Definition);
    definition->function = truncated_density(arena, stmt, term->callee.function);
    check_function_body(checker, definition);
    term->callee =
        overload_use(checker, (Match){.definition = definition, .broadcast = term->callee.broadcast}, NULL);
    term->text = definition->function->name;
    if (stmt->lower) LIST_PUSH(arena, term->args, stmt->lower);
    if (stmt->upper) LIST_PUSH(arena, term->args, stmt->upper);
}

static bool can_censor(Checker *checker, const Stmt *stmt) {
    const char *name = stmt->value->text;
    const Clauses clauses = clauses_of(checker->arena, stmt);
    LIST_EACH (censoring, clauses.censorings) {
        const char *needed =
            arena_printf(checker->arena, "%s_%s", name, censoring->at_most ? "lcdf" : "lccdf");
        if (type_is_scalar(stmt->left->type) && table_has(checker, needed, false)) continue;
        CHECK_ERROR(checker, stmt->span, "censoring needs a single number on the left, and the function '%s'",
                    needed);
        return false;
    }
    return true;
}

/* The likelihood is checked with a stand-in for the term so far, which is checked already. */
static void apply_clauses(Checker *checker, Stmt *stmt) {
    Arena *arena = checker->arena;
    const int n_errors = checker->diags->n_errors, n_names = checker->frame.scope.count;
    LIST_EACH (clause, stmt->args)
        LIST_EACH (arg, (*clause)->args) check_typed(checker, *arg, TYPE_REAL, "this");
    if (stmt->term->callee.broadcast)
        CHECK_ERROR(checker, stmt->span, "censoring and weights are for one value at a time; write a loop");
    if (checker->diags->n_errors > n_errors || !can_censor(checker, stmt)) return;
    Variable *stand_in = ast_variable(arena, stmt->span, "exact__", TYPE_REAL);
    scope_push(arena, &checker->frame, (Binding){stand_in, ACCESS_ARGUMENT});
    Expr *whole = clauses_log_likelihood(checker, stmt, ast_name(arena, stmt->span, stand_in->name));
    check_expr(checker, whole);
    checker->frame.scope.count = n_names;
    Expr *exact = whole;
    while (exact->args.count) exact = exact->args.items[exact->args.count - 1];
    *exact = *stmt->term;
    stmt->term = whole;
}

/* False unless the density is a solver's, as in `y ~ laplace_marginal_poisson_log(...)`. */
static bool check_solved_density(Checker *checker, Stmt *stmt) {
    Arena *arena = checker->arena;
    Expr *call = stmt->value;
    const Solver *solver = solver_named(arena_printf(arena, "%s_lpmf", call->text));
    if (!solver || stmt->lower || stmt->upper || stmt->args.count ||
        density_named(checker, call->text, TYPE_INT))
        return false;
    Expr *term = ast_call(arena, stmt->span, solver->name, ast_prepend(arena, stmt->left, call->args));
    check_solver_call(checker, term, solver);
    *stmt = (Stmt){.kind = STMT_TARGET, .span = stmt->span, .value = term}; /* it has no rows to ask about */
    return true;
}

void check_tilde(Checker *checker, Stmt *stmt) {
    Expr *call = stmt->value;
    const int n_errors = checker->diags->n_errors;
    if (!modifier_flatten(checker, call) || !clauses_complete(checker, stmt)) return;
    if (check_solved_density(checker, stmt)) return;
    const char *density = density_named(checker, call->text, check_value(checker, stmt->left));
    if (!density) {
        explain_unknown_distribution(checker, call);
        return;
    }
    for (int i = 0; i < call->args.count; i++) check_value(checker, call->args.items[i]);
    stmt->term =
        ast_call(checker->arena, stmt->span, density, ast_prepend(checker->arena, stmt->left, call->args));
    resolve_call(checker, stmt->term, call->text);
    call->type = stmt->term->type;
    call->callee = stmt->term->callee;
    note_scale(checker, stmt);
    if (!type_converts(call->type, TYPE_REAL))
        CHECK_ERROR(checker, call->span, "'%s' must return a real to be used with '~'", density);
    else if (!type_is_error(call->type) && (stmt->lower || stmt->upper))
        truncate_term(checker, stmt);
    if (stmt->args.count && checker->diags->n_errors == n_errors) apply_clauses(checker, stmt);
}
