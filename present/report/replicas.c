#include "present/report/replicas.h"

#include "analysis/draws/derived.h"

#include <math.h>
#include <string.h>

enum { VALUES_WANTED = 2000000, LEAST_SETS = 40, MOST_SETS = 1000 };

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
static double *ask_many(const Reported *fit, Arena *arena, const Question *question, int count,
                        BmodError *error) {
    Answers answers = {question_size(question), bmod_array_in(arena, count * question_size(question))};
    const int64_t *chosen = spaced_draws(arena, fit->draws, count);
    return question_at_draws(question, chosen, count, keep_answer, &answers, error) ? answers.values : NULL;
}

/* NULL if some outcome has no such moment. */
static const double *ask_moments(const Reported *fit, Arena *arena, QuestionKind kind, int64_t size,
                                 int n_sets) {
    BmodError unused;
    const Question *question = question_new(fit->study, kind, NULL, &unused);
    return question && question_size(question) == size ? ask_many(fit, arena, question, n_sets, &unused)
                                                       : NULL;
}

/* NULL unless all are finite. */
static double *average_means(Arena *arena, const Replicas *replicas) {
    double *expected = bmod_array_in(arena, replicas->n_rows);
    for (int set = 0; set < replicas->n_sets; set++)
        for (int64_t i = 0; i < replicas->n_rows; i++)
            expected[i] += expected_in(replicas, set, i) / replicas->n_sets;
    for (int64_t i = 0; i < replicas->n_rows; i++)
        if (!isfinite(expected[i])) return NULL;
    return expected;
}

static Replicas gather(Reported *fit, Arena *arena, const Outcome *outcome, const double *answers,
                       int64_t size, int n_sets, const double *means) {
    int64_t *kept = ARENA_ARRAY(arena, int64_t, outcome->count), count = 0;
    for (int64_t i = 0; i < outcome->count; i++)
        if (!isnan(outcome->observed[i])) kept[count++] = i;
    bool is_observed = count;
    for (; !is_observed && count < outcome->count; count++) kept[count] = count;
    int64_t *slots = ARENA_ARRAY(arena, int64_t, count);
    Replicas replicas = {.fit = fit,
                         .outcome = outcome,
                         .categories = categories_of(fit->study, outcome->name),
                         .n_rows = count,
                         .n_sets = n_sets,
                         .rows = bmod_array_in(arena, count),
                         .observed = is_observed ? bmod_array_in(arena, count) : NULL,
                         .sets = bmod_array_in(arena, count * n_sets),
                         .means = means,
                         .answer_size = size,
                         .slots = slots};
    for (int64_t i = 0; i < count; i++) {
        slots[i] = outcome->offset + kept[i];
        replicas.rows[i] = (double)outcome->rows[kept[i]];
        if (is_observed) replicas.observed[i] = outcome->observed[kept[i]];
    }
    for (int set = 0; set < n_sets; set++)
        for (int64_t i = 0; i < count; i++) replicas.sets[set * count + i] = answers[set * size + slots[i]];
    if (means) replicas.expected = average_means(arena, &replicas);
    return replicas;
}

Replicas *replicate(Reported *fit, Arena *scratch, int most, int *count, BmodError *error) {
    const Question *question =
        question_new(fit->study, fit_is_prior(fit) ? ASK_OUTCOMES : ASK_REPLICAS, NULL, error);
    if (!question) return NULL;
    int64_t size = question_size(question);
    int n_sets = (int)fmax(LEAST_SETS, fmin(MOST_SETS, VALUES_WANTED / (double)size));
    const double *answers = ask_many(fit, scratch, question, n_sets, error);
    if (!answers) return NULL;
    const double *means = fit_is_prior(fit) ? NULL : ask_moments(fit, scratch, ASK_MEANS, size, n_sets);
    const Outcome *outcomes = question_outcomes(question, count);
    Replicas *replicas = ARENA_ARRAY(scratch, Replicas, most);
    for (int i = 0; i < *count && i < most; i++)
        replicas[i] = gather(fit, scratch, &outcomes[i], answers, size, n_sets, means);
    return replicas;
}

/* With mean m = n p and variance v = n p (1 - p), n = m^2 / (m - v). NULL on failure. */
static double *find_trials(Arena *arena, const Replicas *counts) {
    const int64_t size = counts->answer_size;
    const double *means = ask_moments(counts->fit, arena, ASK_MEANS, size, 1);
    const double *variances = ask_moments(counts->fit, arena, ASK_VARIANCES, size, 1);
    if (!means || !variances) return NULL;
    double *trials = bmod_array_in(arena, counts->n_rows);
    for (int64_t i = 0; i < counts->n_rows; i++) {
        const double mean = means[counts->slots[i]], variance = variances[counts->slots[i]];
        /* Where there are none or p is all but 0, so is the share, whatever it is divided by. */
        trials[i] = mean > variance ? fmax(1, round(mean * mean / (mean - variance))) : 1;
    }
    return trials;
}

static double *divided(Arena *arena, const double *values, int n_sets, const Replicas *shares) {
    double *quotients = bmod_array_in(arena, n_sets * shares->n_rows);
    for (int64_t i = 0; i < n_sets * shares->n_rows; i++)
        quotients[i] = values[i] / shares->trials[i % shares->n_rows];
    return quotients;
}

Replicas as_shares(Arena *arena, const Replicas *counts) {
    Replicas shares = *counts;
    shares.trials = counts->expected && counts->observed ? find_trials(arena, counts) : NULL;
    shares.expected = shares.trials ? average_means(arena, &shares) : NULL;
    if (!shares.expected) return shares;
    shares.observed = divided(arena, counts->observed, 1, &shares);
    shares.sets = divided(arena, counts->sets, counts->n_sets, &shares);
    return shares;
}

/* A stride of the golden ratio, which also scatters neighbours. */
int64_t scattered_index(int64_t i, int64_t count, int64_t total) {
    return count < total ? (int64_t)(fmod((double)i * 0.6180339887498949, 1) * (double)total) : i;
}

/* Labels that start from 0 are those of a comparison, whose name says what 1 means. */
static bool is_numbered(const Replicas *replicas) {
    return replicas->categories.labels.count && replicas->categories.first;
}

const char *scale_name(const Replicas *replicas) {
    const char *name = replicas->categories.name;
    return is_numbered(replicas) ? arena_printf(replicas->fit->arena, "the category number of %s", name)
                                 : name;
}

const char *scale_key(const Replicas *replicas) {
    return is_numbered(replicas) ? categories_key(replicas->fit->arena, &replicas->categories) : NULL;
}

Figure *outcome_figure(Section *section, const Replicas *replicas, const char *kind, const char *what) {
    const char *name = replicas->categories.name;
    return section_figure(section, kind, name, arena_printf(section->page->arena, "%s: %s", name, what));
}

void name_misfit(const Replicas *replicas, Figure *figure, const char *format, ...) {
    Reported *fit = replicas->fit;
    va_list args;
    va_start(args, format);
    LIST_PUSH(fit->arena, fit->misfits, arena_vprintf(fit->arena, format, args));
    va_end(args);
    if (strncmp(figure->title, CELL_FLAG, strlen(CELL_FLAG)))
        figure->title = arena_printf(fit->arena, CELL_FLAG "%s", figure->title);
}

int count_outside(Spread spread, const double *values, int count) {
    int n_outside = 0;
    for (int i = 0; i < count; i++) n_outside += values[i] < spread.low[i] || values[i] > spread.high[i];
    return n_outside;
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
