#include "sema/questions/variate.h"

#include "ast/query.h"
#include "sema/pattern.h"

#include <string.h>

/* A monotone function of the operand at `position`. In the patterns, $2 is the other operand, and $1 is the
 * function's argument for its slope and its value for its inverse. */
typedef struct {
    const char *function;
    Operator op;
    int position;
    const char *log_slope, *inverse;
    bool has_branches; /* it is monotone only on each side of zero */
} Step;

static const Step steps[] = {
    {"log", .log_slope = "-log($1)", "exp($1)"},
    {"log2", .log_slope = "-log($1 * log2())", "exp2($1)"},
    {"log10", .log_slope = "-log($1 * log10())", "pow(10, $1)"},
    {"log1p", .log_slope = "-log1p($1)", "expm1($1)"},
    {"exp", .log_slope = "$1", "log($1)"},
    {"sqrt", .log_slope = "-0.5 * log(4.0 * $1)", "$1 < 0 ? not_a_number() : square($1)"},
    {"cbrt", .log_slope = "-log(3 * square(cbrt($1)))", "$1 * square($1)"},
    {"inv", .log_slope = "-2 * log(fabs($1))", "inv($1)", true},
    {"logit", .log_slope = "-log($1) - log1m($1)", "inv_logit($1)"},
    {"asinh", .log_slope = "-0.5 * log1p(square($1))", "sinh($1)"},
    {"atanh", .log_slope = "-log1m(square($1))", "tanh($1)"},
    {.op = OPERATOR_NEGATE, 0, "0", "-$1"},
    {.op = OPERATOR_ADD, 0, "0", "$1 - $2"},
    {.op = OPERATOR_ADD, 1, "0", "$1 - $2"},
    {.op = OPERATOR_SUB, 0, "0", "$1 + $2"},
    {.op = OPERATOR_SUB, 1, "0", "$2 - $1"},
    {.op = OPERATOR_MUL, 0, "log(fabs($2))", "$1 / $2"},
    {.op = OPERATOR_MUL, 1, "log(fabs($2))", "$1 / $2"},
    {.op = OPERATOR_DIV, 0, "-log(fabs($2))", "$1 * $2"},
    {.op = OPERATOR_DIV, 1, "log(fabs($2) / square($1))", "$2 / $1", true},
    {.op = OPERATOR_POW, 0, "log(fabs($2)) + ($2 - 1) * log($1)", "exp(log($1) / $2)", true},
};

static bool is_root(const Variable *variable) {
    return variable && variable->is_top_level && variable->block <= BLOCK_PARAMETERS;
}

static bool rearranges(const Expr *expr) {
    static const char *const functions[] = {
        "to_vector", "to_row_vector", "to_array_1d", "to_int", "transpose",
        "head",      "tail",          "segment",     "col",    "row"};
    for (int i = 0; expr->kind == EXPR_CALL && i < COUNT_OF(functions); i++)
        if (!strcmp(expr->text, functions[i])) return true;
    return expr->kind == EXPR_INDEX || expr->op == OPERATOR_TRANSPOSE;
}

/* The variable of which the expression picks elements, or NULL. */
static const Variable *anchor_of(const Expr *expr) {
    while (rearranges(expr)) expr = expr->args.items[0];
    return is_root(expr->variable) ? expr->variable : NULL;
}

static bool is_of_data(const Expr *expr) {
    for (int i = 0; expr && i < expr->args.count; i++)
        if (!is_of_data(expr->args.items[i])) return false;
    return !expr || expr->kind != EXPR_NAME ||
           (is_root(expr->variable) && expr->variable->block != BLOCK_PARAMETERS);
}

/* As mean(y), which stays as it was in fitting. */
static bool is_reduction(const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->args.count == 1 && type_rank(expr->args.items[0]->type) &&
           !type_rank(expr->type) && is_of_data(expr);
}

/* The same for every element: made of literals, single data and reductions of data. */
static bool is_fixed(const Expr *expr) {
    if (is_reduction(expr)) return true;
    if (expr->kind == EXPR_NAME)
        return is_root(expr->variable) && expr->variable->block != BLOCK_PARAMETERS && !type_rank(expr->type);
    for (int i = 0; i < expr->args.count; i++)
        if (!expr->args.items[i] || !is_fixed(expr->args.items[i])) return false;
    return !type_rank(expr->type);
}

static bool holds(const Expr *expr, const Expr *part) {
    for (int i = 0; expr && i < expr->args.count; i++)
        if (holds(expr->args.items[i], part)) return true;
    return expr == part;
}

