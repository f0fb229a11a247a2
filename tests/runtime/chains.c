#include "tests/runtime/chains.h"

#include <math.h>

BmodChain *start_chain(Density *density, int64_t dimension, BmodSamplerSettings settings, double radius) {
    BmodError error;
    BmodInstance *instance = bmod_instance_new(model_of(density, dimension), NULL, 1, &error);
    settings = bmod_settings_for(instance, &settings);
    BmodChain *chain = bmod_chain_new(instance, &settings, 1, NULL);
    assert_true(bmod_chain_start(chain, &(BmodStart){.radius = radius}, &error));
    BmodTransition transition;
    while (!bmod_chain_is_warm(chain)) assert_true(bmod_chain_advance(chain, &transition, &error));
    return chain;
}

void end_chain(BmodChain *chain) {
    BmodInstance *instance = (BmodInstance *)chain->walker->evaluator->instance;
    bmod_chain_free(chain);
    bmod_instance_free(instance);
}

BmodTransition advance(BmodChain *chain) {
    BmodTransition transition;
    BmodError error;
    assert_true(bmod_chain_advance(chain, &transition, &error));
    return transition;
}

double assert_uniform(BmodChain *chain, int n_draws, double uniform(const double *x)) {
    enum { N_BATCHES = 40, N_BINS = 10 };
    double shares[N_BINS][N_BATCHES] = {0}, n_steps = 0;
    for (int i = 0; i < n_draws; i++) {
        n_steps += advance(chain).n_steps;
        int bin = (int)fmin(N_BINS - 1, N_BINS * uniform(chain->position));
        shares[bin][i * N_BATCHES / n_draws] += (double)N_BATCHES / n_draws;
    }
    for (int bin = 0; bin < N_BINS; bin++) {
        double mean = 0, squares = 0;
        for (int b = 0; b < N_BATCHES; b++) mean += shares[bin][b] / N_BATCHES;
        for (int b = 0; b < N_BATCHES; b++) squares += pow(shares[bin][b] - mean, 2);
        double error = sqrt(squares / N_BATCHES / (N_BATCHES - 1));
        assert_true(error < 1.5 / sqrt(n_draws));
        assert_close(mean, 0.1, 4.5 * error);
    }
    return n_steps / n_draws;
}

double log_exponential(const double *x, double *gradient, int64_t dimension) {
    double sum = 0;
    for (int64_t i = 0; i < dimension; i++) {
        sum += x[i] - exp(x[i]);
        gradient[i] = 1 - exp(x[i]);
    }
    return sum;
}

double log_exponential_cdf(const double *x) { return -expm1(-exp(x[0])); }

double funnel(const double *x, double *gradient, int64_t dimension) {
    double precision = exp(-x[0]), sum = -x[0] * x[0] / 18;
    gradient[0] = -x[0] / 9;
    for (int64_t i = 1; i < dimension; i++) {
        sum -= (x[0] + x[i] * x[i] * precision) / 2;
        gradient[0] -= (1 - x[i] * x[i] * precision) / 2;
        gradient[i] = -x[i] * precision;
    }
    return sum;
}
