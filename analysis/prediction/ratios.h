/* analysis/prediction/ratios.h: what an effect's ratio is a ratio of, and whether an outcome has one. */
#ifndef BMOD_ANALYSIS_PREDICTION_RATIOS_H
#define BMOD_ANALYSIS_PREDICTION_RATIOS_H

#include "analysis/prediction/table.h"

typedef struct {
    /* Where the averages are logarithms already, the log of their base; else 0. */
    double log_base;
    const char *name;    /* of what the ratio is of, where that undoes a transform; else NULL */
    const char *meaning; /* a note, or NULL */
    const char *refusal; /* why there is no ratio, or NULL */
} Ratio;

Ratio ratio_of(const Question *question, const Strand *strand, bool is_of_odds);

#endif
