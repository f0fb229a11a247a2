/* analysis/loo/stacking.h: the weights of the mixture of several models that predicts best (Yao, Vehtari,
 * Simpson and Gelman 2018). */
#ifndef BMOD_ANALYSIS_LOO_STACKING_H
#define BMOD_ANALYSIS_LOO_STACKING_H

#include <stdint.h>

/* Maximises the sum over points i of log(sum over k of weights[k] exp(log_densities[k][i])). Models that
 * predict alike share their weight equally. */
void stacking_weights(const double *const *log_densities, int n_models, int64_t n_points, double *weights);

#endif
