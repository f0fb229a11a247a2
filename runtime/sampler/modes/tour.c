#include "runtime/sampler/modes/tour.h"

#include "runtime/sampler/modes/shares.h"
#include "runtime/sampler/modes/visit.h"
#include "runtime/sampler/state.h"

#include <math.h>
#include <string.h>

/* However short a warm-up the user asks for, jumps need a tuned chain and its draws. */
enum { LEAST_WARMUP = 100, DRAWS_FOR_FRAME = 200 };

typedef struct {
    BmodChain *chain;
    BmodFrame *frame; /* under that chain's maps */
    BmodPoint trial;
} Site;

struct BmodTour {
    BmodMove move;
    const BmodChain *owner;
    BmodPartition *partition;
    Site sites[BMOD_MOST_MODES];
    const BmodFrame *shifts[BMOD_MOST_MODES];
    int n_sites, at;
    BmodVisits visits;
    BmodPoint white;
};

static BmodWalker *walker_in(const BmodTour *tour, int mode) { return tour->sites[mode].chain->walker; }

static void arrive(BmodTour *tour, int mode) {
    bmod_copy_point(&walker_in(tour, mode)->current, &tour->sites[mode].trial,
                    walker_in(tour, mode)->dimension);
    tour->at = mode;
}

static void choose_mode_again(BmodTour *tour, BmodRandom *random) {
    BmodPartition *partition = tour->partition;
    bmod_partition_locate(partition, tour->sites[tour->at].chain->position);
    const int mode = bmod_draw_by_shares(random, partition->shares, tour->n_sites);
    if (mode != tour->at &&
        bmod_evaluate_at(walker_in(tour, mode), partition->images[mode], &tour->sites[mode].trial) == BMOD_OK)
        arrive(tour, mode);
}

/* Sets the site's trial to the point that has the y in `white`, and returns the log of π(x_j) |dx_j / dy|. */
static double weigh_image(BmodTour *tour, const BmodFrame *frame, int mode) {
    BmodWalker *walker = walker_in(tour, mode);
    BmodPoint *point = mode == tour->at ? &walker->current : &tour->sites[mode].trial;
    if (mode != tour->at) {
        bmod_frame_colour(frame, tour->white.position, point->position);
        if (!frame->walker) bmod_enter_position(walker, point);
        if (bmod_evaluate(walker, point) != BMOD_OK) return -INFINITY;
    }
    double log_density = point->log_density;
    if (!frame->walker) bmod_model_position(walker, point->position, &log_density);
    return log_density + frame->log_volume;
}

static const double *position_of(BmodWalker *walker, const BmodPoint *point) {
    return bmod_model_position(walker, point->position, &(double){0});
}

static void jump(BmodTour *tour, const BmodFrame *const *frames, BmodRandom *random) {
    BmodWalker *walker = walker_in(tour, tour->at);
    double weights[BMOD_MOST_MODES] = {0};
    bmod_frame_whiten(frames[tour->at], position_of(walker, &walker->current), &tour->white);
    for (int m = 0; m < tour->n_sites; m++) weights[m] = weigh_image(tour, frames[m], m);
    bmod_logs_to_shares(weights, tour->n_sites);
    const int mode = bmod_draw_by_shares(random, weights, tour->n_sites);
    if (mode == tour->at || weights[mode] == 0) return;
    const double here =
        bmod_partition_share(tour->partition, tour->at, position_of(walker, &walker->current));
    const double there = bmod_partition_share(tour->partition, mode,
                                              position_of(walker_in(tour, mode), &tour->sites[mode].trial));
    if (bmod_random_uniform(random) * here < there) arrive(tour, mode);
}

/* Brings the owner's walker to the current point, and charges it with what the inner chains have done. */
static void show(const BmodTour *tour, BmodWalker *walker) {
    BmodWalker *inner = walker_in(tour, tour->at);
    walker->current.log_density = inner->current.log_density;
    memcpy(walker->current.position,
           bmod_model_position(inner, inner->current.position, &walker->current.log_density),
           (size_t)walker->dimension * sizeof(double));
    for (int m = 0; m < tour->n_sites; m++) {
        inner = walker_in(tour, m);
        walker->n_gradients += inner->n_gradients;
        bmod_unsolved_add(&walker->evaluator->unsolved, inner->evaluator->unsolved);
        inner->n_gradients = 0;
        inner->evaluator->unsolved = (BmodUnsolved){0};
    }
}

static bool make(BmodMove *move, BmodWalker *walker, const BmodTuning *tuning, BmodTransition *transition,
                 BmodError *error) {
    (void)tuning;
    BmodTour *tour = (BmodTour *)move;
    const int before = tour->at;
    BmodEvaluator *evaluator = walker_in(tour, before)->evaluator;
    evaluator->muted = walker->evaluator->muted;
    if (!bmod_chain_advance(tour->sites[before].chain, transition, error)) return false;
    choose_mode_again(tour, &walker->random);
    jump(tour, tour->partition->frames, &walker->random);
    jump(tour, tour->shifts, &walker->random);
    show(tour, walker);
    transition->log_density = walker->current.log_density;
    transition->moved |= tour->at != before;
    if (!bmod_chain_is_warm(tour->owner)) return true;
    tour->visits.in_mode[tour->at]++;
    tour->visits.n_changes += tour->at != before;
    return true;
}

