/* analysis/approximate/gaussian.h: a normal distribution on the unconstrained scale, as the map x = mean + F
 * u of a standard normal u.
 *
 * F = S (I + Q (L - I) Q'), where S is diagonal and Q has `rank` orthonormal columns. So a rank of 0 gives
 * independent coordinates, and a low rank costs time in proportion to the dimension. */
#ifndef BMOD_ANALYSIS_APPROXIMATE_GAUSSIAN_H
#define BMOD_ANALYSIS_APPROXIMATE_GAUSSIAN_H

#include "runtime/sampler/walker.h"

typedef struct {
    int dimension, rank;
    double *mean, *scale;
    double *basis;  /* Q, by columns; NULL where the rank is the dimension, and Q is I */
    double *factor; /* L, by columns: lower triangular, with a positive diagonal */
    double *work;   /* so one thread uses it at a time */
} Gaussian;

/* A standard one. The rank may be lowered later, unless it is the dimension. */
Gaussian gaussian_new(Arena *arena, int dimension, int rank);

/* Each replaces v: by F v, by F' v, and by the solution of F u = v. */
void gaussian_times(const Gaussian *q, double *v);
void gaussian_transpose_times(const Gaussian *q, double *v);
void gaussian_solve(const Gaussian *q, double *v);

/* Draws the position of a point, and returns its log density under q. */
double gaussian_draw(const Gaussian *q, BmodRandom *random, double *position);
double gaussian_log_density(const Gaussian *q, const double *position);

/* The evidence lower bound, E[log p - log q], from `n_draws` draws. They depend on `random` alone, which is
 * not advanced, so two bounds can be compared with little noise. If the model rejects some, it is that of q
 * without those regions; -inf if it rejects all. Overwrites the walker's current point. */
double gaussian_lower_bound(const Gaussian *q, BmodWalker *walker, BmodRandom random, int64_t n_draws);

#endif
