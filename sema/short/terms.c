/* The `~` statements in the block form. */
#include "sema/clauses.h"
#include "sema/modifiers.h"
#include "sema/short/discrete/discrete.h"

void read_tildes(Expansion *x, StmtList statements) {
    LIST_EACH (stmt, statements)
        if ((*stmt)->kind == STMT_TILDE && modifier_flatten(x->checker, (*stmt)->value))
            clauses_complete(x->checker, *stmt);
}

static bool has_function(const Expansion *x, const char *distribution, const char *ending) {
    return table_has(x->checker, arena_printf(x->arena, "%s_%s", distribution, ending), false);
}

static bool has_constant_inputs(const Expansion *x, const Symbol *parameter) {
    return expr_is_constant(x, parameter->definition->value) &&
           expr_is_constant(x, parameter->bounds[SIDE_LOWER]) &&
           expr_is_constant(x, parameter->bounds[SIDE_UPPER]);
}

bool is_cut_without_cdf(const Expansion *x, const Symbol *parameter) {
    const Stmt *prior = parameter->definition;
    if (!prior || !parameter->narrowed_by) return false;
    const bool has_upper = prior->upper || parameter->is_narrowed[SIDE_UPPER];
    return !has_function(x, prior->value->text, has_upper ? "lcdf" : "lccdf");
}

/* Truncating a narrowed prior to its bounds renormalises it. Where there is no CDF to do that with, a
 * constant normaliser may be left out, but not one that depends on parameters. A discrete
 * prior is summed over its values instead. */
static void renormalise(Expansion *x, const Symbol *parameter, Stmt *prior) {
    if (!parameter->narrowed_by) return;
    const char *distribution = prior->value->text;
    const bool has_cdf = !is_cut_without_cdf(x, parameter);
    if (has_cdf && parameter->is_narrowed[SIDE_LOWER]) prior->lower = parameter->bounds[SIDE_LOWER];
    if (has_cdf && parameter->is_narrowed[SIDE_UPPER]) prior->upper = parameter->bounds[SIDE_UPPER];
    if (!has_cdf && !has_constant_inputs(x, parameter) && density_named(x->checker, distribution, TYPE_REAL))
        SHORT_ERROR(x, prior->value->span, "'%s' %s, so this prior must be renormalised, but '%s' has no CDF",
                    parameter->name, parameter->narrowed_by, distribution);
    const char *note = arena_printf(
        x->arena, "'%s' %s, so its %s prior is truncated to %s%s.", parameter->name, parameter->narrowed_by,
        distribution, bounds_text(x, parameter),
        has_cdf || parameter->discrete ? " and renormalised" : "; having no CDF, it is not renormalised");
    LIST_PUSH(x->arena, x->schema->notes, note);
}

static Place place_of_term(Expansion *x, const TildeTerm *term) {
    Symbol *variate = term->variate;
    if (variate && variate->role == ROLE_PARAMETER) return place_of(x, variate, BLOCK_MODEL);
    Place place = {.range = variate && variate->is_indexed ? variate->range : range_of(x, term->stmt->left),
                   .block = BLOCK_MODEL};
    if (place.range.is_rows)
        place.rows = row_set_new(x, variate ? variate->name : "outcome", term->stmt->span);
    return place;
}

/* Stan would count the left side once for each element of such an argument. */
static void check_counted_once(Expansion *x, const Stmt *tilde, const char *density) {
    if (!type_is_scalar(typed_copy(x, tilde->left)->type)) return;
    const ExprList args = ast_prepend(x->arena, tilde->left, tilde->value->args);
    const Expr *typed = typed_copy(x, ast_call(x->arena, tilde->span, density, args));
    for (int i = 1; typed->callee.broadcast && i < args.count; i++)
        if (type_rank(typed->args.items[i]->type) >
            type_rank(typed->callee.function->parameters.items[i]->type))
            SHORT_ERROR(
                x, args.items[i]->span,
                "this is of type %s, but the left of '~' is a single number; pick an element, as in v[row]",
                type_name(x->arena, typed->args.items[i]->type));
}

