/* The draws are spread beyond the posterior, each away from another, to see which points rule them out alone.
 */
#include "analysis/loo/walls.h"

#include "analysis/study/cache.h"
#include "sema/questions/powers.h"

#include <math.h>

/* A point that escapes so many trials bounds too little of the posterior to move its score by much. */
enum { N_TRIALS = 1000 };

/* -1 unless exactly one is impossible. */
static int64_t only_impossible(const double *log_likelihoods, int64_t count) {
    int64_t found = -1;
    for (int64_t i = 0; i < count; i++) {
        if (log_likelihoods[i] != -INFINITY) continue;
        if (found >= 0) return -1;
        found = i;
    }
    return found;
}

void loo_find_walls(Loo *loo) {
    Study *study = loo->question->study;
    BmodError ignored;
    loo->has_walls = model_has_moving_support(study->arena, study_model(study, SUM_NONE, &ignored));
    if (!loo->has_walls) return;
    const int64_t n_parameters = study->cache->n_parameters;
    double *beyond = bmod_array_in(loo->arena, n_parameters),
           *other = bmod_array_in(loo->arena, n_parameters);
    BmodRandom random = bmod_random_new(study->seed, 0, BMOD_STREAM_SAMPLER);
    Asker *asker = asker_new(loo->question);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        study_parameters(study, (int64_t)(bmod_random_bits(&random) % (uint64_t)study->n_draws), beyond);
        study_parameters(study, (int64_t)(bmod_random_bits(&random) % (uint64_t)study->n_draws), other);
        const double reach = bmod_random_uniform(&random);
        LIST_EACH (parameter, study->cache->parameters) {
            if (bmod_has_word(&study->model->schema->discrete, parameter->name)) continue;
            for (int64_t i = parameter->offset; i < parameter->offset + parameter->count; i++)
                beyond[i] += reach * (beyond[i] - other[i]);
        }
        const double *answer = ask(asker, beyond, 0, &ignored);
        const int64_t point = answer ? only_impossible(answer, loo->n_points) : -1;
        if (point >= 0) loo->pareto_k[point] = INFINITY;
    }
    asker_free(asker);
}
