/* A call with a variate, as independent items of one distribution. */
#include "ast/build.h"
#include "sema/checker.h"
#include "sema/questions/terms.h"

#include <assert.h>
#include <string.h>

/* What the multivariate distributions declare as `any` is a vector. */
static int item_rank(const Variable *parameter) {
    const BaseType base = parameter->type.base;
    return base == BASE_ANY || base == BASE_REALS ? 1 : type_rank(parameter->type);
}

/* The call that a library function such as normal_id_glm_lpdf merely passes its variate to, or NULL. */
static const Expr *delegate_of(const Function *function) {
    const Stmt *body = function->body;
    while (body && body->statements.count == 1) body = body->statements.items[0];
    const Expr *call = body && body->kind == STMT_RETURN ? body->value : NULL;
    return call && call->kind == EXPR_CALL && suffix_has_variate(name_suffix(call->text)) &&
                   call->args.items[0]->variable == function->parameters.items[0]
               ? call
               : NULL;
}

typedef struct {
    Arena *arena;
    const Function *function;
    ExprList args; /* after the variate */
    Span span;
} Arguments;

static Expr *with_arguments(const Arguments *arguments, const Expr *expr) {
    for (int i = 0; i < arguments->args.count; i++)
        if (expr->variable == arguments->function->parameters.items[i + 1]) return arguments->args.items[i];
    Expr *copy = arena_copy(arguments->arena, expr, 1, sizeof *expr);
    copy->span = arguments->span;
    copy->args = (ExprList){0};
    for (int i = 0; i < expr->args.count; i++)
        LIST_PUSH(arguments->arena, copy->args, with_arguments(arguments, expr->args.items[i]));
    return copy;
}

static void find_items(Density *density, const Expr *variate, Broadcast broadcast) {
    const Distribution *distribution = density->distribution;
    if (!distribution && !broadcast) {
        density->has_scalar_items = !type_rank(variate->type);
        return;
    }
    Variable *const *own = density->checked->parameters.items;
    const int rank = item_rank(distribution ? distribution->variate : own[0]);
    density->is_sequence = type_rank(variate->type) > rank;
    density->has_scalar_items = rank == 0;
    for (int i = 0; i < density->args.count; i++)
        if (type_rank(density->args.items[i]->type) >
            item_rank(distribution ? distribution->parameters.items[i] : own[i + 1]))
            density->per_item |= 1U << i;
}

/* It is the one argument of the generator that the density lacks. */
static bool generator_takes_total(Arena *arena, const Checker *checker, const Density *density) {
    const Definition *generator = table_next(checker, arena_printf(arena, "%s_rng", density->name), NULL);
    return generator && type_equal(generator->function->result, (Type){.base = BASE_INT, .array_rank = 1}) &&
           generator->function->parameters.count == density->args.count + 1;
}

Density *density_of(Arena *arena, const TypedModel *model, const Expr *call, Expr *variate) {
    if (call->kind != EXPR_CALL || !call->callee.function) return NULL;
    const Function *function = call->callee.function;
    const Suffix suffix = name_suffix(function->name);
    if ((!variate && !suffix_has_variate(suffix)) || suffix == SUFFIX_CDF) return NULL;
    const int n_skipped = variate ? 0 : 1;
    const ExprList args = {call->args.items + n_skipped, call->args.count - n_skipped};
    if (!variate) variate = call->args.items[0];

    Density *density = ARENA_NEW(arena, Density);
    *density = (Density){
        .function = function->name,
        .name = arena_strndup(arena, function->name, (size_t)(strrchr(function->name, '_') - function->name)),
        .suffix = suffix == SUFFIX_LCDF || suffix == SUFFIX_LCCDF ? suffix : SUFFIX_LPDF,
        .checked = function,
        .args = args};
    const bool is_library = function->span.source->is_library;
    const Distribution *distribution =
        is_library ? sema_find_distribution(model->checker, density->name) : NULL;
    if (distribution && distribution->parameters.count == args.count) density->distribution = distribution;
    const Expr *delegate = is_library && !distribution ? delegate_of(function) : NULL;
    if (!delegate) {
        density->needs_total = is_library && generator_takes_total(arena, model->checker, density);
        find_items(density, variate, call->callee.broadcast);
        return density;
    }
    Expr inner = *delegate;
    inner.args = (ExprList){0};
    for (int i = 1; i < delegate->args.count; i++)
        LIST_PUSH(arena, inner.args,
                  with_arguments(&(Arguments){arena, function, args, call->span}, delegate->args.items[i]));
    return density_of(arena, model, &inner, variate);
}

/* The checker writes that function for any truncated `~`, so it is given one. */
const char *density_truncated(Arena *arena, TypedModel *model, const Density *density, bool has_lower,
                              bool has_upper) {
    Checker *checker = model->checker;
    const Span span = density->checked->span;
    const char *name = arena_printf(arena, "%s__%d%d", density->function, has_lower, has_upper);
    if (table_has(checker, name, false)) return name;

    const Frame outer = checker->frame;
    Diags *const diags = checker->diags;
    checker->frame = (Frame){.block = BLOCK_MODEL};
    checker->diags = &(Diags){.arena = arena};
    const Distribution *distribution = density->distribution;
    ExprList names = {0};
    for (int i = 0; i <= density->args.count; i++) {
        const Variable *parameter = !distribution ? density->checked->parameters.items[i]
                                    : i           ? distribution->parameters.items[i - 1]
                                                  : distribution->variate;
        scope_add(checker, ast_variable(arena, span, parameter->name, parameter->type), ACCESS_ARGUMENT);
        LIST_PUSH(arena, names, ast_name(arena, span, parameter->name));
    }
    assert(names.count);
    Stmt tilde = {
        .kind = STMT_TILDE,
        .span = span,
        .left = names.items[0],
        .value = ast_call(arena, span, density->name, ast_exprs(arena, names.items + 1, names.count - 1)),
        .lower = has_lower ? names.items[0] : NULL,
        .upper = has_upper ? names.items[0] : NULL};
    check_tilde(checker, &tilde);
    const bool is_made = !checker->diags->n_errors;
    checker->frame = outer;
    checker->diags = diags;
    if (!is_made) return NULL;
    tilde.term->callee.function->name = name;
    table_add(checker, tilde.term->callee.function, false);
    return name;
}

Expr *density_is_atom(Arena *arena, const TypedModel *model, const Density *density, Expr *value) {
    const char *name = arena_printf(arena, "%s__is_atom", density->name);
    return table_has(model->checker, name, true)
               ? ast_library_call(arena, value->span, name, EXPRS(arena, ast_clone_expr(arena, value)))
               : NULL;
}
