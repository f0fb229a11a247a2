/* What DERIVE_MEANS may give in place of an outcome's mean, and the slope of any of these. */
#include "sema/questions/deriver.h"

#include <math.h>
#include <string.h>

static const Distribution *distribution_of(const Term *term) {
    return term->density && term->density->has_scalar_items ? term->density->distribution : NULL;
}

static bool is_of_ints(const Distribution *distribution) {
    return distribution->variate->type.base == BASE_INT;
}

bool has_own_expectation(const Deriver *d, const Term *term) {
    const Distribution *distribution = distribution_of(term);
    if (!expects_categories(d->request.expectation)) return d->request.expectation != EXPECT_MEAN;
    return has_categories(distribution) ||
           (d->request.expectation == EXPECT_CHANCE && distribution && distribution->is[TRAIT_SUCCESSES]);
}

static Expr *undefined(const Deriver *d, const Term *term) {
    return ast_real(d->arena, term->stmt->span, NAN);
}

/* The left of the `~` where the answer's outcome has this value. */
static Expr *written_at(const Deriver *d, const Item *item, const char *value) {
    const Variate *variate = item->variate;
    Expr *raw = EXPR_AT(d, item->term, value, NULL);
    return variate->is_invertible ? expr_replacing(d->arena, variate->written, variate->raw, raw) : raw;
}

static Expr *category_probability(Deriver *d, const Item *item) {
    const Density *density = item->term->density;
    Item at_category = *item;
    at_category.written = written_at(d, item, "truncate_to_int(asked__)");
    Expr *log_mass = item_log_density(d, &at_category, density->lower, density->upper);
    if (!log_mass) return undefined(d, item->term);
    return EXPR_AT(d, item->term, "$1 >= $2 && $1 <= $3 ? exp($4) : not_a_number()", at_category.written,
                   end_of_range(d, item, density->lower, false), end_of_range(d, item, density->upper, true),
                   log_mass);
}

static Expr *chance_of_success(const Deriver *d, const Item *item) {
    Item one_trial = *item;
    one_trial.args = ast_exprs(d->arena, item->args.items, item->args.count);
    one_trial.args.items[0] = ast_int(d->arena, item->term->stmt->span, 1);
    return call_or_nan(d, &one_trial, "_mean");
}

/* The chance of a value above `at`, before any truncation. */
static Expr *upper_tail(const Deriver *d, const Item *item, Expr *at) {
    const bool is_int = is_of_ints(distribution_of(item->term));
    Expr *variate = is_int ? EXPR_AT(d, item->term, "truncate_to_int(floor($1))", at) : at;
    return EXPR_AT(d, item->term,
                   is_int ? "$1 < $2 ? 1 : $1 >= $3 ? 0 : exp($4)" : "$1 <= $2 ? 1 : $1 >= $3 ? 0 : exp($4)",
                   at, end_of_range(d, item, NULL, false), end_of_range(d, item, NULL, true),
                   item_call(d, item, "lccdf", variate));
}

static Expr *truncated_tail(const Deriver *d, const Item *item, Expr *at) {
    const Term *term = item->term;
    Expr *lower = term->density->lower, *upper = term->density->upper, *tail = upper_tail(d, item, at);
    if (!lower && !upper) return tail;
    if (lower && is_of_ints(distribution_of(term))) lower = EXPR_AT(d, term, "ceil($1) - 1", lower);
    return EXPR_AT(d, term, "share_within($1, $2, $3)", tail,
                   lower ? upper_tail(d, item, lower) : ast_int(d->arena, at->span, 1),
                   upper ? upper_tail(d, item, upper) : ast_int(d->arena, at->span, 0));
}

/* A transform that falls, as 1 / y does, turns the tails about. */
static Expr *survival(const Deriver *d, const Item *item) {
    const Term *term = item->term;
    if (!distribution_of(term) || !item_has(d, term, "lccdf")) return undefined(d, term);
    Expr *at = written_at(d, item, "asked__"), *above = truncated_tail(d, item, at);
    if (at->kind == EXPR_NAME) return above;
    d->derived->subjects.items[item->subject->int_value].name =
        schema_source_of(d->model->schema, item->variate->anchor->name);
    Expr *before = is_of_ints(distribution_of(term)) ? EXPR_AT(d, term, "ceil($1) - 1", at) : at;
    return EXPR_AT(d, term, "$1 < $2 ? 1 - $3 : $4", written_at(d, item, "asked__ + 1"), at,
                   truncated_tail(d, item, before), above);
}

static bool is_inverse_link(const Expr *expr) {
    static const char *const names[] = {"exp", "inv_logit", "Phi", "Phi_approx", "inv_cloglog"};
    for (int i = 0; expr->kind == EXPR_CALL && i < COUNT_OF(names); i++)
        if (!strcmp(expr->text, names[i])) return true;
    return false;
}

/* As in exposure * exp(eta). */
static bool has_exponential_factor(const Expr *expr) {
    if (expr->op == OPERATOR_MUL || expr->op == OPERATOR_DIV)
        return has_exponential_factor(expr->args.items[0]) || has_exponential_factor(expr->args.items[1]);
    return expr->kind == EXPR_CALL && !strcmp(expr->text, "exp");
}

