/* What follows an outcome and a '|', with the meanings that brms gives it. */
#include "formula/regression.h"
#include "runtime/data/cells.h"

typedef enum { CENSORED_LEFT = -1, NOT_CENSORED, CENSORED_RIGHT, CENSORED_INTERVAL } Censoring;

/* From CENSORED_LEFT on. */
static const char *const censoring_words[] = {"left", "none", "right", "interval"};

#define CENSORING_CODES "0 or \"none\", 1 or \"right\", -1 or \"left\", and 2 or \"interval\""

static bool refuse_family(const Regression *it, const FormulaCall *call) {
    return call_fail(call, "the family %s does not take this", it->response.family->name);
}

static bool has_tails(const Family *family) {
    return family->outcome != OUTCOME_NAME && family->outcome != OUTCOME_CATEGORY &&
           family->outcome != OUTCOME_BINARY && !family->choice;
}

static void add_clause(Regression *it, const char *name, const char *arguments) {
    it->clauses = arena_printf(it->draft->arena, "%s\n    %s(%s)", it->clauses, name, arguments);
}

static const Value *on_outcome_scale(const Regression *it, const Value *value) {
    return value && family_is_discrete(it->response.family) ? value_as_whole(&it->sample, value) : value;
}

static void add_condition(const Sample *sample, const Value **conditions, int code, const Value *condition) {
    const Value **known = &conditions[code - CENSORED_LEFT];
    *known = *known ? value_operation(sample, *known, "|", condition) : condition;
}

/* As in brms, the start of a word will do. */
static bool read_censoring_words(const Sample *sample, const Factor *factor, const Value **conditions) {
    for (int i = 0; i < factor->levels.count; i++) {
        const FactorLevel *level = &factor->levels.items[i];
        int k = 0;
        while (k < COUNT_OF(censoring_words) &&
               strncmp(censoring_words[k], level->label, strlen(level->label)))
            k++;
        if (k < COUNT_OF(censoring_words) && level->count)
            add_condition(sample, conditions, k + CENSORED_LEFT, factor_indicator(sample, factor, i));
        for (int64_t row = 0; k == COUNT_OF(censoring_words) && row < sample->rows.count; row++)
            if (factor->codes[row] == level->code)
                return sample_fail(sample, row, "the censoring code is %s. The codes are " CENSORING_CODES,
                                   text_shown(sample->arena, level->label));
    }
    return true;
}

/* Sets a condition for each code that occurs. */
static bool read_censoring_codes(const Sample *sample, const Node *node, const Value **conditions) {
    Factor *factor = NULL;
    const Value *codes = NULL;
    if (!variable_of(sample, node, &factor, &codes)) return false;
    if (factor && !factor->logical) return read_censoring_words(sample, factor, conditions);
    if (factor) {
        add_condition(sample, conditions, CENSORED_RIGHT, value_as_condition(sample, factor->logical));
        return true;
    }
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double code = codes->numbers[i];
        if (code < CENSORED_LEFT || code > CENSORED_INTERVAL || code != floor(code))
            return sample_fail(sample, i, "the censoring code %s is %.15g. The codes are " CENSORING_CODES,
                               text_shown(sample->arena, node->label), code);
        if (!conditions[(int)code - CENSORED_LEFT])
            add_condition(sample, conditions, (int)code,
                          value_operation(sample, codes, "==", value_constant(sample, code)));
    }
    return true;
}

static bool add_intervals(Regression *it, const FormulaCall *call, const Value *condition) {
    const Sample *sample = &it->sample;
    const Node *node = call_argument(call, "y2");
    const Value *upper = node ? on_outcome_scale(it, value_with_gaps(sample, node)) : NULL;
    if (node && !upper) return false;
    for (int64_t i = 0; i < sample->rows.count; i++) {
        if (condition->numbers[i] == 0) continue;
        if (!upper)
            return sample_fail(
                sample, i,
                "the code 2 means an interval, whose upper end goes in cens(code, upper). If 2 marks "
                "an event, say which rows are censored, as in cens(status == 1)");
        if (!(upper->numbers[i] > it->response.outcome->numbers[i]))
            return sample_fail(sample, i, "the interval's upper end %s must be above the outcome, %.15g",
                               text_shown(sample->arena, node->label), it->response.outcome->numbers[i]);
    }
    if (upper)
        add_clause(it, "interval_censored",
                   arena_printf(sample->arena, "%s, %s", condition->text, upper->text));
    return true;
}

