/* analysis/study/scales.h: fits whose likelihoods are put on one scale, so that they can be compared. Each
 * value of the data must have a density in all of them, or a probability in all. */
#ifndef BMOD_ANALYSIS_STUDY_SCALES_H
#define BMOD_ANALYSIS_STUDY_SCALES_H

#include "analysis/study/study.h"
#include "sema/questions/restate.h"

typedef struct {
    Roundings roundings; /* none if the fit is compared as it stands */
    const char *note;    /* a sentence that says what is done to it, or NULL */
} Scale;

/* One for each study; a NULL study gets none. Where a density meets a probability, outcomes that are whole
 * numbers are taken as rounded. NULL if that does not bring the fits to one scale. */
Scale *studies_scales(Arena *arena, Study *const *studies, int count, BmodError *error);

/* Says of an error in restating the study why that was needed. Always false. */
bool scale_failure(const Study *study, BmodError *error);

/* The study, with its data and draws, under its restated model. It closes with the study. NULL on failure. */
Study *study_restated(Study *study, Restatement how, Roundings roundings, BmodError *error);

#endif
