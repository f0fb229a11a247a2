/* analysis/prediction/gaps.h: the rows or points whose prediction the data do not identify, in words. */
#ifndef BMOD_ANALYSIS_PREDICTION_GAPS_H
#define BMOD_ANALYSIS_PREDICTION_GAPS_H

#include "support/words.h"

typedef struct {
    BmodWords places, relations;
} Gaps;

/* `relation` is the model's `estimable` value that is 0 there. */
void gaps_add(Arena *arena, Gaps *gaps, const char *place, const char *relation);
/* `kind` goes before the places, and `held` may be empty. NULL if there are no gaps. */
const char *gaps_sentence(Arena *arena, const Gaps *gaps, const char *kind, const char *held);

#endif
