/* analysis/evidence/territory.h: the part of a posterior that a bridge measures.
 *
 * A normal proposal fits one mode, in one labelling. So the bridge is kept to the region of the mode with
 * most draws, and its integral is divided by their share and multiplied by the number of labellings. */
#ifndef BMOD_ANALYSIS_EVIDENCE_TERRITORY_H
#define BMOD_ANALYSIS_EVIDENCE_TERRITORY_H

#include "analysis/draws/efficiency.h"
#include "runtime/sampler/modes/keeper.h"

typedef struct {
    const BmodAtlas *atlas;
    int mode;
    BmodRows draws; /* those in it, unconstrained */
    Chains chains;
    double log_factor, error; /* from its integral to the whole */
} Territory;

/* The scouts' findings for a default run. It lives in the arena. NULL if they cannot be relied on. */
const BmodAtlas *scout_for_evidence(Arena *arena, const BmodInstance *instance, BmodError *error);

/* Fails if the draws have missed a mode. */
bool territory_find(Arena *arena, const BmodAtlas *atlas, const BmodRows *draws, Chains chains,
                    Territory *territory, BmodError *error);

/* For one thread. NULL if the territory is the whole space. */
BmodPartition *territory_partition(Arena *arena, const Territory *territory);
bool territory_holds(const Territory *territory, BmodPartition *partition, const double *position);

/* A draw by a short chain from where the scouts found its mode, which the fit's may not have. NULL if that
 * fails. */
double *territory_witness(Arena *arena, const Territory *territory);

/* Always returns false. */
bool fail_for_missed_mode(BmodError *error);

#endif
