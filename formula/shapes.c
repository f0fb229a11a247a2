/* What the outcome alone suggests for a family's own parameters. */
#include "formula/scales.h"

/* The lognormal prior of a shape. It is in the hundreds or far more where a model fits closely, so the prior
 * spans several powers of ten. A Weibull's shape grows only as the root of a gamma's. */
static const double least_log_shape = 2, log_shape_width = 4, least_count_shape_width = 2,
                    weibull_width = 1.5;

double scales_log_noise(const Scales *scales) { return log(scales->noise->numbers[0]); }

const char *scales_noise_prior(Arena *arena, const Scales *scales) {
    return arena_printf(arena, "exponential(1 / %s)", scales->noise->text);
}

static const char *lognormal_prior(Arena *arena, double centre, double width) {
    return arena_printf(arena, "lognormal(%g, %g)", centre + 0.0, width);
}

/* Predictors only raise a shape. */
static double raised_log(double shape) { return fmax(least_log_shape, round(log(shape))); }

/* A gamma's shape is mean^2 / variance. */
double scales_log_shape(const Scales *scales) { return raised_log(pow(scales->mean / scales->sd, 2)); }

const char *scales_shape_prior(Arena *arena, const Scales *scales) {
    return lognormal_prior(arena, scales_log_shape(scales), log_shape_width);
}

/* A beta's precision is about mean (1 - mean) / variance. */
double scales_log_precision(const Scales *scales) {
    return raised_log(scales->mean / scales->sd * (1 - scales->mean) / scales->sd);
}

const char *scales_precision_prior(Arena *arena, const Scales *scales) {
    return lognormal_prior(arena, scales_log_precision(scales), log_shape_width);
}

double scales_log_count_shape(const Scales *scales) {
    (void)scales;
    return least_log_shape;
}

/* The overdispersion of counts matters up to their size, and no further. */
const char *scales_count_shape_prior(Arena *arena, const Scales *scales) {
    return lognormal_prior(arena, least_log_shape,
                           fmax(least_count_shape_width, round(log(scales->mean) / 2)));
}

/* A Weibull's shape is about mean / sd. */
double scales_log_weibull_shape(const Scales *scales) { return round(log(scales->mean / scales->sd)); }

const char *scales_weibull_shape_prior(Arena *arena, const Scales *scales) {
    return lognormal_prior(arena, scales_log_weibull_shape(scales), weibull_width);
}

/* The time that passes before any response can come. */
double scales_log_delay(const Scales *scales) { return log(scales->least->numbers[0] / 2); }

const char *scales_delay_prior(Arena *arena, const Scales *scales) {
    return arena_printf(arena, "uniform(0, %s)", scales->least->text);
}

/* With no drift, barriers that are a apart are reached in the mean time (a / 2)^2. */
double scales_log_separation(const Scales *scales) {
    return log(2 * sqrt(scales->mean - scales->least->numbers[0]));
}

const char *scales_separation_prior(Arena *arena, const Scales *scales) {
    return lognormal_prior(arena, rounded_to_digits(scales_log_separation(scales), 2), 1);
}
