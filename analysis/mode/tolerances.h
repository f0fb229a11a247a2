/* analysis/mode/tolerances.h: the five reasons for which CmdStan ends a climb. */
#ifndef BMOD_ANALYSIS_MODE_TOLERANCES_H
#define BMOD_ANALYSIS_MODE_TOLERANCES_H

#include "runtime/sampler/walker.h"

/* The relative ones are in units of the machine's epsilon. */
typedef struct {
    double gain, relative_gain, gradient, relative_gradient, distance;
} Tolerances;

#define DEFAULT_TOLERANCES \
    { .gain = 1e-12, .relative_gain = 1e4, .gradient = 1e-8, .relative_gradient = 1e7, .distance = 1e-8 }

/* CmdStan's name for the one that a step met, or NULL. `expected_gain` comes from bmod_ascent_step. */
const char *tolerance_met(const Tolerances *tolerances, const BmodPoint *from, const BmodPoint *to,
                          int64_t dimension, double expected_gain);

#endif
