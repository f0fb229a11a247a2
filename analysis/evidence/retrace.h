/* analysis/evidence/retrace.h: new chains with small steps, which follow a posterior into the tails that are
 * too sharply curved for a usual fit. */
#ifndef BMOD_ANALYSIS_EVIDENCE_RETRACE_H
#define BMOD_ANALYSIS_EVIDENCE_RETRACE_H

#include "analysis/draws/efficiency.h"
#include "runtime/sampler/modes/atlas.h"

typedef struct {
    BmodRows points; /* unconstrained, chain after chain */
    Chains chains;
    int64_t n_divergent;
} Trace;

/* Whether that takes no more than a second or so. */
bool retracing_is_cheap(const BmodInstance *instance, const Trace *fit);

/* The chains start from draws of `fit`, unless there are several modes, and are at least as long in all. */
bool retrace(Arena *arena, const BmodAtlas *atlas, const Trace *fit, Trace *trace, BmodError *error);

#endif
