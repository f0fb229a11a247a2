/* Which parameters are discrete, what depends on each, and how they fall into groups. */
#include "sema/short/discrete/discrete.h"

#include <string.h>

enum { MAX_DISCRETES = 64 };

DiscreteSet discretes_in(const Expansion *x, const Expr *expr) {
    if (!expr) return 0;
    const Symbol *symbol = symbol_of(x, expr);
    DiscreteSet set = symbol ? symbol->discretes : 0;
    for (int i = 0; i < expr->args.count; i++) set |= discretes_in(x, expr->args.items[i]);
    return set;
}

static DiscreteSet discretes_among(const Expansion *x, ExprList exprs) {
    DiscreteSet set = 0;
    for (int i = 0; i < exprs.count; i++) set |= discretes_in(x, exprs.items[i]);
    return set;
}

const TildeTerm *prior_of(const Expansion *x, const Discrete *discrete) {
    const TildeTerm *term = x->terms.items;
    while (term->variate != discrete->symbol) term++;
    return term;
}

static bool is_discrete(const Expansion *x, const Symbol *parameter) {
    if (parameter->type.base == BASE_INT) return true;
    if (!parameter->definition) return false;
    const char *density = density_named(x->checker, parameter->definition->value->text, TYPE_REAL);
    return is_listed_call(parameter->definition->value) || (density && name_suffix(density) == SUFFIX_LPMF);
}

/* A flat prior over declared bounds. */
static void add_flat_prior(Expansion *x, Symbol *parameter) {
    const Variable *declared = parameter->declaration;
    const Span span = declared->span;
    if (!declared->lower || !declared->upper) {
        SHORT_ERROR(x, span, "'%s' is a discrete parameter, so it needs a prior or both bounds",
                    parameter->name);
        return;
    }
    parameter->definition = AST_STMT(x->arena, .kind = STMT_TILDE, .span = span,
                                     .left = ast_name(x->arena, span, parameter->name),
                                     .value = ast_call(x->arena, span, "discrete_range",
                                                       EXPRS(x->arena, declared->lower, declared->upper)));
    LIST_PUSH(x->arena, x->terms, ((TildeTerm){.stmt = parameter->definition, .variate = parameter}));
}

static void check_prior(Expansion *x, const Symbol *parameter) {
    const Stmt *prior = parameter->definition;
    const Variable *declared = parameter->declaration;
    if (is_listed_call(prior->value)) {
        if (prior->lower || prior->upper || (declared && (declared->lower || declared->upper)))
            SHORT_ERROR(x, prior->span, "'%s' takes the listed values, so it cannot have bounds as well",
                        parameter->name);
        return;
    }
    const char *density = density_named(x->checker, prior->value->text, TYPE_INT);
    if (density && name_suffix(density) == SUFFIX_LPDF)
        SHORT_ERROR(x, prior->value->span, "'%s' is an int, but %s is a distribution of reals",
                    parameter->name, prior->value->text);
}

static void add_discrete(Expansion *x, Symbol *parameter) {
    if (symbol_is_container(parameter) || x->discretes.count == MAX_DISCRETES) {
        SHORT_ERROR(x, parameter->span,
                    symbol_is_container(parameter)
                        ? "'%s' is discrete, so it must be one number, or one for each row or level"
                        : "'%s' is one discrete parameter too many: a model may name 64",
                    parameter->name);
        return;
    }
    if (!parameter->definition) add_flat_prior(x, parameter);
    if (!parameter->definition) return;
    check_prior(x, parameter);
    parameter->discrete = ARENA_NEW(x->arena, Discrete);
    *parameter->discrete = (Discrete){.symbol = parameter,
                                      .bit = (DiscreteSet)1 << x->discretes.count,
                                      .is_listed = is_listed_call(parameter->definition->value)};
    parameter->discretes = parameter->discrete->bit;
    LIST_PUSH(x->arena, x->discretes, parameter->discrete);
}

static void visit_symbol(Expansion *x, Symbol *symbol);

static void visit_names(Expansion *x, const Expr *expr) {
    if (!expr) return;
    if (symbol_of(x, expr)) visit_symbol(x, symbol_of(x, expr));
    for (int i = 0; i < expr->args.count; i++) visit_names(x, expr->args.items[i]);
}

static void visit_symbol(Expansion *x, Symbol *symbol) {
    if (symbol->mark || symbol_is_data(symbol)) return;
    symbol->mark = 1;
    const ExprList inputs = symbol_inputs(x, symbol);
    for (int i = 0; i < inputs.count; i++) visit_names(x, inputs.items[i]);
    if (symbol->role == ROLE_DERIVED)
        symbol->discretes = discretes_among(x, inputs);
    else if (is_discrete(x, symbol))
        add_discrete(x, symbol);
}

void find_discretes(Expansion *x) {
    clear_marks(x);
    for (int i = 0; i < x->defined.count; i++) visit_symbol(x, x->defined.items[i]);
    x->model->has_discrete = x->discretes.count;
}