/* A limit matters only in the rows that it censors, so others may lack it. */
static Expr *rewrite_clause(Expansion *x, const TildeTerm *term, const Place *place, const Expr *clause) {
    if (term->variate && term->variate->role == ROLE_PARAMETER)
        SHORT_ERROR(x, clause->span,
                    "'%s' is a parameter, and only data can be censored or weighted; if it is a column, add "
                    "`data %s;`",
                    term->variate->name, term->variate->name);
    else if (!expr_is_constant(x, clause))
        SHORT_ERROR(x, clause->span, "'%s' may use only data", clause->text);
    Place recorded = *place;
    recorded.is_clause = recorded.allows_missing = true;
    ExprList args = {0};
    for (int i = 0; i < clause->args.count; i++) {
        recorded.is_optional = i > 0;
        LIST_PUSH(x->arena, args, rewrite(x, &recorded, clause->args.items[i], false));
    }
    return ast_call(x->arena, clause->span, clause->text, args);
}

Stmt *rewrite_term(Expansion *x, const TildeTerm *term, const Place *place) {
    Stmt *tilde = arena_copy(x->arena, term->stmt, 1, sizeof *tilde);
    const Expr *call = tilde->value;
    const char *density = density_named(x->checker, call->text, TYPE_REAL);
    const int n_args = call->args.count + 1;
    const bool is_int = density && argument_wants_int(x, density, n_args, 0, false);

    Place left = *place;
    left.is_variate = left.allows_missing = true;
    tilde->left = rewrite(
        x, &left, term->variate ? ast_name(x->arena, tilde->left->span, term->variate->name) : tilde->left,
        is_int);
    ExprList args = {0};
    if (is_listed_call(call))
        args = EXPRS(x->arena, listed_argument(x, place, call, 0), listed_argument(x, place, call, 1));
    for (int i = 1; i < n_args && !is_listed_call(call); i++)
        LIST_PUSH(x->arena, args,
                  rewrite(x, place, call->args.items[i - 1],
                          density && argument_wants_int(x, density, n_args, i, false)));
    tilde->value = ast_call(x->arena, call->span, call->text, args);
    tilde->lower = rewrite(x, place, tilde->lower, is_int);
    tilde->upper = rewrite(x, place, tilde->upper, is_int);
    tilde->args = (ExprList){0};
    LIST_EACH (clause, term->stmt->args)
        LIST_PUSH(x->arena, tilde->args, rewrite_clause(x, term, place, *clause));
    if (density) check_counted_once(x, tilde, density);
    return tilde;
}

void emit_term(Expansion *x, TildeTerm *term) {
    term->place = place_of_term(x, term);
    const Distribution *distribution = sema_find_distribution(x->checker, term->stmt->value->text);
    if (term->variate && distribution && distribution->is[TRAIT_NOMINAL])
        term->variate->categories = CATEGORIES_NOMINAL;
    if (term->variate && distribution && distribution->is[TRAIT_ORDINAL])
        term->variate->categories = CATEGORIES_ORDINAL;
    if (term->variate && term->variate->role == ROLE_PARAMETER) {
        Stmt *prior = arena_copy(x->arena, term->stmt, 1, sizeof *prior);
        renormalise(x, term->variate, prior);
        term->stmt = prior;
    }
    if (is_field(x, term->stmt->value)) {
        Stmt *joint = rewrite_field(x, term);
        LIST_PUSH(x->arena, x->model->blocks[BLOCK_MODEL], joint);
        return;
    }
    if (term->discretes & x->summed) return;
    Stmt *tilde = rewrite_term(x, term, &term->place);
    LIST_PUSH(x->arena, x->model->blocks[BLOCK_MODEL], loop_over(x, &term->place, tilde));
}
