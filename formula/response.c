/* The left side of a formula as the numbers that its family takes. */
#include "formula/family.h"
#include "runtime/data/cells.h"

enum { MOST_CATEGORIES = 100 };

static const char *outcome_shown(const Sample *sample) {
    return text_shown(sample->arena, sample->formula->outcome->label);
}

static bool is_count(double number) { return number >= 0 && number <= INT32_MAX && number == floor(number); }

/* Arithmetic gives reals, and a share times its total may miss the count by a rounding error. */
static const Value *as_count(const Sample *sample, const Value *value) {
    if (value->is_column || value->is_logical || strspn(value->text, "0123456789") == strlen(value->text))
        return value;
    const char *text = arena_printf(sample->arena, "to_int(round(%s))", value->text);
    double *numbers = NULL;
    const Value *count =
        value_new(sample, (Value){text, BINDS_ATOM, .uses_outcome = value->uses_outcome}, &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double number = value->numbers[i];
        numbers[i] = fabs(number - round(number)) < 1e-6 ? round(number) : number;
    }
    return count;
}

/* What the number should have been, or NULL. */
static const char *unmet_need(OutcomeKind kind, double number) {
    switch (kind) {
    case OUTCOME_POSITIVE: return number > 0 ? NULL : "numbers above 0";
    case OUTCOME_FRACTION: return number > 0 && number < 1 ? NULL : "numbers strictly between 0 and 1";
    case OUTCOME_BINARY:
        return number == 0 || number == 1
                   ? NULL
                   : "0 or 1. Say what counts as 1, as in (y == 2) ~ x, or for counts write "
                     "y | trials(n) ~ x with --family binomial";
    case OUTCOME_SUCCESSES:
    case OUTCOME_COUNT: return is_count(number) ? NULL : "whole numbers from 0 to 2147483647";
    default: return NULL;
    }
}

bool family_is_discrete(const Family *family) {
    const OutcomeKind kind = family->outcome;
    return kind == OUTCOME_BINARY || kind == OUTCOME_SUCCESSES || kind == OUTCOME_COUNT ||
           kind == OUTCOME_CATEGORY;
}

static bool check_numbers(const Sample *sample, const Response *response) {
    const Family *family = response->family;
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double number = response->outcome->numbers[i];
        const char *need = unmet_need(family->outcome, number);
        if (need)
            return sample_fail(sample, i, "the outcome %s is %.15g, but the family %s needs %s",
                               outcome_shown(sample), number, family->name, need);
        const double trials = response->trials ? response->trials->numbers[i] : 0;
        if (response->trials && (!is_count(trials) || trials < number))
            return sample_fail(sample, i, "there cannot be %.15g successes in %.15g trials", number, trials);
    }
    return family_is_discrete(family) || !value_is_constant(sample, response->outcome) ||
           bmod_fail(sample->error, "the outcome %s is the same in every row, so it has no spread to model",
                     outcome_shown(sample));
}

static bool read_trials(const Sample *sample, Response *response) {
    const Formula *formula = sample->formula;
    response->trials = value_of(sample, formula->trials ? formula->trials : formula->failures);
    if (!response->trials) return false;
    response->trials = as_count(sample, response->trials);
    if (formula->failures)
        response->trials = value_operation(sample, response->outcome, "+", response->trials);
    if (!response->trials->uses_outcome) return true;
    response->outcome = value_operation(sample, response->outcome, "+", value_constant(sample, 0));
    response->coding = "The trials are counted from the outcome; `+ 0` keeps it data, not a parameter.";
    return true;
}

/* A column of yes and no would do as it is, but a fit keeps its words only if the model names one. That takes
 * one spelling of each. */
static bool is_spelled_once(const Sample *sample, const Factor *factor) {
    return factor->logical && node_is_column(factor->source) && factor->levels.items[0].count &&
           factor->levels.items[1].count &&
           sample_column(sample, factor->source->text)->texts.list.count == 2;
}

/* As in R, the second level is the event. */
static bool code_binary(const Sample *sample, const Factor *factor, Response *response) {
    if (factor->levels.count != 2 || factor->levels.items[1].code < 0)
        return bmod_fail(
            sample->error,
            "the family bernoulli needs two levels, but the outcome %s has %s. Say what counts as 1, "
            "as in (y == \"level\") ~ x",
            outcome_shown(sample), factor_levels_shown(sample->arena, factor));
    if (!factor->logical)
        response->coding = arena_printf(
            sample->arena, "The model is for the probability of %s, the second level, and not of %s.",
            text_shown(sample->arena, factor->levels.items[1].label),
            text_shown(sample->arena, factor->levels.items[0].label));
    response->outcome = is_spelled_once(sample, factor)
                            ? column_has_level(sample, factor->source, factor->levels.items[1].label)
                            : factor_indicator(sample, factor, 1);
    return response->outcome;
}

