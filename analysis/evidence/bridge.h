/* analysis/evidence/bridge.h: the integral of a model's density, by bridge sampling (Meng and Wong 1996). */
#ifndef BMOD_ANALYSIS_EVIDENCE_BRIDGE_H
#define BMOD_ANALYSIS_EVIDENCE_BRIDGE_H

#include "analysis/evidence/territory.h"

enum { LEAST_DRAWS_TO_BRIDGE = 100 };

typedef struct {
    double log_integral;
    double error;              /* its standard error; infinite if the draws and the proposal do not overlap */
    double greatest_log_ratio; /* of the normalised posterior to the proposal, among the draws */
} Bridged;

/* The whole integral, from draws in a territory. The result depends on them and the seed alone. */
bool bridge_sample(const Territory *territory, uint64_t seed, Bridged *result, BmodError *error);

#endif
