/* analysis/approximate/pathfinder.h: Pathfinder (Zhang, Carpenter, Gelman and Vehtari 2022). Each point of a
 * climb by L-BFGS has a normal distribution, from the latest steps' estimate of the curvature. The one with
 * the highest evidence lower bound stands for the path. */
#ifndef BMOD_ANALYSIS_APPROXIMATE_PATHFINDER_H
#define BMOD_ANALYSIS_APPROXIMATE_PATHFINDER_H

#include "analysis/approximate/approximation.h"
#include "analysis/mode/tolerances.h"
#include "runtime/sampler/start.h"

#define PATHFINDER_NAME "Pathfinder's approximation"

typedef struct {
    Tolerances tolerances;
    int64_t most_steps, history_size, n_bound_draws;
} PathSettings;

#define DEFAULT_PATH_SETTINGS \
    { DEFAULT_TOLERANCES, .most_steps = 1000, .history_size = 5, .n_bound_draws = 25 }

typedef struct {
    PathSettings settings;
    const BmodStart *starts; /* one for each path */
    int64_t n_paths, first_id;
    int n_threads; /* which do not change the result */
} PathRequest;

/* Gives a component for each path that found one. Fails if none did, if one cannot start, or for a fault in
 * the model. */
bool find_paths(Arena *arena, const BmodInstance *instance, const PathRequest *request, Components *found,
                BmodError *error);

#endif