static bool has_numeric_levels(const Factor *factor) {
    double number = 0;
    for (int i = 0; i < factor->levels.count; i++)
        if (!text_number(factor->levels.items[i].label, &number)) return false;
    return true;
}

/* Whether the levels are first, first + 1, and so on. */
static bool counts_from(const Factor *factor, double *first) {
    double number = 0;
    if (!text_number(factor->levels.items[0].label, first) || *first != floor(*first)) return false;
    for (int i = 1; i < factor->levels.count; i++)
        if (!text_number(factor->levels.items[i].label, &number) || number != *first + i) return false;
    return true;
}

/* 1 * (y == "low") + 2 * (y == "high") */
static void number_categories(const Sample *sample, const Factor *factor, Response *response) {
    Arena *arena = sample->arena;
    response->outcome = NULL;
    for (int i = 0; i < factor->levels.count; i++) {
        if (!factor->levels.items[i].count) continue;
        const Value *part =
            value_operation(sample, value_constant(sample, i + 1), "*", factor_indicator(sample, factor, i));
        response->outcome = response->outcome ? value_operation(sample, response->outcome, "+", part) : part;
    }
    response->coding =
        arena_printf(arena, "The categories are numbered from 1: %s.", factor_levels_shown(arena, factor));
}

static bool code_categories(const Sample *sample, const Factor *factor, Response *response) {
    const Node *outcome = sample->formula->outcome;
    if (!factor && !node_is_column(outcome))
        return bmod_fail(sample->error, "an ordinal outcome is a column, perhaps in ordered(), and not %s",
                         outcome_shown(sample));
    if (!factor) factor = factor_of_column(sample, outcome);
    if (!factor) return false;
    response->n_categories = factor->levels.count;
    if (factor->levels.count < 2 || factor->levels.count > MOST_CATEGORIES)
        return bmod_fail(sample->error, "an ordinal outcome has from 2 to %d categories, but %s has %d",
                         MOST_CATEGORIES, outcome_shown(sample), factor->levels.count);
    if (!factor->has_stated_order && !factor->logical && !has_numeric_levels(factor))
        return bmod_fail(sample->error,
                         "nothing tells the order of %s. List them from lowest to highest, as in "
                         "ordered(%s, levels = c(\"low\", \"high\")) ~ x",
                         factor_levels_shown(sample->arena, factor), factor->source->label);
    double first = 0;
    if (!counts_from(factor, &first)) {
        number_categories(sample, factor, response);
        return true;
    }
    response->outcome = value_of(sample, factor->source);
    if (!response->outcome || first == 1) return response->outcome;
    response->outcome = value_operation(sample, response->outcome, first < 1 ? "+" : "-",
                                        value_constant(sample, fabs(first - 1)));
    response->coding = "The categories are numbered from 1.";
    return true;
}

static bool fail_levels(const Sample *sample, const Family *family, const Factor *factor) {
    return bmod_fail(sample->error, "the outcome %s has the levels %s, but the family %s needs numbers. %s",
                     outcome_shown(sample), factor_levels_shown(sample->arena, factor), family->name,
                     factor->levels.count == 2 ? "Use --family bernoulli"
                                               : "If they have an order, use --family ordinal");
}

bool response_of(const Sample *sample, const Family *family, const Link *link, Response *response) {
    const Formula *formula = sample->formula;
    const bool has_trials = formula->trials || formula->failures;
    if (!family) family = family_named(has_trials ? "binomial" : "gaussian");
    if (has_trials && family->outcome != OUTCOME_SUCCESSES)
        return bmod_fail(sample->error, "only --family binomial has trials");
    if (!has_trials && family->without_trials) family = family_named(family->without_trials);
    *response =
        (Response){.family = family, .likelihood = likelihood_of(sample->arena, family, link, sample->error)};
    Factor *factor = NULL;
    if (!response->likelihood || !variable_of(sample, formula->outcome, &factor, &response->outcome))
        return false;
    if (family->outcome == OUTCOME_CATEGORY) return code_categories(sample, factor, response);
    if (factor)
        return family->outcome == OUTCOME_BINARY ? code_binary(sample, factor, response)
                                                 : fail_levels(sample, family, factor);
    if (family_is_discrete(family)) response->outcome = as_count(sample, response->outcome);
    return (!has_trials || read_trials(sample, response)) && check_numbers(sample, response);
}
