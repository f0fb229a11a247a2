/* runtime/diagnostics/ranks.h: ranks as standard normal scores, which make any quantity's tails light. */
#ifndef BMOD_RUNTIME_DIAGNOSTICS_RANKS_H
#define BMOD_RUNTIME_DIAGNOSTICS_RANKS_H

#include "support/arena.h"

#include <stdint.h>

/* Element 2 (r - 1) is the score of rank r among `count`. A rank that ties share may end in a half. */
const double *bmod_rank_scores(Arena *arena, int64_t count);

#endif
