#include "report/replicas.h"

#include "analysis/draws/derived.h"

#include <math.h>
#include <string.h>

enum { VALUES_WANTED = 2000000, LEAST_SETS = 40, MOST_SETS = 1000, MOST_MEANS = 100 };

typedef struct {
    int64_t size; /* of each */
    double *values;
} Answers;

static void keep_answer(void *context, AskedDraw draw) {
    const Answers *answers = context;
    memcpy(answers->values + draw.index * answers->size, draw.answers[0],
           (size_t)answers->size * sizeof(double));
}

/* One answer after another, or NULL. */
static double *ask_many(const Fit *fit, Arena *arena, const Question *question, int count, BmodError *error) {
    Answers answers = {question_size(question), bmod_array_in(arena, count * question_size(question))};
    const int64_t *chosen = spaced_draws(arena, fit->draws, count);
    return question_at_draws(question, chosen, count, keep_answer, &answers, error) ? answers.values : NULL;
}

static double *expected_values(const Fit *fit, Arena *arena, int64_t size, int n_sets) {
    BmodError unused;
    const Question *question = question_new(fit->study, ASK_MEANS, NULL, &unused);
    int count = n_sets < MOST_MEANS ? n_sets : MOST_MEANS;
    double *means =
        question && question_size(question) == size ? ask_many(fit, arena, question, count, &unused) : NULL;
    for (int64_t i = size; means && i < count * size; i += size)
        for (int64_t row = 0; row < size; row++) means[row] += means[i + row];
    for (int64_t row = 0; means && row < size; row++) means[row] /= count;
    return means;
}

static Replicas gather(const Study *study, Arena *arena, const Outcome *outcome, const double *answers,
                       int64_t size, int n_sets, const double *means) {
    int64_t *kept = ARENA_ARRAY(arena, int64_t, outcome->count), count = 0;
    for (int64_t i = 0; i < outcome->count; i++)
        if (!isnan(outcome->observed[i])) kept[count++] = i;
    bool is_observed = count;
    for (; !is_observed && count < outcome->count; count++) kept[count] = count;
    Replicas replicas = {outcome,
                         categories_of(study, outcome->name),
                         count,
                         n_sets,
                         bmod_array_in(arena, count),
                         bmod_array_in(arena, count),
                         bmod_array_in(arena, count),
                         bmod_array_in(arena, count * n_sets)};
    bool has_means = means;
    for (int64_t i = 0; i < count; i++) {
        replicas.rows[i] = (double)outcome->rows[kept[i]];
        replicas.observed[i] = outcome->observed[kept[i]];
        has_means = has_means && isfinite(replicas.expected[i] = means[outcome->offset + kept[i]]);
    }
    for (int set = 0; set < n_sets; set++)
        for (int64_t i = 0; i < count; i++)
            replicas.sets[set * count + i] = answers[set * size + outcome->offset + kept[i]];
    if (!is_observed) replicas.observed = NULL;
    if (!has_means) replicas.expected = NULL;
    return replicas;
}

Replicas *replicate(const Fit *fit, Arena *scratch, int most, int *count, BmodError *error) {
    const Question *question = question_new(fit->study, ASK_OUTCOMES, NULL, error);
    if (!question) return NULL;
    int64_t size = question_size(question);
    int n_sets = (int)fmax(LEAST_SETS, fmin(MOST_SETS, VALUES_WANTED / (double)size));
    const double *answers = ask_many(fit, scratch, question, n_sets, error);
    if (!answers) return NULL;
    const double *means = fit_is_prior(fit) ? NULL : expected_values(fit, scratch, size, n_sets);
    const Outcome *outcomes = question_outcomes(question, count);
    Replicas *replicas = ARENA_ARRAY(scratch, Replicas, most);
    for (int i = 0; i < *count && i < most; i++)
        replicas[i] = gather(fit->study, scratch, &outcomes[i], answers, size, n_sets, means);
    return replicas;
}

Spread spread_of(Arena *arena, const double *values, int64_t n_sets, int64_t count) {
    Spread spread = {bmod_array_in(arena, count), bmod_array_in(arena, count), bmod_array_in(arena, count)};
    for (int64_t i = 0; i < count; i++) {
        Arena *scratch = arena_new();
        double *series = bmod_array_in(scratch, n_sets);
        for (int64_t set = 0; set < n_sets; set++) series[set] = values[set * count + i];
        BmodSorted sorted = sorted_draws(scratch, series, n_sets);
        spread.low[i] = sorted.count ? bmod_quantile(sorted, 0.05) : NAN;
        spread.middle[i] = sorted.count ? bmod_quantile(sorted, 0.5) : NAN;
        spread.high[i] = sorted.count ? bmod_quantile(sorted, 0.95) : NAN;
        arena_free(scratch);
    }
    return spread;
}
