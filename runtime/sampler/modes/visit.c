#include "runtime/sampler/modes/visit.h"

#include <string.h>

const BmodSamplerSettings bmod_brief_visit = {
    .n_warmup = 80, .n_draws = 60, .max_depth = 7, .target_accept = 0.8};

static void free_chain(void *chain) { bmod_chain_free(chain); }

BmodChain *bmod_visit_new(Arena *arena, const BmodSamplerSettings *settings, BmodPartition *partition,
                          int mode, BmodRandom *random, const atomic_bool *stop) {
    const int64_t id = (int64_t)(bmod_random_bits(random) >> 1);
    BmodChain *chain = bmod_chain_new(partition->symmetry->instance, settings, id, stop);
    chain->walker->evaluator->muted = true;
    bmod_keep_to_mode(chain->walker, partition, mode);
    return arena_defer(arena, free_chain, chain);
}

bool bmod_visit_draw(BmodChain *chain, const BmodMode *mode, const BmodRows *draws, BmodError *error) {
    if (!bmod_chain_start_from(chain, &mode->base, error)) return false;
    for (int count = 0; count < draws->count && !*chain->walker->stop;) {
        const bool is_draw = bmod_chain_is_warm(chain);
        if (!bmod_chain_advance(chain, &(BmodTransition){0}, error)) return false;
        if (is_draw)
            memcpy(bmod_row(draws, count++), chain->position,
                   (size_t)chain->walker->dimension * sizeof(double));
    }
    return true;
}
