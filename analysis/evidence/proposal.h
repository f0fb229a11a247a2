/* analysis/evidence/proposal.h: a normal distribution that is close to a posterior. */
#ifndef BMOD_ANALYSIS_EVIDENCE_PROPOSAL_H
#define BMOD_ANALYSIS_EVIDENCE_PROPOSAL_H

#include "runtime/kernels/dense.h"
#include "runtime/sampler/subspace.h"

/* z = factor' ((x - mean) / scale) is standard normal. */
typedef struct {
    int dimension;
    double *mean, *scale;
    Dense factor;    /* lower triangular; with no elements, the identity */
    double log_peak; /* the log density at the mean */
} Proposal;

/* Fits several kinds to the draws and their gradients, which it overwrites, and keeps the one that gives the
 * held-out draws the highest density. False if some coordinate never moves. */
bool proposal_fit(Arena *arena, int dimension, const BmodRows *draws, const BmodRows *gradients,
                  const BmodRows *held_out, Proposal *proposal);

/* The log density at each row. */
void proposal_log_densities(const Proposal *proposal, const BmodRows *rows, double *log_densities);

/* Turns rows of standard normals into draws. */
void proposal_colour(const Proposal *proposal, const BmodRows *rows);

#endif
