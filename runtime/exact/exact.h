/* runtime/exact/exact.h: discrete parameters at run time, and fits that are a table of their joint states.
 */
#ifndef BMOD_RUNTIME_EXACT_EXACT_H
#define BMOD_RUNTIME_EXACT_EXACT_H

#include "runtime/fit/draws.h"
#include "runtime/instance.h"
#include "support/words.h"

/* Sets `is_discrete` in the variables of an instance that has just been prepared. */
void bmod_mark_discrete(BmodInstance *instance);

/* Whether the posterior is a table, so that nothing need be sampled. */
bool bmod_is_exact(const BmodInstance *instance);
/* Fills empty `draws` with it, and adds the variables, `states` and `log_evidence` to the manifest. `save`
 * holds the names of --save. */
bool bmod_exact_tabulate(const BmodInstance *instance, const BmodWords *save, BmodDraws *draws,
                         json_t *manifest, BmodError *error);
/* For a model with no continuous parameter that is sampled all the same. */
void bmod_record_evidence(const BmodInstance *instance, json_t *manifest);

/* Gives draws that have their columns the one chain and the arrays of an exact fit. */
bool bmod_exact_reserve(BmodDraws *draws, int64_t n_states, BmodError *error);
/* Writes the table of a BmodDraws, as bmod_fit_write asks. */
void bmod_exact_write(const void *table, FILE *out);
/* Fails unless the table has all the states and the `variables` that its manifest lists. */
bool bmod_exact_read(BmodDraws *draws, const char *directory, int64_t n_states, const json_t *variables,
                     BmodError *error);

/* The table of an exact fit, or else the likeliest values of any discrete parameters; then the evidence, if
 * it is known. Without `all`, long lists are shortened. */
void bmod_print_states(const BmodDraws *draws, bool all, FILE *out);
/* The same in full, as the members `states` or `discrete`, and `log_evidence`. */
void bmod_add_states_json(const BmodDraws *draws, json_t *object);

#endif
