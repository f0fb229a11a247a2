/* codegen/target.h: the compiler's whole knowledge of processors. */
#ifndef BMOD_CODEGEN_TARGET_H
#define BMOD_CODEGEN_TARGET_H

#include "abi/processor.h"
#include "support/error.h"

typedef struct {
    const char *name; /* as LLVM knows it, or "native" */
    const char *cc_flag;
    int lanes;               /* doubles in a vector register */
    const char *c_lane_bits; /* C that is not 0 if any lane of the mask `m` is set, or NULL */
    BmodExtensions extensions;
} Target;

/* With a NULL name, the processor that this runs on. */
bool target_find(const char *name, Target *target, BmodError *error);

/* Whether this processor can run the target's code. */
bool target_runs_here(const Target *target);

#endif
