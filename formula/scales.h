/* formula/scales.h: where the outcome lies and how far it spreads, which the default priors follow. So no
 * unit of the outcome or of an exposure, and no size of the counts, sets a prior against the data. */
#ifndef BMOD_FORMULA_SCALES_H
#define BMOD_FORMULA_SCALES_H

#include "formula/design.h"
#include "formula/family.h"

/* The texts can stand as factors of a product. */
struct Scales {
    const Value *centre; /* of the linear predictor, less the offset */
    const char *spread;  /* of the same; NULL for one unit of the link */
    const Value *noise;  /* the most that sigma is likely to be */

    /* Of the outcome, without the zeros and ones that a family treats apart. */
    double mean, sd;
    const Value *least;
};

/* `offset` may be NULL. Unless the design has a constant, the spreads are about 0, not about the centre. */
bool scales_of(const Sample *whole, const Response *response, const Value *offset, const Design *design,
               Scales *scales);

/* For families whose linear predictor is not the link of a mean. */
void scales_about_zero(const Sample *sample, const Value *outcome, Scales *scales);
void scales_of_hazard(const Sample *sample, const Value *outcome, Scales *scales);
void scales_of_shifted_log(const Sample *sample, const Value *outcome, Scales *scales);
void scales_of_drift(const Sample *sample, const Value *outcome, Scales *scales);

/* shapes.c: for each kind of a family's own parameter, a typical logarithm and the default prior. */
double scales_log_noise(const Scales *scales);
const char *scales_noise_prior(Arena *arena, const Scales *scales);
double scales_log_shape(const Scales *scales);
const char *scales_shape_prior(Arena *arena, const Scales *scales);
double scales_log_precision(const Scales *scales);
const char *scales_precision_prior(Arena *arena, const Scales *scales);
double scales_log_count_shape(const Scales *scales);
const char *scales_count_shape_prior(Arena *arena, const Scales *scales);
double scales_log_weibull_shape(const Scales *scales);
const char *scales_weibull_shape_prior(Arena *arena, const Scales *scales);
double scales_log_delay(const Scales *scales);
const char *scales_delay_prior(Arena *arena, const Scales *scales);
double scales_log_separation(const Scales *scales);
const char *scales_separation_prior(Arena *arena, const Scales *scales);

#endif
