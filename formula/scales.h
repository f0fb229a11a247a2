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
    const char *noise;   /* the most that sigma is likely to be */
};

/* `offset` may be NULL. Unless the design has a constant, the spreads are about 0, not about the centre. */
bool scales_of(const Sample *sample, const Response *response, const Value *offset, const Design *design,
               Scales *scales);

/* The default priors of the families' own parameters. */
const char *scales_noise_prior(const Sample *sample, const Response *response, const Scales *scales);
const char *scales_shape_prior(const Sample *sample, const Response *response, const Scales *scales);
const char *scales_precision_prior(const Sample *sample, const Response *response, const Scales *scales);
const char *scales_count_shape_prior(const Sample *sample, const Response *response, const Scales *scales);

#endif
