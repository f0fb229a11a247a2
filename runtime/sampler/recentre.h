/* runtime/sampler/recentre.h: learning the maps of runtime/sampler/centring.h from warm-up's draws. */
#ifndef BMOD_RUNTIME_SAMPLER_RECENTRE_H
#define BMOD_RUNTIME_SAMPLER_RECENTRE_H

#include "runtime/sampler/centring.h"

/* The `learn` of that kind of map. */
void bmod_recentre(BmodMap *map, BmodWalker *walker, const BmodHistory *history);

#endif
