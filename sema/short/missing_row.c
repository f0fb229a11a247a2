/* A latent value written without [row] is one value for all rows: a valid model, but seldom the one meant. */
#include "sema/short/expansion.h"

static bool is_single_use(const Expansion *x, const Expr *expr) {
    const Symbol *symbol = symbol_of(x, expr);
    return symbol && is_single_parameter(symbol);
}

/* A derived value is marked once it has been searched. */
static bool reaches(Expansion *x, const Expr *expr, const Symbol *parameter) {
    Symbol *symbol = symbol_of(x, expr);
    if (symbol && (symbol == parameter || symbol->mark)) return symbol == parameter;
    if (symbol) symbol->mark = 1;
    if (symbol) return reaches(x, symbol_value(symbol), parameter);
    for (int i = 0; expr && i < expr->args.count; i++)
        if (reaches(x, expr->args.items[i], parameter)) return true;
    return false;
}

static bool observes_rows(Expansion *x, const TildeTerm *term) {
    if (term->variate && (term->variate->role == ROLE_PARAMETER || term->variate->is_indexed))
        return term->variate->role != ROLE_PARAMETER && term->variate->range.is_rows;
    return range_of(x, term->stmt->left).is_rows;
}

static int count_outcomes_using(Expansion *x, const Symbol *parameter) {
    int count = 0;
    for (int i = 0; i < x->terms.count; i++) {
        if (!observes_rows(x, &x->terms.items[i])) continue;
        clear_marks(x);
        count += reaches(x, x->terms.items[i].stmt->value, parameter);
    }
    return count;
}

/* As in theta ~ normal(mu, tau): parameters that describe a population, of which this is the only member. */
static bool has_population_of_its_own(Expansion *x, const Expr *expr) {
    const Symbol *other = symbol_of(x, expr);
    if (other && other->role == ROLE_PARAMETER && !other->discrete) {
        int n_users = 0;
        for (int i = 0; i < x->terms.count && n_users < 2; i++) {
            clear_marks(x);
            n_users += reaches(x, x->terms.items[i].stmt->value, other);
        }
        return n_users == 1;
    }
    if (other && !other->is_constant && symbol_value(other))
        return ++x->n_walk_steps < MAX_NODES && has_population_of_its_own(x, symbol_value(other));
    for (int i = 0; expr && i < expr->args.count; i++)
        if (has_population_of_its_own(x, expr->args.items[i])) return true;
    return false;
}

typedef struct {
    bool has_intercept;
    ExprList products; /* of two single parameters */
} Predictor;

static void gather_terms(Expansion *x, const Expr *expr, Predictor *predictor) {
    Expr *const *args = expr->args.items;
    predictor->has_intercept |= symbol_under(x, expr) && symbol_under(x, expr)->role == ROLE_PARAMETER;
    if (expr->op == OPERATOR_MUL && is_single_use(x, args[0]) && is_single_use(x, args[1]))
        LIST_PUSH(x->arena, predictor->products, (Expr *)expr);
    for (int i = 0; (expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUB) && i < 2; i++)
        gather_terms(x, args[i], predictor);
}

/* As in a + b * xt, where a product that is the same in every row only adds to the intercept. */
static void gather_constant_predictors(Expansion *x, const Expr *expr, Symbols *suspects) {
    if (!expr) return;
    Predictor predictor = {0};
    gather_terms(x, expr, &predictor);
    for (int i = 0; predictor.has_intercept && i < predictor.products.count; i++) {
        Expr *const *args = predictor.products.items[i]->args.items;
        Symbol *first = symbol_of(x, args[0]), *second = symbol_of(x, args[1]);
        const int lead = count_outcomes_using(x, first) - count_outcomes_using(x, second);
        if (lead) LIST_PUSH(x->arena, *suspects, lead > 0 ? first : second);
    }
    const bool is_sum = expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUB;
    for (int i = 0; !is_sum && i < expr->args.count; i++)
        gather_constant_predictors(x, expr->args.items[i], suspects);
}

/* The names that the expression uses other than as the coefficient of something that varies. */
static void gather_lone_names(Expansion *x, const Expr *expr, Symbols *names) {
    Symbol *symbol = symbol_of(x, expr);
    if (!expr || (symbol && (symbol->is_constant || symbols_include(*names, symbol)))) return;
    if (symbol) {
        LIST_PUSH(x->arena, *names, symbol);
        gather_lone_names(x, symbol_value(symbol), names);
    }
    for (int i = 0; i < expr->args.count; i++) {
        const Symbol *factor = symbol_of(x, expr->args.items[i]);
        const bool is_coefficient = expr->op == OPERATOR_MUL && factor && is_single_parameter(factor) &&
                                    range_rank(range_of(x, expr->args.items[!i]));
        if (!is_coefficient) gather_lone_names(x, expr->args.items[i], names);
    }
}

void note_missing_rows(Expansion *x) {
    Symbols suspects = {0}, lone = {0};
    for (int i = 0; i < x->terms.count; i++)
        if (observes_rows(x, &x->terms.items[i])) gather_lone_names(x, x->terms.items[i].stmt->value, &lone);
    for (int i = 0; i < x->defined.count; i++) {
        const Symbol *symbol = x->defined.items[i];
        if (symbol->definition &&
            (symbol->role == ROLE_OUTCOME || (symbol_value(symbol) && symbol->is_needed)))
            gather_constant_predictors(x, symbol->definition->value, &suspects);
    }
    x->n_walk_steps = 0;
    for (int i = 0; i < x->defined.count; i++) {
        const Symbol *symbol = x->defined.items[i];
        if (symbol->role != ROLE_PARAMETER || !symbol->definition || symbol->declaration ||
            range_rank(symbol->range))
            continue;
        if (!symbols_include(suspects, symbol) &&
            !(symbols_include(lone, symbol) && has_population_of_its_own(x, symbol->definition->value)))
            continue;
        const char *note =
            arena_printf(x->arena,
                         "'%s' is one value for all rows. For a value in each row, write `%s[row] ~ ...` on "
                         "line %d; if one "
                         "value is meant, add `parameter %s;`.",
                         symbol->name, symbol->name, span_position(symbol->span).line, symbol->name);
        LIST_PUSH(x->arena, x->schema->notes, note);
    }
}
