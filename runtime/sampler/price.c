#include "runtime/sampler/price.h"

#include <math.h>

/* What a posterior that is nearly a standard normal takes. */
static const double least_steps = 5, least_slowness = 1.5;

BmodPoint *bmod_copy_draws(Arena *arena, const BmodPoint *draws, int count, int n_copies, int64_t dimension) {
    BmodPoint *copies = ARENA_ARRAY(arena, BmodPoint, n_copies);
    for (int k = 0; k < n_copies; k++) {
        copies[k] = bmod_point_in(arena, dimension);
        bmod_copy_point(&copies[k], &draws[k * count / n_copies], dimension);
    }
    return copies;
}

static double variance_of(const BmodPoint *draws, int count, int64_t i, bool of_gradient) {
    double mean = 0, squares = 0;
    for (int k = 0; k < count; k++) {
        const double value = (of_gradient ? draws[k].gradient : draws[k].position)[i], change = value - mean;
        mean += change / (k + 1);
        squares += change * (value - mean);
    }
    return squares / (count - 1);
}

/* An autoregression with correlation r takes (1 + r) / (1 - r), and its mean squared jump is 2 (1 - r)
 * variances. */
double bmod_measured_slowness(const BmodPoint *draws, int count, int64_t dimension) {
    double slowness = least_slowness;
    for (int64_t i = 0; i < dimension; i++) {
        double squared_jump = 0;
        for (int k = 1; k < count; k++)
            squared_jump += pow(draws[k].position[i] - draws[k - 1].position[i], 2) / (count - 1);
        if (squared_jump == 0) return count;
        slowness = fmax(slowness, 4 * variance_of(draws, count, i, false) / squared_jump - 1);
    }
    return slowness;
}

double bmod_confinement(const BmodPoint *draws, int count, int64_t i) {
    return variance_of(draws, count, i, false) * variance_of(draws, count, i, true);
}

/* The confinement of latent values lengthens trajectories. That of their scale is the number of trajectories
 * that it takes to cross its range. */
double bmod_guessed_gradients(const BmodPoint *draws, int count, int64_t dimension, const bool *is_latent) {
    double slowness = least_slowness, sum = 0, n_latent = 0;
    for (int64_t i = 0; i < dimension; i++) {
        const double confinement = bmod_confinement(draws, count, i);
        if (isnan(confinement)) return INFINITY;
        if (is_latent[i]) {
            sum += confinement;
            n_latent++;
        } else {
            slowness = fmax(slowness, confinement);
        }
    }
    return least_steps * sqrt(fmax(1, sum / n_latent)) * slowness;
}
