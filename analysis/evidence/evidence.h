/* analysis/evidence/evidence.h: the marginal likelihood of a fit's model, with every constant. */
#ifndef BMOD_ANALYSIS_EVIDENCE_EVIDENCE_H
#define BMOD_ANALYSIS_EVIDENCE_EVIDENCE_H

#include "analysis/study/scales.h"

typedef struct {
    double log_evidence;
    double error; /* its standard error; 0 if it is exact */
    bool is_exact, is_rounded;
    BmodWords notes, warnings; /* whole sentences, which live as long as the study */
} Evidence;

/* The scale is zero for the model as it stands. Fails where the priors are improper, the chains have not
 * mixed or have missed a mode, or the error is too large to estimate. */
bool study_evidence(Study *study, Scale scale, Evidence *evidence, BmodError *error);

#endif
