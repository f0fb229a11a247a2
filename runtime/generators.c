/* The random numbers of compiled models. */
#include "runtime/instance.h"

#include <gsl/gsl_randist.h>

double bmod_rt_std_uniform_rng(BmodContext *context) {
    return bmod_random_uniform(&bmod_evaluator_of(context)->random);
}

double bmod_rt_raw_normal_rng(BmodContext *context) {
    double value = 0;
    bmod_random_normals(&bmod_evaluator_of(context)->random, &value, 1);
    return value;
}

double bmod_rt_std_gamma_rng(BmodContext *context, double shape) {
    gsl_rng view = bmod_random_gsl(&bmod_evaluator_of(context)->random);
    return gsl_ran_gamma(&view, shape, 1);
}

/* GSL counts in 32 bits. Larger problems are cut down exactly, by drawing one order statistic of the events'
 * times and going on with the side that is still in doubt (Knuth, Seminumerical Algorithms, 3.4.1). */
enum { GSL_COUNT_LIMIT = 1 << 30 };

int64_t bmod_rt_raw_binomial_rng(BmodContext *context, int64_t trials, double chance) {
    gsl_rng view = bmod_random_gsl(&bmod_evaluator_of(context)->random);
    int64_t successes = 0;
    while (trials > GSL_COUNT_LIMIT) {
        int64_t rank = 1 + trials / 2, above = trials - rank;
        double middle = gsl_ran_beta(&view, (double)rank, (double)(above + 1));
        if (middle < chance) successes += rank;
        trials = middle < chance ? above : rank - 1;
        chance = middle < chance ? (chance - middle) / (1 - middle) : chance / middle;
    }
    return successes + gsl_ran_binomial(&view, chance, (unsigned)trials);
}

int64_t bmod_rt_raw_poisson_rng(BmodContext *context, double rate) {
    gsl_rng view = bmod_random_gsl(&bmod_evaluator_of(context)->random);
    int64_t events = 0;
    while (rate > GSL_COUNT_LIMIT) {
        int64_t rank = (int64_t)(0.875 * rate);
        double time = gsl_ran_gamma(&view, (double)rank, 1);
        if (time >= rate) return events + bmod_rt_raw_binomial_rng(context, rank - 1, rate / time);
        events += rank;
        rate -= time;
    }
    return events + gsl_ran_poisson(&view, rate);
}
