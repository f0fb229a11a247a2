#include "analysis/loo/counts.h"

#include "analysis/draws/arrays.h"
#include "analysis/study/cache.h"

/* Totals and stacking hold a value for each observation. */
static const double most_observations = 1e6;

void loo_find_counts(Loo *loo) {
    const Question *question = loo->question;
    double *counts = bmod_array_in(loo->arena, loo->n_points), total = 0;
    for (int64_t i = 0; i < loo->n_points; i++) counts[i] = NAN;
    bool are_counts = !loo->is_exact && !loo->rounded && !question->study->model->schema->discrete.count;
    for (int s = 0; s < question->derived->subjects.count; s++) {
        if (question->derived->subjects.items[s].variable->block == BLOCK_PARAMETERS) continue;
        LIST_EACH (element, question->elements[s]) {
            if (!element->is_point || element->slot < 0) continue;
            const double weight = element->observation ? element->observation->weight : 1;
            double *count = &counts[element->slot];
            loo->has_weights |= weight != 0 && weight != 1;
            are_counts &= weight == floor(weight) && (isnan(*count) || *count == weight);
            *count = weight;
        }
    }
    for (int64_t i = 0; i < loo->n_points; i++) total += counts[i];
    if (loo->has_weights && are_counts && total <= most_observations) loo->counts = counts;
}

int64_t loo_count_observations(const Loo *loo) {
    int64_t total = 0;
    for (int64_t i = 0; i < loo->n_points; i++) total += (int64_t)loo_count(loo, i);
    return total;
}

const double *loo_by_observation(const Loo *loo, const double *values) {
    if (!loo->counts) return values;
    double *each = bmod_array_in(loo->arena, loo_count_observations(loo)), *next = each;
    for (int64_t i = 0; i < loo->n_points; i++)
        for (int64_t k = 0; k < (int64_t)loo_count(loo, i); k++) *next++ = values[i] / loo_count(loo, i);
    return each;
}