static void note_censored(const Regression *it, const Value *const *conditions) {
    const Sample *sample = &it->sample;
    long long count = 0;
    for (int k = 0; k < COUNT_OF(censoring_words); k++)
        for (int64_t i = 0; conditions[k] && k + CENSORED_LEFT != NOT_CENSORED && i < sample->rows.count; i++)
            count += conditions[k]->numbers[i] != 0;
    LIST_PUSH(sample->arena, it->draft->notes,
              arena_printf(sample->arena, "%s is censored in %lld of %lld rows.%s",
                           text_shown(sample->arena, sample->equation->outcome->label), count,
                           (long long)sample->rows.count,
                           2 * count > sample->rows.count
                               ? " Mind that cens() marks the censored rows, and not the events."
                               : ""));
}

static bool read_cens(Regression *it, const FormulaCall *call) {
    const Value *conditions[COUNT_OF(censoring_words)] = {0}, **by_code = conditions - CENSORED_LEFT;
    if (!has_tails(it->response.family)) return refuse_family(it, call);
    if (!read_censoring_codes(&it->sample, call_argument(call, "x"), conditions)) return false;
    note_censored(it, conditions);
    if (by_code[CENSORED_LEFT]) add_clause(it, "left_censored", by_code[CENSORED_LEFT]->text);
    if (by_code[CENSORED_RIGHT]) add_clause(it, "right_censored", by_code[CENSORED_RIGHT]->text);
    return !by_code[CENSORED_INTERVAL] || add_intervals(it, call, by_code[CENSORED_INTERVAL]);
}

/* `side` is -1 for the lower bound, and 1 for the upper. */
static bool read_bound(const Regression *it, const Node *node, int side, const char **text) {
    const Sample *sample = &it->sample;
    *text = "";
    if (!node || !strcmp(node->label, side < 0 ? "-Inf" : "Inf")) return true;
    const Value *bound = on_outcome_scale(it, value_of(sample, node));
    for (int64_t i = 0; bound && i < sample->rows.count; i++) {
        const double outcome = it->response.outcome->numbers[i], limit = bound->numbers[i];
        if (family_is_discrete(it->response.family) && limit != floor(limit))
            return sample_fail(sample, i, "trunc() needs whole numbers for a count, and not %.15g", limit);
        if (side * (outcome - limit) > 0)
            return sample_fail(sample, i, "the outcome is %.15g, but trunc() rules out all %s %.15g", outcome,
                               side < 0 ? "below" : "above", limit);
    }
    if (bound) *text = bound->text;
    return bound;
}

static bool read_trunc(Regression *it, const FormulaCall *call) {
    const char *lower = NULL, *upper = NULL;
    if (!has_tails(it->response.family)) return refuse_family(it, call);
    if (!read_bound(it, call_argument(call, "lb"), -1, &lower) ||
        !read_bound(it, call_argument(call, "ub"), 1, &upper))
        return false;
    it->truncation = arena_printf(call->arena, " T[%s, %s]", lower, upper);
    return *lower || *upper || call_fail(call, "give lb, ub or both");
}

/* A mean weight above this, or below its inverse, changes intervals by a fifth or more. */
static const double notable_mean_weight = 1.5;

static bool read_weights(Regression *it, const FormulaCall *call) {
    const Sample *sample = &it->sample;
    bool is_scaled = false;
    const Value *weights = value_not_below_zero(sample, call_argument(call, "x"));
    if (!weights || !call_flag(call, "scale", &is_scaled)) return false;
    const Value *mean = value_call(sample, "mean", weights);
    if (mean->numbers[0] == 0) return call_fail(call, "every weight is 0");
    if (!is_scaled && fmax(mean->numbers[0], 1 / mean->numbers[0]) > notable_mean_weight)
        LIST_PUSH(sample->arena, it->draft->notes,
                  arena_printf(sample->arena,
                               "The weights add up to %.10g, so the %lld rows count as that many "
                               "observations. If they are only relative, give weights() scale = TRUE.",
                               mean->numbers[0] * (double)sample->rows.count, (long long)sample->rows.count));
    add_clause(it, "weighted", (is_scaled ? value_operation(sample, weights, "/", mean) : weights)->text);
    return true;
}