static BmodTour *new_tour(const BmodChain *owner, BmodPartition *partition) {
    BmodWalker *walker = owner->walker;
    Arena *arena = walker->arena;
    BmodTour *tour = ARENA_NEW(arena, BmodTour);
    *tour = (BmodTour){.move = {make},
                       .owner = owner,
                       .partition = partition,
                       .n_sites = partition->n_modes,
                       .white = bmod_point_in(arena, walker->dimension)};
    BmodSamplerSettings settings = owner->settings;
    settings.n_warmup = settings.n_warmup > LEAST_WARMUP ? settings.n_warmup : LEAST_WARMUP;
    settings.thin = 1;
    for (int m = 0; m < tour->n_sites; m++) {
        BmodChain *chain = bmod_visit_new(arena, &settings, partition, m, &walker->random, walker->stop);
        tour->sites[m] = (Site){chain, bmod_frame_new(arena, chain->walker, walker->dimension),
                                bmod_point_in(arena, walker->dimension)};
        tour->shifts[m] = partition->modes[m].shift;
    }
    return tour;
}

void bmod_chain_follow(BmodChain *chain, const BmodAtlas *atlas) {
    if (!bmod_atlas_is_divided(atlas)) return;
    BmodPartition *partition =
        bmod_partition_new(chain->walker->arena, atlas->symmetry, atlas->modes, atlas->n_modes);
    if (atlas->n_modes == 1) {
        bmod_keep_to_mode(chain->walker, partition, 0);
        return;
    }
    chain->tour = new_tour(chain, partition);
    chain->move = &chain->tour->move;
}

/* The atlas's frames divide the space while the inner chains warm up, and these from then on. */
static void use_own_frames(const BmodTour *tour) {
    for (int m = 0; m < tour->n_sites; m++) tour->partition->frames[m] = tour->sites[m].frame;
}

static bool learn_mode(const Site *site, const BmodMode *mode, BmodError *error) {
    Arena *arena = arena_new();
    BmodWalker *walker = site->chain->walker;
    const BmodRows draws = bmod_rows_in(arena, DRAWS_FOR_FRAME, bmod_whole_lanes(walker->dimension));
    const bool ok = bmod_visit_draw(site->chain, mode, &draws, error);
    if (ok) bmod_frame_fit(site->frame, walker, &draws);
    arena_free(arena);
    return ok;
}

/* A fit records one step and metric for each chain: those of the heaviest mode. */
static void show_tuning(const BmodTour *tour, BmodTuning *tuning) {
    const BmodTuning *heaviest = &tour->sites[0].chain->tuning;
    const BmodMetric *metric = &heaviest->metric;
    tuning->step = heaviest->step;
    memcpy(tuning->metric.scale, metric->scale, (size_t)metric->dimension * sizeof *metric->scale);
    bmod_metric_set_directions(&tuning->metric, metric->rank, metric->directions, metric->stretches);
}

bool bmod_chain_start_in_atlas(BmodChain *chain, const BmodAtlas *atlas, BmodError *error) {
    BmodTour *tour = chain->tour;
    if (!tour) return bmod_chain_start_from(chain, &atlas->modes[0].base, error);
    for (int m = 0; m < tour->n_sites; m++)
        if (!learn_mode(&tour->sites[m], &atlas->modes[m], error)) return false;
    use_own_frames(tour);
    /* Chains take the modes in turn, so that R-hat warns if jumps fail. */
    tour->at = (int)(((uint64_t)chain->id - 1) % (uint64_t)bmod_count_heavy_modes(atlas));
    show(tour, chain->walker);
    show_tuning(tour, &chain->tuning);
    bmod_chain_start_tuned(chain);
    return true;
}

BmodVisits bmod_visits_of(const BmodChain *chain) {
    return chain->tour ? chain->tour->visits : (BmodVisits){0};
}

void bmod_tour_exchange_tuning(BmodTour *tour, BmodStateStream *stream) {
    bmod_exchange_marker(stream, tour ? tour->n_sites : 1);
    if (!tour) return;
    for (Site *site = tour->sites; site < tour->sites + tour->n_sites; site++) {
        bmod_exchange_tuning(stream, site->chain);
        bmod_frame_exchange(site->frame, stream);
        if (stream->is_reading) site->chain->n_iterations = site->chain->settings.n_warmup;
    }
    use_own_frames(tour);
}

void bmod_tour_exchange_progress(BmodTour *tour, BmodStateStream *stream) {
    if (!tour) return;
    const int64_t most_visits = INT64_MAX >> 16; /* so that sums over chains cannot overflow */
    tour->at = (int)bmod_exchange_integer(stream, tour->at, 0, tour->n_sites - 1);
    tour->visits.n_changes = bmod_exchange_integer(stream, tour->visits.n_changes, 0, most_visits);
    for (int m = 0; m < tour->n_sites; m++) {
        tour->visits.in_mode[m] = bmod_exchange_integer(stream, tour->visits.in_mode[m], 0, most_visits);
        bmod_exchange_progress(stream, tour->sites[m].chain);
    }
}
