/* analysis/draws/derived.h: a fit's draws as arrays, and values computed from them as draws of their own, so
 * that the summary serves them too. Draws are numbered from 0, chain after chain. */
#ifndef BMOD_ANALYSIS_DRAWS_DERIVED_H
#define BMOD_ANALYSIS_DRAWS_DERIVED_H

#include "runtime/fit/draws.h"
#include "support/words.h"

int64_t count_draws(const BmodDraws *draws);
/* One value for each draw; the second puts them in a new padded array. */
void read_column(const BmodDraws *draws, int column, double *out);
double *column_values(Arena *arena, const BmodDraws *draws, int column);

/* That many, spaced evenly through the draws, or through the probability of an exact fit's states. */
int64_t *spaced_draws(Arena *arena, const BmodDraws *draws, int64_t count);

/* Empty chains with the room, and any weights, of those of `like`, which must outlive them. NULL on failure.
 */
BmodDraws *derived_draws_new(const BmodDraws *like, BmodWords names, BmodError *error);
/* The same, filled: series[i] has the values for names[i]. */
BmodDraws *derived_draws_of(const BmodDraws *like, BmodWords names, const double *const *series,
                            BmodError *error);

#endif
