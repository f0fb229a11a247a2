/* The left side of a formula as the numbers that its family takes. */
#include "formula/family.h"
#include "runtime/data/cells.h"

enum { MOST_CATEGORIES = 100 };

static const char *outcome_shown(const Sample *sample) {
    return text_shown(sample->arena, sample->equation->outcome->label);
}

static bool is_count(double number) { return number >= 0 && number <= INT32_MAX && number == floor(number); }

/* What the number should have been, or NULL. */
static const char *unmet_need(const Family *family, double number) {
    if ((number == 0 && family->has_zeros) || (number == 1 && family->has_ones)) return NULL;
    switch (family->outcome) {
    case OUTCOME_POSITIVE:
        return number > 0 ? NULL : family->has_zeros ? "numbers from 0 up" : "numbers above 0";
    case OUTCOME_FRACTION:
        if (number > 0 && number < 1) return NULL;
        return family->has_ones    ? "numbers from 0 to 1"
               : family->has_zeros ? "numbers from 0 to below 1"
                                   : "numbers strictly between 0 and 1";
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
           kind == OUTCOME_CATEGORY || kind == OUTCOME_NAME;
}

static bool check_numbers(const Sample *sample, const Response *response) {
    const Family *family = response->family;
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double number = response->outcome->numbers[i];
        const char *need = unmet_need(family, number);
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
    const Equation *equation = sample->equation;
    response->trials = value_of(sample, equation->trials ? equation->trials : equation->failures);
    if (!response->trials) return false;
    response->trials = value_as_whole(sample, response->trials);
    if (equation->failures)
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

/* Whether the levels are first, first + 1, and so on. */
static bool counts_from(const Factor *factor, double *first) {
    double number = 0;
    if (!text_number(factor->levels.items[0].label, first) || *first != floor(*first)) return false;
    for (int i = 1; i < factor->levels.count; i++)
        if (!text_number(factor->levels.items[i].label, &number) || number != *first + i) return false;
    return true;
}

/* The outcome stays the column. Its numbers are the positions of its levels. */
static bool list_categories(const Sample *sample, Response *response) {
    Value *column =
        arena_copy(sample->arena, factor_positions(sample, response->categories), 1, sizeof *column);
    column->text = written_name(sample->arena, response->categories->source->text);
    column->binds = BINDS_ATOM;
    response->outcome = column;
    response->lists_categories = true;
    return true;
}

static bool code_categories(const Sample *sample, Factor *factor, References references, Response *response) {
    const Node *source = factor ? factor->source : sample->equation->outcome;
    const bool is_ordered = response->family->outcome == OUTCOME_CATEGORY;
    if (!node_is_column(source) && !(factor && is_ordered))
        return bmod_fail(sample->error, "an outcome with categories is a column, perhaps in %s, and not %s",
                         is_ordered ? "ordered()" : "factor()", outcome_shown(sample));
    if (!factor || (factor->logical && !is_ordered)) factor = factor_of_column(sample, source);
    if (!factor) return false;
    response->categories = factor;
    if (factor->levels.count < 2 || factor->levels.count > MOST_CATEGORIES)
        return bmod_fail(sample->error, "an outcome may have from 2 to %d categories, but %s has %d",
                         MOST_CATEGORIES, outcome_shown(sample), factor->levels.count);
    if (!is_ordered) return references_apply(sample, references, factor) && list_categories(sample, response);
    if (!factor->has_stated_order && !factor->logical && !factor_has_numeric_levels(factor))
        return bmod_fail(sample->error,
                         "nothing tells the order of %s. List them from lowest to highest, as in "
                         "ordered(%s, levels = c(\"low\", \"high\")) ~ x",
                         factor_levels_shown(sample->arena, factor), factor->source->label);
    double first = 0;
    if (!counts_from(factor, &first)) {
        if (!factor->logical) return list_categories(sample, response);
        response->outcome = factor_positions(sample, factor);
        response->coding = arena_printf(sample->arena, "The categories are numbered from 1: %s.",
                                        factor_levels_shown(sample->arena, factor));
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
                     factor->levels.count == 2
                         ? "Use --family bernoulli"
                         : "Use --family categorical or, if they have an order, --family ordinal");
}

bool response_of(const Sample *sample, const Family *family, const Link *link, References references,
                 Response *response) {
    const Equation *equation = sample->equation;
    const bool has_trials = equation->trials || equation->failures;
    if (!family) family = family_named(has_trials ? "binomial" : "gaussian");
    if (has_trials && family->outcome != OUTCOME_SUCCESSES)
        return bmod_fail(sample->error, "only --family binomial and its relatives have trials, and not %s",
                         family->name);
    if (!has_trials && family->without_trials) family = family_named(family->without_trials);
    if (!has_trials && family->outcome == OUTCOME_SUCCESSES)
        return bmod_fail(sample->error, "the family %s needs the trials, as in y | trials(n) ~ x",
                         family->name);
    *response =
        (Response){.family = family, .likelihood = likelihood_of(sample->arena, family, link, sample->error)};
    Factor *factor = NULL;
    if (!response->likelihood || !variable_of(sample, equation->outcome, &factor, &response->outcome))
        return false;
    if (family->outcome == OUTCOME_CATEGORY || family->outcome == OUTCOME_NAME)
        return code_categories(sample, factor, references, response);
    if (factor)
        return family->outcome == OUTCOME_BINARY ? code_binary(sample, factor, response)
                                                 : fail_levels(sample, family, factor);
    if (family_is_discrete(family)) response->outcome = value_as_whole(sample, response->outcome);
    return (!has_trials || read_trials(sample, response)) && check_numbers(sample, response);
}
