#include "runtime/sampler/state.h"

#include "runtime/sampler/modes/tour.h"

/* Raise it whenever these words or their meaning change. A chain that was saved under another warms up again.
 */
enum { LAYOUT = 6 };

void bmod_exchange_tuning(BmodStateStream *stream, BmodChain *chain) {
    BmodWalker *walker = chain->walker;
    BmodTuning *tuning = &chain->tuning;
    const int64_t markers[] = {LAYOUT, chain->id, (int64_t)walker->evaluator->instance->seed,
                               walker->dimension};
    for (int i = 0; i < COUNT_OF(markers); i++) bmod_exchange_marker(stream, markers[i]);
    bmod_exchange_words(stream, &tuning->step, 1);
    bmod_exchange_words(stream, &tuning->curvature, 1);
    tuning->least_depth = (int)bmod_exchange_integer(stream, tuning->least_depth, 0, BMOD_DEPTH_LIMIT);
    chain->n_extra = bmod_exchange_integer(stream, chain->n_extra, 0, INT32_MAX);
    chain->thin = bmod_exchange_integer(stream, chain->thin, 1, BMOD_THIN_LIMIT);
    bmod_exchange_words(stream, &tuning->most_error, 1);
    tuning->most_halvings = (int)bmod_exchange_integer(stream, tuning->most_halvings, 0, BMOD_DEPTH_LIMIT);
    tuning->pace.n_legs = (int)bmod_exchange_integer(stream, tuning->pace.n_legs, 0, BMOD_MOST_LEGS);
    bmod_exchange_words(stream, &tuning->pace.time, 1);
    tuning->n_handovers = (int)bmod_exchange_integer(stream, tuning->n_handovers, 0, BMOD_MOST_HANDOVERS);
    bmod_metric_exchange(&tuning->metric, stream);
    for (int m = BMOD_MAP_COUNT - 1; m >= 0; m--) walker->maps[m]->kind->exchange(walker->maps[m], stream);
    bmod_tour_exchange_tuning(chain->tour, stream);
}

void bmod_exchange_progress(BmodStateStream *stream, BmodChain *chain) {
    BmodWalker *walker = chain->walker;
    const int64_t most_gradients = INT64_MAX >> 16; /* so that the sum over chains cannot overflow */
    bmod_exchange_words(stream, walker->random.state, COUNT_OF(walker->random.state));
    bmod_exchange_words(stream, walker->evaluator->random.state, COUNT_OF(walker->random.state));
    walker->n_gradients = bmod_exchange_integer(stream, walker->n_gradients, 0, most_gradients);
    bmod_exchange_words(stream, &walker->current.log_density, 1);
    bmod_exchange_words(stream, walker->current.position, walker->dimension);
    bmod_exchange_words(stream, walker->current.gradient, walker->dimension);
    bmod_tour_exchange_progress(chain->tour, stream);
}
