/* runtime/sampler/modes/tour.h: the move of a chain over several modes.
 *
 * Each mode has an inner chain that is kept to it, with the maps, metric and step that suit it there. The
 * state is a point x and a mode i, with density π(x) p(i | x) (keeper.h). A move has three parts, each exact:
 *
 *  1. The inner chain of mode i makes a transition.
 *  2. i is drawn afresh from p(i | x), by which the chain walks between modes that touch.
 *  3. A jump. Let y be x in mode i's frame, and x_j the point with that y in mode j's. Mode j is proposed
 * with probability in proportion to π(x_j) |dx_j / dy|, and accepted with min(1, p(j | x_j) / p(i | x)). That
 * is a Metropolis step on j given y (after Pompe, Holmes and Łatuszyński, arXiv:1812.02609). Between normal
 *     modes it draws j by their weights, afresh each time. It is made twice: with frames
 *     that the chain has fitted, and with the atlas's shifts. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_TOUR_H
#define BMOD_RUNTIME_SAMPLER_MODES_TOUR_H

#include "runtime/sampler/chain.h"
#include "runtime/sampler/modes/atlas.h"

/* Makes a new chain follow the atlas, which must outlive it: in one labelling, and with a tour as its move if
 * there are several modes. Its own walker then only shows where it is. */
void bmod_chain_follow(BmodChain *chain, const BmodAtlas *atlas);
/* In place of bmod_chain_start, for a chain that follows one. */
bool bmod_chain_start_in_atlas(BmodChain *chain, const BmodAtlas *atlas, BmodError *error);

/* Of the transitions since warm-up. */
typedef struct {
    int64_t in_mode[BMOD_MOST_MODES];
    int64_t n_changes; /* of mode */
} BmodVisits;

BmodVisits bmod_visits_of(const BmodChain *chain);

/* As those of runtime/sampler/state.h. The tour may be NULL. */
void bmod_tour_exchange_tuning(BmodTour *tour, BmodStateStream *stream);
void bmod_tour_exchange_progress(BmodTour *tour, BmodStateStream *stream);

#endif
