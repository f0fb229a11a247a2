/* analysis/study/new_values.h: a value in new data must mean what it meant in the fit, however it is spelt.
 */
#ifndef BMOD_ANALYSIS_STUDY_NEW_VALUES_H
#define BMOD_ANALYSIS_STUDY_NEW_VALUES_H

#include "runtime/data/loader.h"

typedef struct {
    const TextSet *levels;
    Columns columns;    /* of the fit, from which they come */
    bool may_add;       /* so a level that is spelt another way may be meant as a new one */
    bool has_spellings; /* the fit recorded how its numbers were spelt */
} FittedLevels;

/* Gives the want's levels the fit's spelling where they are the same number. Fails for one that only looks
 * like a fitted level. */
bool new_values_match_levels(BmodData *data, Want *want, FittedLevels fitted, BmodError *error);

/* Fails where a column of numbers is in another unit than the fit's. */
bool new_values_check_units(const BmodData *data, BmodError *error);

#endif
