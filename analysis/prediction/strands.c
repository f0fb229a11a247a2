#include "analysis/prediction/strands.h"

#include "analysis/prediction/predictions.h"
#include "analysis/study/cache.h"
#include "runtime/data/loader.h"

enum {
    FURTHEST_FIRST_CATEGORY = 100, /* from 1, where the model shifts the data's numbers */
    MOST_TIME_STEPS = 25,          /* enough for a smooth curve, and few enough to read */
};

Expectation requested_expectation(const PredictRequest *request) {
    if (request->survival || request->n_times) return EXPECT_SURVIVAL;
    if (request->probabilities) return EXPECT_CHANCE;
    return request->link ? EXPECT_LINK : request->mean ? EXPECT_MEAN : EXPECT_CATEGORY;
}

/* The answer in the first draw shows what an outcome has, since all else is NaN. */
typedef struct {
    Question *question; /* a copy, whose asked value changes */
    Asker *asker;
    double *parameters;
    BmodError *error;
    bool has_failed;
} Probe;

static bool is_defined_at(Probe *probe, const Outcome *outcome, double asked) {
    probe->question->asked = asked;
    const double *answer = probe->has_failed ? NULL : ask(probe->asker, probe->parameters, 0, probe->error);
    probe->has_failed = !answer;
    for (int64_t i = 0; answer && i < outcome->count; i++)
        if (!isnan(answer[outcome->offset + i])) return true;
    return false;
}

static void add_categories(Probe *probe, const Outcome *outcome, Strand strand, Strands *strands) {
    int category = 1;
    for (int step = 1; !is_defined_at(probe, outcome, category); step++) {
        if (step > 2 * FURTHEST_FIRST_CATEGORY) return;
        category += step % 2 ? -step : step;
    }
    while (is_defined_at(probe, outcome, category - 1)) category--;
    do {
        strand.place = (Place){category_label(strand.categories, category), category};
        LIST_PUSH(probe->question->study->arena, *strands, strand);
    } while (is_defined_at(probe, outcome, ++category));
}