static bool read_se(Regression *it, const FormulaCall *call) {
    const Family *family = it->response.family;
    if (family->outcome != OUTCOME_REAL || family_parameter(family, "beta")) return refuse_family(it, call);
    it->has_sigma = false;
    if (!call_flag(call, "sigma", &it->has_sigma)) return false;
    const Value *sd =
        (it->has_sigma ? value_not_below_zero : value_above_zero)(&it->sample, call_argument(call, "x"));
    if (sd) it->known_sd = value_text(call->arena, sd, BINDS_ATOM);
    return sd;
}

/* With no sd, the short form needs no more than the `data` that any outcome which predicts another has. */
static bool read_mi(Regression *it, const FormulaCall *call) {
    const Node *outcome = it->sample.equation->outcome, *sd = call_argument(call, "sdy");
    if (family_is_discrete(it->response.family) || it->response.family->has_zeros)
        return refuse_family(it, call);
    if (!sd) return true;
    if (*it->clauses || *it->truncation)
        return call_fail(call, "an outcome with an error cannot also have cens(), trunc() or weights()");
    it->variate = draft_true_value(it->draft, regression_stem(it, "Yl"), outcome, it->response.outcome, sd);
    return it->variate;
}

/* It is 1 or "upper" for the upper barrier, and 0 or "lower" for the other. */
static bool read_dec(Regression *it, const FormulaCall *call) {
    const Sample *sample = &it->sample;
    const Node *column = NULL;
    if (!it->response.family->choice) return refuse_family(it, call);
    if (!call_name(call, "x", &column)) return false;
    const char *name = written_name(call->arena, column->text);
    const bool is_text = column_is_labels(sample_column(sample, column->text));
    const Value *is_upper = is_text ? column_has_level(sample, column, "upper") : value_of(sample, column);
    const Value *is_lower = is_text && is_upper ? column_has_level(sample, column, "lower") : is_upper;
    if (!is_upper || !is_lower) return false;
    for (int64_t i = 0; i < sample->rows.count; i++)
        if (is_upper->numbers[i] != 1 && is_lower->numbers[i] != is_text)
            return sample_fail(sample, i, "the decision %s must be 0 or 1, or else \"lower\" or \"upper\"",
                               text_shown(call->arena, column->label));
    draft_line(it->draft, PART_LIKELIHOOD, "data %s;", name);
    regression_fill_in(it, "dec", value_text(call->arena, is_upper, BINDS_ATOM));
    return true;
}

/* baseline.c reads its argument. */
static bool read_bhaz(Regression *it, const FormulaCall *call) {
    return it->response.family->has_baseline || refuse_family(it, call);
}

bool regression_read_additions(Regression *it) {
    /* response.c reads the trials. */
    static const struct {
        const char *signature;
        bool (*read)(Regression *it, const FormulaCall *call);
    } readers[ADDITION_COUNT] = {[ADDITION_CENS] = {"x, y2?", read_cens},
                                 [ADDITION_TRUNC] = {"lb?, ub?", read_trunc},
                                 [ADDITION_WEIGHTS] = {"x, scale?", read_weights},
                                 [ADDITION_SE] = {"x, sigma?", read_se},
                                 [ADDITION_MI] = {"sdy?", read_mi},
                                 [ADDITION_DEC] = {"x", read_dec},
                                 [ADDITION_BHAZ] = {"df?", read_bhaz}};
    const Sample *sample = &it->sample;
    it->variate = value_text(sample->arena, it->response.outcome, BINDS_ATOM);
    it->truncation = it->clauses = "";
    it->has_sigma = true;
    for (int kind = 0; kind < ADDITION_COUNT; kind++) {
        const Node *node = sample->equation->additions[kind];
        FormulaCall call;
        if (node && readers[kind].read &&
            !(call_match(sample->arena, sample->error, node, readers[kind].signature, &call) &&
              readers[kind].read(it, &call)))
            return false;
    }
    return !it->response.family->choice || sample->equation->additions[ADDITION_DEC] ||
           bmod_fail(sample->error, "the family %s needs the decisions, as in rt | dec(response) ~ x",
                     it->response.family->name);
}
