/* analysis/approximate/approximation.h: draws from normal approximations to a posterior, and how far they can
 * be trusted. The Pareto k of their importance weights says that (Yao, Vehtari, Simpson and Gelman 2018).
 *
 * Built samplers link this folder, so it uses nothing of the compiler. */
#ifndef BMOD_ANALYSIS_APPROXIMATE_APPROXIMATION_H
#define BMOD_ANALYSIS_APPROXIMATE_APPROXIMATION_H

#include "analysis/approximate/gaussian.h"

/* One of the normal distributions that are mixed, in equal shares. */
typedef struct {
    Gaussian q;
    int64_t id;         /* of the path that found it */
    double lower_bound; /* on the log evidence; 0 if there is only one to choose from */
} Component;

typedef LIST(Component) Components;

/* A draw. It keeps the state of the generator, which is far smaller than the point. */
typedef struct {
    const Component *component;
    BmodRandom random;
    double log_p, log_q; /* of the model, which is -inf where that rejects, and of the whole mixture */
} Proposal;

typedef LIST(const Proposal *) Proposals;

typedef struct {
    Arena *arena;
    BmodWalker *walker;
    Components components;
    Proposals proposals; /* each component's together */
    double *weights;     /* smoothed */
    double pareto_k;     /* -inf if the weights are equal, and NaN if they are too few */
    double n_effective;
    int64_t n_accepted;
    bool is_even; /* the weights hardly vary */
} Approximation;

/* Draws `n_each` points from each component. NULL for a fault in the model, or if it rejects them all. */
Approximation *approximation_new(Arena *arena, const BmodInstance *instance, int64_t id,
                                 Components components, int64_t n_each, BmodError *error);

/* With replacement, and in proportion to the weights. */
Proposals approximation_resample(const Approximation *it, int64_t count);
/* It lasts until the next call. */
const double *approximation_position(const Approximation *it, const Proposal *proposal);

/* Whether the weights can correct the approximation. */
bool approximation_is_reliable(const Approximation *it);
/* Sentences that say what the draws are, and what is wrong with them: NULL if nothing is. `name` is
 * the approximation's, such as "the Laplace approximation". */
const char *approximation_note(const Approximation *it, const char *name, bool is_resampled);
const char *approximation_warning(const Approximation *it, bool is_resampled);
/* The lines that mark a file of its draws. */
const char *approximation_comments(const Approximation *it);
#define APPROXIMATE_COMMENT "# approximate = 1\n"

#endif