/* The least of 1, 2 or 5 times a power of ten that is no less. */
static double round_step(double least) {
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Round ones, over the fitted values and from 0 if those are positive. */
static bool add_usual_times(const Study *study, const Outcome *outcome, Strand strand, Strands *strands,
                            BmodError *error) {
    const Want *want = want_named(study->data, outcome->name);
    const Column *column = want && want->found.count ? want->found.items[0] : NULL;
    const ColumnSpread spread = column && column->table ? column_spread(column, 0) : (ColumnSpread){0};
    const double first = fmin(spread.least, 0), range = spread.greatest - first;
    if (!(range > 0 && isfinite(range)))
        return bmod_fail(error, "the data suggest no times for the survival of %s. Give some with --times",
                         outcome->name);
    const double step = fmax(round_step(range / MOST_TIME_STEPS), outcome->is_int),
                 per_unit = round(1 / step);
    for (int64_t i = (int64_t)ceil(first / step); (double)i * step <= spread.greatest; i++) {
        strand.place.number = step < 1 ? (double)i / per_unit : (double)i * step;
        LIST_PUSH(study->arena, *strands, strand);
    }
    return true;
}

/* What the question gives of an outcome with that distribution. */
static Expectation expectation_of(const Question *question, const Distribution *distribution) {
    if (!expects_categories(question->expectation)) return question->expectation;
    if (has_categories(distribution)) return EXPECT_CATEGORY;
    return question->expectation == EXPECT_CHANCE && distribution && distribution->is[TRAIT_SUCCESSES]
               ? EXPECT_CHANCE
               : EXPECT_MEAN;
}

static bool has_domain(const Distribution *distribution, const char *domain) {
    return distribution && bmod_same_word(distribution->variate->domain, domain);
}

static void add_strands(const Prediction *prediction, Probe *probe, int number, Strands *strands) {
    Arena *arena = prediction->study->arena;
    const Question *question = probe->question;
    const Outcome *outcome = &question->outcomes.items[number];
    const Categories categories = categories_of(prediction->study, outcome->name);
    Strand strand = {number, arena_copy(arena, &categories, 1, sizeof categories),
                     expectation_of(question, outcome->distribution), .place.number = NAN};
    strand.is_binary = has_domain(outcome->distribution, "binary");
    strand.is_probability = strand.expectation == EXPECT_MEAN
                                ? strand.is_binary || has_domain(outcome->distribution, "probability")
                                : strand.expectation != EXPECT_LINK;
    const bool is_sure = strand.expectation == EXPECT_MEAN && !question->slope_along;
    if (strand.expectation == EXPECT_CATEGORY) {
        add_categories(probe, outcome, strand, strands);
    } else if (!is_sure && !is_defined_at(probe, outcome,
                                          prediction->request.n_times ? prediction->request.times[0] : 1)) {
        return;
    } else if (strand.expectation != EXPECT_SURVIVAL) {
        LIST_PUSH(arena, *strands, strand);
    } else if (!prediction->request.n_times) {
        probe->has_failed = !add_usual_times(prediction->study, outcome, strand, strands, probe->error);
    } else {
        for (int t = 0; t < prediction->request.n_times; t++) {
            strand.place.number = prediction->request.times[t];
            LIST_PUSH(arena, *strands, strand);
        }
    }
}

static bool has_identified_row(const Outcome *outcome) {
    for (int64_t i = 0; outcome->broken && i < outcome->count; i++)
        if (!outcome->broken[i]) return true;
    return !outcome->broken;
}

bool strands_of(const Prediction *prediction, const Question *question, Strands *strands, BmodError *error) {
    Study *study = prediction->study;
    study_equalise(study, EQUALISED_DRAWS);
    Question copy = *question;
    Probe probe = {&copy, asker_new(&copy), bmod_array_in(study->arena, study->cache->n_parameters),
                   .error = error};
    study_parameters(study, 0, probe.parameters);
    for (int o = 0; o < question->outcomes.count && !probe.has_failed; o++)
        add_strands(prediction, &probe, o, strands);
    asker_free(probe.asker);
    for (int s = 1; s < strands->count; s++)
        if (strands->items[s].outcome == strands->items[s - 1].outcome)
            strands->items[s].position = strands->items[s - 1].position + 1;
    if (probe.has_failed || strands->count) return !probe.has_failed;
    if (!has_identified_row(question->outcomes.items))
        return bmod_fail(error, "the data identify a prediction for none of these rows (see %s in the model)",
                         question->outcomes.items->broken[0]);
    const Distribution *distribution = question->outcomes.items->distribution;
    if (question->expectation == EXPECT_LINK && distribution && distribution->is[TRAIT_NOMINAL])
        return bmod_fail(
            error,
            "%s has categories with no order, and so no single linear predictor. Leave out --link to "
            "get each category's probability; effects compares those with --ratio or --odds-ratio",
            question->outcomes.items->name);
    return bmod_fail(error, "no outcome has a distribution whose %s bmod knows",
                     question->expectation == EXPECT_SURVIVAL ? "survival function"
                     : question->expectation == EXPECT_LINK   ? "linear predictor"
                                                              : "categories");
}

void strands_introduce(Prediction *prediction, Strands strands) {
    Arena *arena = prediction->study->arena;
    RowKey key = {0};
    LIST_EACH (strand, strands) {
        if (strand->expectation == EXPECT_CATEGORY) key = (RowKey){"category", .kind = KEY_CATEGORY};
        if (strand->expectation == EXPECT_SURVIVAL) key = (RowKey){"beyond", .kind = KEY_TIME};
        if (strand->expectation == EXPECT_MEAN && strand->categories->labels.count)
            prediction_note(prediction, &prediction->notes, "in %s, %s", strand->categories->name,
                            categories_key(arena, strand->categories));
    }
    if (key.name) LIST_PUSH(arena, prediction->keys, key);
}
