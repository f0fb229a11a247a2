/* Where whole weights are the counts of a table, each copy gets a value of its own. Any other row is one
 * observation that counts for more or less, as in a survey, so its copies share one simulated value. */
#include "present/report/copies.h"

#include "analysis/prediction/categories.h"
#include "analysis/prediction/shapes.h"

#include <math.h>

enum { MOST_COUNTED = 20000 }; /* observations of a table; a larger one is scaled down */

typedef struct {
    double total, greatest, n_rows;
    bool are_whole, are_ones;
} Weights;

static double weight_of(const Outcome *outcome, int64_t index) {
    return isnan(outcome->observed[index]) ? 0 : outcome_weight(outcome, index);
}

static Weights survey_weights(const Outcome *outcome) {
    Weights all = {.are_whole = true, .are_ones = true};
    for (int64_t i = 0; i < outcome->count; i++) {
        const double weight = weight_of(outcome, i);
        all.total += weight;
        all.greatest = fmax(all.greatest, weight);
        all.n_rows += weight > 0;
        all.are_whole &= weight == floor(weight);
        all.are_ones &= weight == 0 || weight == 1;
    }
    return all;
}

Copies copies_of(Arena *arena, Study *study, const Outcome *outcome, int most_rounds) {
    const Weights weights = survey_weights(outcome);
    const bool is_observed = weights.total > 0,
               is_table = weights.are_whole && !weights.are_ones && outcome->is_int &&
                          study_lists_values(study, categories_of(study, outcome->name).name);
    const double scale = weights.are_ones ? 1
                         : is_table
                             ? fmin(1, fmin(MOST_COUNTED / weights.total, most_rounds / weights.greatest))
                             : weights.n_rows / weights.total;
    const int64_t most = is_observed ? (int64_t)ceil(scale * weights.total) + 1 : outcome->count;
    Copies copies = {0,
                     ARENA_ARRAY(arena, int64_t, most),
                     ARENA_ARRAY(arena, int, most),
                     1,
                     is_observed,
                     !weights.are_ones};
    /* Systematic sampling: what a row's share leaves over goes to the next. */
    double due = 0.5;
    for (int64_t i = 0; i < outcome->count; i++) {
        due += is_observed ? scale * weight_of(outcome, i) : 1;
        for (int round = 0; (double)(copies.count + 1) <= due; round += is_table) {
            copies.indices[copies.count] = i;
            copies.rounds[copies.count++] = round;
            if (round >= copies.n_rounds) copies.n_rounds = round + 1;
        }
    }
    return copies;
}
