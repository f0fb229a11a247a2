/* analysis/draws/quantities.h: the columns of a fit that a check is about. */
#ifndef BMOD_ANALYSIS_DRAWS_QUANTITIES_H
#define BMOD_ANALYSIS_DRAWS_QUANTITIES_H

#include "runtime/fit/draws.h"
#include "support/words.h"

typedef LIST(int) ColumnList;

/* The named variables or elements or, with no names, the parameters and the single derived values that vary,
 * but for hidden ones.
 * The list lives in the arena of the draws. */
bool choose_quantities(const BmodDraws *draws, const json_t *manifest, const BmodWords *names,
                       ColumnList *columns, BmodError *error);

/* What a fit's manifest says of a variable under that key, or NULL. Here and below, the manifest may be NULL.
 */
const json_t *manifest_entry(const json_t *manifest, const char *variable, const char *key);
bool is_listed_parameter(const BmodColumn *column, const json_t *manifest);
bool is_continuous_parameter(const BmodColumn *column, const json_t *manifest);

#endif
