/* analysis/calibration/truths.h: the true values that a user gives for a model's variables. */
#ifndef BMOD_ANALYSIS_CALIBRATION_TRUTHS_H
#define BMOD_ANALYSIS_CALIBRATION_TRUTHS_H

#include "runtime/fit/run.h"
#include "support/words.h"

/* Each word is a data file, NAME=NUMBER for a variable or an element, or NAME=[NUMBER,...]. Returns a value
 * for each of the refit's columns, NaN where none was given, in the arena of its draws. NULL on failure. */
const double *read_truths(const BmodRun *refit, const BmodWords *words, BmodError *error);

/* For each column, its place in what the instance's `generate` writes; -1 for the sampler's. */
const int64_t *column_offsets(const BmodRun *refit);

#endif
