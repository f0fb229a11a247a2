/* runtime/sampler/modes/findings.h: what a run found of its posterior's modes, in plain words. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_FINDINGS_H
#define BMOD_RUNTIME_SAMPLER_MODES_FINDINGS_H

#include "runtime/sampler/modes/tour.h"

/* All zeros for a chain that had no atlas. */
typedef struct {
    int n_modes;
    int n_labellings; /* 0 if they are too many to count */
    bool has_lesser_peaks, is_incomplete;
    bool needs_jumps;       /* the second mode has weight enough to show in the estimates */
    const char *places;     /* of the modes, as "mu = 1.2 and 40"; or NULL */
    const char *relabelled; /* the parameters that differ between labellings; or NULL */
    int64_t n_gradients;    /* of the scouts */
    BmodVisits visits;
} BmodFindings;

/* `atlas` may be NULL. The texts live in the arena. */
BmodFindings bmod_findings_of(Arena *arena, const BmodAtlas *atlas, const BmodChain *chain);
/* For chains with one atlas. */
void bmod_findings_add(BmodFindings *all, const BmodFindings *chain);

/* Of the transitions since warm-up. */
double bmod_share_in_mode(const BmodFindings *findings, int mode);

/* Each is NULL if there is nothing to say. */
const char *bmod_modes_note(Arena *arena, const BmodFindings *findings);
const char *bmod_modes_warning(Arena *arena, const BmodFindings *findings);

#endif
