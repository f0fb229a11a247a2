/* runtime/diagnostics/causes.h: why a variable failed R-hat or ESS, and what would mend that. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_CAUSES_H
#define BMOD_RUNTIME_DIAGNOSTICS_CAUSES_H

#include "runtime/diagnostics/summary.h"

/* Whole sentences, in the arena of the summary's draws. */
const char *bmod_cause_of_poor_mixing(const BmodSummary *summary, const BmodEstimate *estimate);

#endif
