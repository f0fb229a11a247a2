/* analysis/evidence/scouts.h: short chains from new starting points, which may find a mode that a fit has
 * missed. */
#ifndef BMOD_ANALYSIS_EVIDENCE_SCOUTS_H
#define BMOD_ANALYSIS_EVIDENCE_SCOUTS_H

#include "runtime/instance.h"
#include "runtime/sampler/subspace.h"

/* The unconstrained points at which they end; NaN for one that failed. */
BmodRows send_scouts(Arena *arena, const BmodInstance *instance);

#endif
