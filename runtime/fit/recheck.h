/* runtime/fit/recheck.h: whether a model and its data still give the numbers that a fit has stored. This is
 * for fits that checksums cannot vouch for: see bmod_manifest_vouches. */
#ifndef BMOD_RUNTIME_FIT_RECHECK_H
#define BMOD_RUNTIME_FIT_RECHECK_H

#include "runtime/fit/draws.h"
#include "runtime/instance.h"

/* Computes the derived values again at some draws of each chain, and with `checks_density` lp__ too. `fit`
 * is the directory, for the message. */
bool bmod_recheck_draws(const BmodInstance *instance, const BmodDraws *draws, bool checks_density,
                        const char *fit, BmodError *error);

/* Compares an exact fit's table with one that was just made. */
bool bmod_recheck_table(const BmodDraws *fresh, const BmodDraws *stored, const char *fit, BmodError *error);

#endif