static void check_finite(Expansion *x, Discrete *discrete) {
    const Symbol *symbol = discrete->symbol;
    const Expr *lower = symbol->bounds[SIDE_LOWER], *upper = symbol->bounds[SIDE_UPPER];
    double low = 0, high = 0;
    if (lower && upper)
        discrete->is_binary =
            literal_value(x, lower, &low) && literal_value(x, upper, &high) && low == 0 && high == 1;
    else if (!discrete->is_listed)
        SHORT_ERROR(
            x, symbol->span,
            "'%s' would be a discrete parameter with infinitely many values; truncate its prior, as in "
            "'T[0, 100]'%s",
            symbol->name,
            symbol->declaration
                ? ""
                : arena_printf(x->arena, ", or if it is observed, add 'data %s;'", symbol->name));
}

/* The sampler moves in one space, whatever the state. */
static void check_fixed_space(Expansion *x, const Symbol *parameter) {
    const Variable *declared = parameter->declaration ? parameter->declaration : &(Variable){0};
    const ExprList parts = EXPRS(x->arena, parameter->bounds[SIDE_LOWER], parameter->bounds[SIDE_UPPER],
                                 declared->offset, declared->multiplier);
    if (discretes_among(x, parts) | discretes_among(x, parameter->sizes))
        SHORT_ERROR(x, parameter->span, "the bounds and sizes of '%s' cannot depend on a discrete parameter",
                    parameter->name);
}

/* Single values are outermost, and rows innermost. */
static int depth_of(const Discrete *discrete) {
    const Range range = discrete->symbol->range;
    return range.is_rows ? 2 : range.factors.count > 0;
}

static bool same_factors(Range a, Range b) {
    return a.factors.count == b.factors.count &&
           (!a.factors.count ||
            !memcmp(a.factors.items, b.factors.items, (size_t)a.factors.count * sizeof(Symbol *)));
}

/* Those of `among` that terms connect to the first of them. */
static DiscreteSet first_component(const Expansion *x, DiscreteSet among) {
    DiscreteSet component = among & -among;
    for (DiscreteSet before = 0; before != component;) {
        before = component;
        for (int i = 0; i < x->terms.count; i++)
            if (x->terms.items[i].discretes & component) component |= x->terms.items[i].discretes & among;
    }
    return component;
}

static void add_member(Expansion *x, SumGroup *group, Discrete *discrete) {
    const Symbol *first = group->members.count ? group->members.items[0]->symbol : discrete->symbol;
    if (!same_factors(first->range, discrete->symbol->range))
        SHORT_ERROR(x, discrete->symbol->span,
                    "'%s' and '%s' are discrete and are used together, but over different factors, so they "
                    "cannot be summed out a level at a time",
                    first->name, discrete->symbol->name);
    LIST_PUSH(x->arena, group->members, discrete);
    group->set |= discrete->bit;
}

/* Takes the first component out of `among`. */
static SumGroup *take_group(Expansion *x, DiscreteSet *among) {
    const DiscreteSet component = first_component(x, *among);
    *among &= ~component;
    SumGroup *group = ARENA_NEW(x->arena, SumGroup);
    for (int depth = 0; !group->set; depth++)
        for (int i = 0; i < x->discretes.count; i++)
            if (x->discretes.items[i]->bit & component && depth_of(x->discretes.items[i]) == depth)
                add_member(x, group, x->discretes.items[i]);
    DiscreteSet inner = component & ~group->set;
    for (int i = 0; i < x->terms.count; i++) {
        const TildeTerm *term = &x->terms.items[i];
        const bool is_own_prior = term->variate && term->variate->discretes & group->set;
        if (term->discretes & group->set && !(term->discretes & inner) && !is_own_prior)
            LIST_PUSH(x->arena, group->terms, term);
    }
    while (inner) LIST_PUSH(x->arena, group->inner, take_group(x, &inner));
    return group;
}

void group_discretes(Expansion *x) {
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->role == ROLE_PARAMETER && !x->defined.items[i]->discrete)
            check_fixed_space(x, x->defined.items[i]);
    for (int i = 0; i < x->discretes.count; i++) {
        Discrete *discrete = x->discretes.items[i];
        check_finite(x, discrete);
        if (x->summing == SUM_ALL || (x->summing == SUM_ROWS && discrete->symbol->range.is_rows))
            x->summed |= discrete->bit;
    }
    for (int i = 0; i < x->terms.count; i++) {
        TildeTerm *term = &x->terms.items[i];
        term->discretes = discretes_among(x, definition_inputs(x, term->stmt));
        if (term->variate)
            term->discretes |= term->variate->discretes | discretes_among(x, symbol_inputs(x, term->variate));
    }
    for (DiscreteSet left = x->summed; left;) LIST_PUSH(x->arena, x->groups, take_group(x, &left));
}
