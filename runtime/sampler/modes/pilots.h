/* runtime/sampler/modes/pilots.h: short chains that tell which peaks are modes of their own, and weigh them.
 * The height of a peak says little of its mass, and a curved ridge can pass for two peaks. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_PILOTS_H
#define BMOD_RUNTIME_SAMPLER_MODES_PILOTS_H

#include "runtime/sampler/modes/atlas.h"

/* There are at most BMOD_MOST_MODES candidates. Gives the atlas those that are distinct and matter, with
 * their frames and weights. If no pilot succeeds, it gets the first candidate as it is. */
void bmod_send_pilots(BmodAtlas *atlas, const BmodMode *candidates, int count, bool as_written, int n_threads,
                      const atomic_bool *stop);

#endif
