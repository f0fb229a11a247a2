/* Without a part, a state of an exact fit weighs its prior times the likelihood of the rest. That is found
 * from the sums before and after the part, since a difference would lose the states that the part rules out.
 */
#include "analysis/loo/refits.h"

#include "analysis/draws/arrays.h"

typedef struct {
    const Split *split;
    double *of_parts, *log_weights; /* for each part, in the latest state */
    LogSum *without, *scored;       /* over states: for each part, and for each point */
} Sums;

static void add_state(const Sums *sums, double log_prior, const double *log_likelihoods,
                      const double *log_scores) {
    const Split *split = sums->split;
    memset(sums->of_parts, 0, (size_t)split->n_parts * sizeof *sums->of_parts);
    for (int64_t i = 0; i < split->n_points; i++)
        if (split->parts[i] >= 0) sums->of_parts[split->parts[i]] += log_likelihoods[i];
    double before = log_prior, after = 0;
    for (int64_t part = 0; part < split->n_parts; before += sums->of_parts[part++])
        sums->log_weights[part] = before;
    for (int64_t part = split->n_parts - 1; part >= 0; after += sums->of_parts[part--]) {
        if (!split->is_future) sums->log_weights[part] += after;
        log_sum_add(&sums->without[part], sums->log_weights[part]);
    }
    for (int64_t i = 0; i < split->n_points; i++)
        if (split->parts[i] >= 0)
            log_sum_add(&sums->scored[i], sums->log_weights[split->parts[i]] + log_scores[i]);
}

bool loo_exact_parts(Loo *loo, Study *study, const Split *split, BmodError *error) {
    Arena *arena = study->arena;
    const Sums sums = {split, bmod_array_in(arena, split->n_parts), bmod_array_in(arena, split->n_parts),
                       ARENA_ARRAY(arena, LogSum, split->n_parts),
                       ARENA_ARRAY(arena, LogSum, split->n_points)};
    double *parameters = bmod_array_in(arena, study_count_parameters(study, error));
    Asker *asker = asker_new(loo->question), *scorer = loo->rounded ? asker_new(loo->rounded) : NULL;
    bool ok = true;
    for (int64_t s = 0; ok && s < study->n_draws; s++) {
        if (isinf(study->draws->log_prior[s])) continue;
        study_parameters(study, s, parameters);
        const double *likelihoods = ask(asker, parameters, (uint64_t)s, error);
        const double *scores =
            scorer && likelihoods ? ask(scorer, parameters, (uint64_t)s, error) : likelihoods;
        if ((ok = scores != NULL)) add_state(&sums, study->draws->log_prior[s], likelihoods, scores);
    }
    asker_free(asker);
    asker_free(scorer);
    for (int64_t i = 0; ok && i < split->n_points; i++)
        if (split->parts[i] >= 0)
            loo_set_point(loo, i,
                          log_sum_value(sums.scored[i]) - log_sum_value(sums.without[split->parts[i]]),
                          BY_STATES, true);
    return ok;
}
