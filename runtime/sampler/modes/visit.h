/* runtime/sampler/modes/visit.h: a chain within another piece of work, which is kept to one mode. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_VISIT_H
#define BMOD_RUNTIME_SAMPLER_MODES_VISIT_H

#include "runtime/sampler/chain.h"
#include "runtime/sampler/modes/keeper.h"

/* Enough to reach the mass of most modes from their tops, and to see their shape. */
extern const BmodSamplerSettings bmod_brief_visit;

/* It lives in the arena, and its random numbers follow from the next of `random`. */
BmodChain *bmod_visit_new(Arena *arena, const BmodSamplerSettings *settings, BmodPartition *partition,
                          int mode, BmodRandom *random, const atomic_bool *stop);

/* Starts the chain in that mode, warms it up and fills the rows with draws, in the model's coordinates. */
bool bmod_visit_draw(BmodChain *chain, const BmodMode *mode, const BmodRows *draws, BmodError *error);

#endif
