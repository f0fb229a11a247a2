/* analysis/sensitivity/variants.h: a fit's model, fitted again with other values of one constant or one
 * datum. */
#ifndef BMOD_ANALYSIS_SENSITIVITY_VARIANTS_H
#define BMOD_ANALYSIS_SENSITIVITY_VARIANTS_H

#include "analysis/evidence/evidence.h"

typedef struct {
    Study *study; /* with draws, and named as in "s=5" */
    bool has_evidence;
    Evidence evidence;
    BmodError no_evidence; /* why not */
    BmodWords warnings;
} Variant;

/* Fills in one variant for each value, which is a number as the user wrote it. They are sampled as the fit
 * was, with its seed. The caller closes their studies, also after a failure. */
bool refit_variants(const Study *fit, const char *name, const BmodWords *values, Variant *variants,
                    BmodError *error);

#endif
