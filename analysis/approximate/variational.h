/* analysis/approximate/variational.h: the normal distribution with the highest evidence lower bound, by
 * stochastic gradients (Kucukelbir, Tran, Ranganath, Gelman and Blei 2017). */
#ifndef BMOD_ANALYSIS_APPROXIMATE_VARIATIONAL_H
#define BMOD_ANALYSIS_APPROXIMATE_VARIATIONAL_H

#include "analysis/approximate/approximation.h"
#include "runtime/sampler/start.h"

typedef struct {
    int is_full_rank; /* or else the coordinates are independent */
    int64_t most_iterations, n_gradient_draws, n_bound_draws;
    int64_t first_check; /* each later one comes when the iterations have doubled */
    double step;
    double tolerance; /* of the change in the bound between checks, for each parameter */
} VariationalSettings;

#define DEFAULT_VARIATIONAL_SETTINGS \
    { \
        .most_iterations = 10000, .n_gradient_draws = 1, .n_bound_draws = 100, .first_check = 100, \
        .step = 1, .tolerance = 0.01 \
    }

typedef struct {
    Components found; /* one */
    int64_t n_iterations;
    bool has_converged;
} Variational;

bool fit_variational(Arena *arena, const BmodInstance *instance, const VariationalSettings *settings,
                     const BmodStart *start, int64_t id, Variational *result, BmodError *error);

#endif
