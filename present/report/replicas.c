#include "present/report/replicas.h"

#include "analysis/draws/derived.h"
#include "present/report/copies.h"

#include <math.h>
#include <string.h>

enum { VALUES_WANTED = 2000000, LEAST_SETS = 40, MOST_SETS = 1000, MOST_SIMULATED = 40000000 };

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

static bool has_censored(const Outcome *outcome) {
    for (int64_t i = 0; i < outcome->count; i++)
        if (outcome_censoring(outcome, i)) return true;
    return false;
}

/* With room for its sets. A prior is too wide to complete censored values from, so it is held against none.
 */
static Replicas replicas_new(Reported *fit, Arena *arena, const Outcome *outcome, const Copies *copies,
                             int n_sets) {
    const int64_t count = copies->count;
    const bool is_censored = has_censored(outcome),
               is_observed = copies->is_observed && !(is_censored && fit_is_prior(fit));
    int64_t *slots = ARENA_ARRAY(arena, int64_t, count);
    Replicas replicas = {.fit = fit,
                         .outcome = outcome,
                         .categories = categories_of(fit->study, outcome->name),
                         .n_rows = count,
                         .n_sets = n_sets,
                         .rows = bmod_array_in(arena, count),
                         .observed = is_observed ? bmod_array_in(arena, count) : NULL,
                         .sets = bmod_array_in(arena, count * n_sets),
                         .completed =
                             is_observed && is_censored ? bmod_array_in(arena, count * n_sets) : NULL,
                         .is_weighted = copies->is_weighted,
                         .slots = slots};
    for (int64_t i = 0; i < count; i++) {
        slots[i] = outcome->offset + copies->indices[i];
        replicas.rows[i] = (double)outcome->rows[copies->indices[i]];
        if (is_observed) replicas.observed[i] = outcome->observed[copies->indices[i]];
    }
    return replicas;
}

/* Each set takes several answers at one draw, for the copies of a row that are independent. */
typedef struct {
    Replicas *replicas;
    Copies *copies;
    int count, n_sets, n_rounds;
    bool completes;
} Simulation;

static void keep_round(void *context, AskedDraw draw) {
    const Simulation *it = context;
    const int64_t set = draw.index / it->n_rounds, round = draw.index % it->n_rounds;
    for (int o = 0; o < it->count; o++) {
        const Replicas *of = &it->replicas[o];
        double *values = it->completes ? of->completed : of->sets;
        for (int64_t i = 0; values && i < of->n_rows; i++) {
            if (it->copies[o].rounds[i] != round) continue;
            const bool is_drawn = !it->completes || outcome_censoring(of->outcome, it->copies[o].indices[i]);
            values[set * of->n_rows + i] = is_drawn ? draw.answers[0][of->slots[i]] : of->observed[i];
        }
    }
}

static bool simulate(Simulation *it, Arena *arena, const Question *question, BmodError *error) {
    const int64_t *spaced = spaced_draws(arena, it->replicas->fit->draws, it->n_sets);
    const int64_t count = (int64_t)it->n_sets * it->n_rounds;
    int64_t *chosen = ARENA_ARRAY(arena, int64_t, count);
    for (int64_t i = 0; i < count; i++) chosen[i] = spaced[i / it->n_rounds];
    return question_at_draws(question, chosen, count, keep_round, it, error);
}

/* With other random numbers than the sets have. */
static bool complete(Simulation *it, Arena *arena, BmodError *error) {
    for (int o = 0; o < it->count; o++) it->completes |= it->replicas[o].completed != NULL;
    if (!it->completes) return true;
    Study *study = it->replicas->fit->study;
    Question *question = question_new(study, ASK_COMPLETIONS, NULL, error);
    if (question) question_reseed(question, ~study->seed);
    if (!question || !simulate(it, arena, question, error)) return false;
    for (Replicas *of = it->replicas; of < it->replicas + it->count; of++)
        if (of->completed) of->observed = of->completed;
    return true;
}

static int count_sets(int64_t n_values) {
    return (int)fmax(LEAST_SETS, fmin(MOST_SETS, VALUES_WANTED / (double)n_values));
}

Replicas *replicate(Reported *fit, Arena *scratch, int most, int *count, BmodError *error) {
    const Question *question =
        question_new(fit->study, fit_is_prior(fit) ? ASK_OUTCOMES : ASK_REPLICAS, NULL, error);
    if (!question) return NULL;
    const Outcome *outcomes = question_outcomes(question, count);
    const int64_t size = question_size(question);
    Simulation it = {ARENA_ARRAY(scratch, Replicas, most), ARENA_ARRAY(scratch, Copies, most),
                     *count < most ? *count : most, count_sets(size), .n_rounds = 1};
    if (!it.count) return it.replicas;
    const int most_rounds = (int)fmax(1, MOST_SIMULATED / ((double)size * it.n_sets));
    for (int o = 0; o < it.count; o++) {
        it.copies[o] = copies_of(scratch, fit->study, &outcomes[o], most_rounds);
        if (it.copies[o].n_rounds > it.n_rounds) it.n_rounds = it.copies[o].n_rounds;
        if (it.copies[o].count > size && count_sets(it.copies[o].count) < it.n_sets)
            it.n_sets = count_sets(it.copies[o].count);
    }
    for (int o = 0; o < it.count; o++)
        it.replicas[o] = replicas_new(fit, scratch, &outcomes[o], &it.copies[o], it.n_sets);
    if (!simulate(&it, scratch, question, error) || !complete(&it, scratch, error)) return NULL;
    const double *means = fit_is_prior(fit) ? NULL : ask_moments(fit, scratch, ASK_MEANS, size, it.n_sets);
    for (Replicas *of = it.replicas; means && of < it.replicas + it.count; of++) {
        of->means = means;
        of->answer_size = size;
        of->expected = average_means(scratch, of);
    }
    return it.replicas;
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
    if (counts->completed) shares.completed = divided(arena, counts->completed, counts->n_sets, &shares);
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
