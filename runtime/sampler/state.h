/* runtime/sampler/state.h: all that a warmed-up chain's later draws depend on. */
#ifndef BMOD_RUNTIME_SAMPLER_STATE_H
#define BMOD_RUNTIME_SAMPLER_STATE_H

#include "runtime/sampler/chain.h"

/* What warm-up learnt. Only a new chain may read it. */
void bmod_exchange_tuning(BmodStateStream *stream, BmodChain *chain);
/* What each draw changes. Its size is fixed. */
void bmod_exchange_progress(BmodStateStream *stream, BmodChain *chain);

#endif
