/* runtime/sampler/nuts.h: the multinomial No-U-Turn sampler (Hoffman and Gelman 2014; Betancourt 2017). A
 * transition allocates nothing, and copies no vector inside the tree. */
#ifndef BMOD_RUNTIME_SAMPLER_NUTS_H
#define BMOD_RUNTIME_SAMPLER_NUTS_H

#include "runtime/sampler/move.h"

/* For this walker alone, in whose arena it lives, and for trees of up to that depth. */
BmodMove *bmod_nuts_new(BmodWalker *walker, int max_depth);

#endif
