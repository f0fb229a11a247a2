/* Turns a `distribution` into its functions. They share nodes, since only their instances are checked. */
#include "sema/checker.h"

#include <math.h>
#include <string.h>

static Stmt *return_stmt(Arena *arena, Expr *value) {
    return AST_STMT(arena, .kind = STMT_RETURN, .span = value->span, .value = value);
}

/* if (variate op bound) return value; */
static Stmt *guard(Arena *arena, const Variable *variate, Operator op, Expr *bound, double value) {
    Span span = variate->span;
    return AST_STMT(arena, .kind = STMT_IF, .span = span,
                    .value = ast_binary(arena, span, op, ast_name(arena, span, variate->name), bound),
                    .body = return_stmt(arena, ast_real(arena, span, value)));
}

/* Gives a CDF its constant values beyond the support, which for a real variate ends at infinity if not
 * before. A discrete distribution has mass at its lower bound. */
static void add_support_guards(Arena *arena, const Distribution *distribution, Member member,
                               StmtList *body) {
    static const double below[] = {[MEMBER_LCDF] = -INFINITY, [MEMBER_LCCDF] = 0, [MEMBER_CDF] = 0};
    static const double above[] = {[MEMBER_LCDF] = 0, [MEMBER_LCCDF] = -INFINITY, [MEMBER_CDF] = 1};
    const Variable *variate = distribution->variate;
    if (!type_is_scalar(variate->type)) return;
    bool is_real = variate->type.base == BASE_REAL;
    Expr *lower = distribution->lower, *upper = distribution->upper;
    if (is_real && !lower) lower = ast_real(arena, variate->span, -INFINITY);
    if (is_real && !upper) upper = ast_real(arena, variate->span, INFINITY);
    if (lower)
        LIST_PUSH(arena, *body,
                  guard(arena, variate, is_real ? OPERATOR_LE : OPERATOR_LT, lower, below[member]));
    if (upper) LIST_PUSH(arena, *body, guard(arena, variate, OPERATOR_GE, upper, above[member]));
}

static const char *function_name(Arena *arena, const Distribution *distribution, Member member) {
    return arena_printf(arena, "%s_%s", distribution->name, member_name(distribution, member));
}

static StmtList member_body(Arena *arena, const Distribution *distribution, Member member) {
    StmtList body = {0};
    ast_append(arena, &body, distribution->shared);
    if (member != MEMBER_DENSITY && member != MEMBER_RNG)
        add_support_guards(arena, distribution, member, &body);
    ast_append(arena, &body, distribution->members[member]->statements);
    return body;
}

static StmtList exp_of_lcdf(Arena *arena, const Distribution *distribution, VariableList parameters) {
    Span span = distribution->span;
    ExprList args = {0};
    for (int i = 0; i < parameters.count; i++)
        LIST_PUSH(arena, args, ast_name(arena, span, parameters.items[i]->name));
    Expr *lcdf = ast_call(arena, span, function_name(arena, distribution, MEMBER_LCDF), args);
    return STMTS(arena, return_stmt(arena, ast_call(arena, span, "exp", EXPRS(arena, lcdf))));
}

static Function *member_function(Arena *arena, const Distribution *distribution, Member member) {
    Function *function = ARENA_NEW(arena, Function);
    function->name = function_name(arena, distribution, member);
    function->span = distribution->span;
    function->result = member == MEMBER_RNG ? distribution->variate->type : TYPE_REAL;
    if (member != MEMBER_RNG) {
        Variable *variate = ast_clone_variable(arena, distribution->variate);
        if (member != MEMBER_DENSITY) variate->domain = NULL;
        LIST_PUSH(arena, function->parameters, variate);
    }
    for (int i = 0; i < distribution->parameters.count; i++)
        LIST_PUSH(arena, function->parameters, distribution->parameters.items[i]);
    function->body =
        ast_block(arena, distribution->span,
                  distribution->members[member] ? member_body(arena, distribution, member)
                                                : exp_of_lcdf(arena, distribution, function->parameters));
    return function;
}

void distribution_define(Checker *checker, const Distribution *distribution, const char *name) {
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        if (!distribution->members[member] && !(member == MEMBER_CDF && distribution->members[MEMBER_LCDF]))
            continue;
        if (strcmp(name, function_name(checker->arena, distribution, member)) != 0) continue;
        Function *function = member_function(checker->arena, distribution, member);
        table_add(checker, function, true)->distribution = distribution;
    }
}
