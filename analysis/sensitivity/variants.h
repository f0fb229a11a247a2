/* analysis/sensitivity/variants.h: a fit's model, fitted again with other values of one constant or one
 * datum. */
#ifndef BMOD_ANALYSIS_SENSITIVITY_VARIANTS_H
#define BMOD_ANALYSIS_SENSITIVITY_VARIANTS_H

#include "analysis/evidence/evidence.h"
#include "runtime/diagnostics/summary.h"
#include "support/progress.h"

typedef struct {
    Study *study; /* with draws, and named as in "s=5" */
    bool has_evidence;
    Evidence evidence;
    BmodError no_evidence; /* why not */
    BmodWords warnings;
} Variant;

typedef struct {
    const char *name;
    BmodWords values; /* numbers, as they were written */

    Arena *arena;
    Variant *variants;       /* one for each value */
    BmodSummary **summaries; /* likewise, and all of the same quantities */
    bool have_same_data;
    BmodWords warnings;
    const char *lack; /* a sentence on the first that has no evidence, or NULL */
} Variation;

/* The caller sets the first two fields. The variants are sampled as the fit was, with its seed. `names` are
 * those of the quantities; with none, the usual ones. */
bool study_vary(const Study *fit, BmodWords names, Variation *variation, BmodProgress *progress,
                BmodError *error);

/* The log of a Bayes factor against the first; NaN where there is none. */
double variant_log_factor(const Variation *variation, int v);

#endif