/* The position of the parameter that a regression models, or -1 if the distribution has no such one. */
static int find_location(const Distribution *distribution) {
    static const char *const names[] = {"mu", "eta", "xi", "theta", "lambda"};
    const bool has_link = strstr(distribution->name, "_log");
    for (int i = 0; i < distribution->parameters.count; i++) {
        const Variable *parameter = distribution->parameters.items[i];
        if (!type_equal(parameter->type, TYPE_REAL)) continue;
        for (int k = 0; k < COUNT_OF(names); k++)
            if (has_link || !strcmp(parameter->name, names[k])) return i;
    }
    return -1;
}

/* A distribution with no location, as gamma and beta are, has the usual link of its mean. */
static Expr *linear_predictor(const Deriver *d, const Item *item) {
    const Term *term = item->term;
    const Distribution *distribution = distribution_of(term);
    if (!distribution) return undefined(d, term);
    const int position = find_location(distribution);
    if (position >= 0) {
        Expr *location = item->args.items[position];
        if (is_inverse_link(location)) return location->args.items[0];
        return distribution->lower && has_exponential_factor(location) ? EXPR_AT(d, term, "log($1)", location)
                                                                       : location;
    }
    const bool is_modified = strchr(distribution->name, '(');
    if (!distribution->lower || is_modified) return undefined(d, term);
    return EXPR_AT(d, term, distribution->upper ? "logit(($1 - $2) / ($3 - $2))" : "log($1)",
                   call_or_nan(d, item, "_mean"), end_of_range(d, item, NULL, false),
                   end_of_range(d, item, NULL, true));
}

Expr *own_expectation(Deriver *d, const Item *item) {
    if (d->request.expectation == EXPECT_SURVIVAL) return survival(d, item);
    if (d->request.expectation == EXPECT_LINK) return linear_predictor(d, item);
    return has_categories(distribution_of(item->term)) ? category_probability(d, item)
                                                       : chance_of_success(d, item);
}

/* The copies of a column that reductions read stay as they were in fitting. */
static bool holds_column(const Deriver *d, const Variable *variable, const char *column) {
    const SchemaVariable *entry = schema_variable(d->model->schema, variable->name);
    const SchemaFrame *frame = schema_frame_of(d->model->schema, entry);
    return entry && bmod_same_word(entry->column, column) && !(frame && frame->reduces) &&
           entry->as != AS_GAP && entry->as != AS_USABLE;
}

static bool holds_imputed(const Deriver *d, const Variable *parameter, const char *column) {
    const Expr *size = parameter->sizes.count ? parameter->sizes.items[0] : NULL;
    const SchemaFrame *frame =
        size && size->kind == EXPR_NAME ? schema_frame(d->model->schema, size->text) : NULL;
    return frame && bmod_same_word(frame->lacks, column);
}

/* Transformed data are computed once, where no tangent follows. */
static bool feeds_transformed_data(const Deriver *d, const Variable *variable) {
    LIST_EACH (stmt, d->model->blocks[BLOCK_TRANSFORMED_DATA]) {
        const Expr name = {.kind = EXPR_NAME, .variable = (*stmt)->variable};
        if (name.variable && flow_reads(d->terms->flow, &name, variable, FOLLOW_VALUES)) return true;
    }
    return false;
}

static void note_slope_instead(void *context, Expr *expr) {
    const Deriver *d = context;
    if (expr->kind != EXPR_CALL || strcmp(expr->text, "note_rng")) return;
    Expr **value = &expr->args.items[2];
    *value = ast_library_call(d->arena, expr->span, "slope_if_defined", EXPRS(d->arena, *value));
}

void ask_for_slopes(Deriver *d, Stmt *answer) {
    const char *column = d->request.slope_along;
    bool is_known = !d->request.is_conditional;
    LIST_EACH (stmt, d->model->blocks[BLOCK_DATA]) {
        Variable *variable = (*stmt)->variable;
        if (!variable || !holds_column(d, variable, column)) continue;
        if (schema_variable(d->model->schema, variable->name)->lag.is_residual) continue;
        is_known &= variable->type.base != BASE_INT && !feeds_transformed_data(d, variable) &&
                    schema_variable(d->model->schema, variable->name)->as == AS_NUMBER;
        LIST_PUSH(d->arena, d->replaced, variable);
        LIST_PUSH(d->arena, d->varied, variable);
    }
    LIST_EACH (stmt, d->model->blocks[BLOCK_PARAMETERS]) {
        if (!(*stmt)->variable || !holds_imputed(d, (*stmt)->variable, column)) continue;
        LIST_PUSH(d->arena, d->replaced, (*stmt)->variable);
        LIST_PUSH(d->arena, d->varied, (*stmt)->variable);
    }
    if (!is_known || !d->varied.count)
        (void)REFUSE(d, answer->span, "the compiler cannot differentiate this along %s", column);
    visit_exprs(answer, note_slope_instead, d);
}