static Expr *other_operand(const Expr *expr, const Step *step) {
    return expr->args.count == 2 ? expr->args.items[!step->position] : NULL;
}

/* The step by which `expr` is a function of the variate's raw part, or NULL. */
static const Step *step_of(const Variate *variate, const Expr *expr) {
    for (const Step *step = steps; step < steps + COUNT_OF(steps); step++) {
        if (step->function ? expr->kind != EXPR_CALL || strcmp(expr->text, step->function)
                           : expr->op != step->op)
            continue;
        const Expr *other = other_operand(expr, step);
        const bool keeps_ints = expr->type.base != BASE_INT || !strcmp(step->log_slope, "0");
        if (!keeps_ints || !holds(expr->args.items[step->position], variate->raw)) continue;
        if (variate->is_argument ? !step->has_branches
                                 : !other || (is_fixed(other) && (type_rank(variate->anchor->type) ||
                                                                  !ast_mentions(other, variate->anchor))))
            return step;
    }
    return NULL;
}

/* The first part with an anchor that the expression takes element by element. One of a container comes before
 * a single value, so that in m - y[n] it is y[n]. */
static Expr *find_raw(Expr *expr) {
    if (anchor_of(expr)) return expr;
    const bool is_operator = expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY;
    if (type_rank(expr->type) && expr->callee.broadcast != BROADCAST_MAP &&
        !(is_operator && !expr->callee.function))
        return NULL;
    Expr *found = NULL;
    for (int i = expr->kind == EXPR_TERNARY; i < expr->args.count; i++) {
        Expr *arg = expr->args.items[i];
        Expr *raw = arg && type_rank(arg->type) == type_rank(expr->type) ? find_raw(arg) : NULL;
        if (raw && (!found || (is_fixed(found) && !is_fixed(raw)))) found = raw;
    }
    return found;
}

static Variate traced(Variate variate) {
    if (!variate.raw) return variate;
    variate.anchor = anchor_of(variate.raw);
    const Expr *at = variate.written;
    for (const Step *step = NULL; at != variate.raw && (step = step_of(&variate, at));)
        at = at->args.items[step->position];
    variate.is_invertible = at == variate.raw;
    return variate;
}

Variate variate_of(Expr *written) { return traced((Variate){written, .raw = find_raw(written)}); }

Variate monotone_in(Expr *argument, Expr *part) {
    return traced((Variate){argument, part, .is_argument = true});
}

bool variate_is_rescaled(const Variate *variate) {
    return variate->is_invertible && variate->written != variate->raw &&
           variate->written->type.base != BASE_INT;
}

const Expr *variate_row(const Variate *variate) {
    const Expr *part = variate->raw;
    while (!part->variable && !part->args.items[0]->variable) part = part->args.items[0];
    return part->kind == EXPR_INDEX ? part->args.items[1] : NULL;
}

bool variate_is_one_row(const Variate *variate) {
    const Expr *row = variate_row(variate);
    return !type_rank(variate->raw->type) || (row && row->kind != EXPR_RANGE && !type_rank(row->type));
}

Expr *variate_log_slope(Arena *arena, const Variate *variate, const Expr *raw) {
    Expr *sum = NULL;
    for (const Expr *at = variate->written; variate->is_invertible && at != variate->raw;) {
        const Step *step = step_of(variate, at);
        const Expr *inner = at->args.items[step->position];
        Expr *slope = pattern_expr(
            arena, at->span, step->log_slope,
            EXPRS(arena, expr_replacing(arena, inner, variate->raw, raw), other_operand(at, step)));
        sum = sum ? ast_binary(arena, at->span, OPERATOR_ADD, sum, slope) : slope;
        at = inner;
    }
    return sum;
}

Expr *variate_inverse(Arena *arena, const Variate *variate, Expr *written) {
    for (const Expr *at = variate->written; variate->is_invertible && at != variate->raw;) {
        const Step *step = step_of(variate, at);
        written =
            pattern_expr(arena, at->span, step->inverse, EXPRS(arena, written, other_operand(at, step)));
        at = at->args.items[step->position];
    }
    return written;
}

Expr *expr_replacing(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement) {
    if (!expr || expr == part) return ast_clone_expr(arena, expr ? replacement : NULL);
    Expr node = *expr;
    node.args = (ExprList){0};
    Expr *copy = ast_clone_expr(arena, &node);
    for (int i = 0; i < expr->args.count; i++)
        LIST_PUSH(arena, copy->args, expr_replacing(arena, expr->args.items[i], part, replacement));
    return copy;
}
