/* runtime/sampler/price.h: how much work an effective draw takes, judged from a few draws. */
#ifndef BMOD_RUNTIME_SAMPLER_PRICE_H
#define BMOD_RUNTIME_SAMPLER_PRICE_H

#include "runtime/sampler/walker.h"

/* Copies of `n_copies` of the draws, evenly spaced, to rewrite in other coordinates. */
BmodPoint *bmod_copy_draws(Arena *arena, const BmodPoint *draws, int count, int n_copies, int64_t dimension);

/* The transitions for an effective draw of the slowest coordinate, from successive draws. */
double bmod_measured_slowness(const BmodPoint *draws, int count, int64_t dimension);

/* The variance of coordinate i times that of its gradient. It is 1 for an independent normal, and otherwise
 * about its variance over its variance given the rest. */
double bmod_confinement(const BmodPoint *draws, int count, int64_t i);

/* The gradients for an effective draw in coordinates that no chain has moved in, from draws rewritten in
 * them. */
double bmod_guessed_gradients(const BmodPoint *draws, int count, int64_t dimension, const bool *is_latent);

#endif
