#include "analysis/prediction/scores.h"

#include "analysis/study/cache.h"

#include <inttypes.h>
#include <math.h>

/* Below this, a score's Monte Carlo error, about 1 / sqrt(effective draws), is over 0.3, and it is biased
 * low. */
enum { LEAST_EFFECTIVE_DRAWS = 10 };

typedef struct {
    int64_t n_draws;
    double *scores, *effective_draws; /* by slot */
} Scores;

/* The log of the mean density over the draws, and how many of them carry it. */
static void score_series(void *context, int64_t slot, double *log_densities, int worker) {
    (void)worker;
    const Scores *prediction = context;
    double greatest = -INFINITY, sum = 0, squares = 0;
    for (int64_t i = 0; i < prediction->n_draws; i++)
        greatest = log_densities[i] > greatest ? log_densities[i] : greatest;
    for (int64_t i = 0; i < prediction->n_draws; i++) {
        const double density = exp(log_densities[i] - (isinf(greatest) ? 0 : greatest));
        sum += density;
        squares += density * density;
    }
    prediction->scores[slot] = (isinf(greatest) ? 0 : greatest) + log(sum / (double)prediction->n_draws);
    prediction->effective_draws[slot] = sum * sum / squares;
}

static bool is_scored(const PredictedRow *row) {
    return !isnan(row->fields[FIELD_OBSERVED]) && row->is_identified;
}

/* The rows of one outcome, from `first`. Returns the row after them. */
static PredictedRow *note_total(Prediction *prediction, const Scores *scores, PredictedRow *first) {
    const Outcome *outcome = &prediction->question->outcomes.items[first->strand->outcome];
    int64_t n_rows = 0, n_rough = 0;
    double count = 0, total = 0, squares = 0;
    PredictedRow *end = first;
    for (; end < prediction->rows.items + prediction->rows.count && end->strand == first->strand; end++) {
        if (!is_scored(end)) continue;
        const double weight = outcome_weight(outcome, end->slot - outcome->offset);
        end->fields[FIELD_LOG_SCORE] = scores->scores[end->slot];
        total += weight > 0 ? weight * scores->scores[end->slot] : 0;
        count += weight;
        n_rough += scores->effective_draws[end->slot] < LEAST_EFFECTIVE_DRAWS;
        n_rows++;
    }
    for (const PredictedRow *row = first; row < end; row++)
        if (is_scored(row))
            squares += outcome_weight(outcome, row->slot - outcome->offset) *
                       pow(row->fields[FIELD_LOG_SCORE] - total / count, 2);
    const char *name = first->strand->categories->name;
    if (count > 1)
        prediction_note(prediction, &prediction->footnotes,
                        "the log score of %s is %.2f in all, over %" PRId64
                        " rows, with a standard error of %.2f",
                        name, total, n_rows, sqrt(squares * count / (count - 1)));
    if (n_rough)
        LIST_PUSH(prediction->study->arena, prediction->warnings,
                  arena_printf(prediction->study->arena,
                               "the log score of %s is rough, and probably too low, in %" PRId64
                               " of %" PRId64 " rows: few draws come near their values",
                               name, n_rough, n_rows));
    return end;
}

static bool score(const Prediction *prediction, Scores *scores, BmodError *error) {
    const Question *question = question_log_densities(
        prediction->question, &(NewData){prediction->request.data, prediction->request.new_levels, NULL},
        error);
    return question && question_each_series(question, score_series, scores, error);
}

void prediction_add_scores(Prediction *prediction) {
    Arena *arena = prediction->study->arena;
    const BmodDataOptions *data = prediction->request.data;
    bool has_outcome = false;
    LIST_EACH (row, prediction->rows) has_outcome |= is_scored(row);
    if (!has_outcome || !data || (!data->paths.count && !data->sources.count)) return;
    const int64_t size = question_size(prediction->question);
    Scores scores = {prediction->study->n_draws, bmod_array_in(arena, size), bmod_array_in(arena, size)};
    BmodError error;
    if (!score(prediction, &scores, &error)) {
        prediction_note(prediction, &prediction->footnotes, "there is no log score: %s", error.text);
        return;
    }
    prediction->has_field[FIELD_LOG_SCORE] = true;
    for (PredictedRow *next = prediction->rows.items; next < prediction->rows.items + prediction->rows.count;)
        next = note_total(prediction, &scores, next);
}
