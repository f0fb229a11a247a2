#include "runtime/sampler/modes/pilots.h"

#include "runtime/sampler/line.h"
#include "runtime/sampler/modes/shares.h"
#include "runtime/sampler/modes/visit.h"
#include "support/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N_STARTS = 4 };

/* Two pilots are in different modes if their means are further apart than this many times the sum of their
 * sds. Nearer modes have hardly a dip between them. */
static const double least_separation = 1.5;

/* A mode matters unless it has less than this share of the heaviest's mass, even allowing for so many errors.
 * A run of the usual length would not have one draw in it. */
static const double least_share = 1e-4, errors_allowed = 2;

/* A climb guesses each spread to within a factor of about 1.6. */
static const double error_of_climb_a_dimension = 0.5;

/* Beyond this, a climb's guess at the spreads is too poor to divide the space by. */
enum { MOST_DIMENSIONS_TO_DIVIDE = 20 };

typedef struct {
    BmodMode mode;
    BmodFrame *frame; /* in the model's coordinates */
    BmodRows draws;
    BmodMass mass;
    int64_t n_gradients;
} Pilot;

typedef struct {
    const BmodSymmetry *symmetry;
    const BmodMode *candidates;
    int count;
    Pilot *pilots;
    BmodSamplerSettings settings;
    const atomic_bool *stop;
} Flight;

/* A pilot is kept from the other peaks, or one in a light mode would leave it, and no chain would jump there.
 * The mass is measured under the chain's maps, where the mode is nearest to normal. */
static void fly(void *shared, int64_t index, int worker) {
    (void)worker;
    const Flight *flight = shared;
    const BmodInstance *instance = flight->symmetry->instance;
    Pilot *pilot = &flight->pilots[index];
    Arena *arena = arena_new();
    BmodRandom random = bmod_random_new(instance->seed, index, BMOD_STREAM_PILOTS);
    const bool is_divided = instance->dimension <= MOST_DIMENSIONS_TO_DIVIDE;
    BmodPartition *partition =
        is_divided ? bmod_partition_new(arena, flight->symmetry, flight->candidates, flight->count)
                   : bmod_partition_new(arena, flight->symmetry, &pilot->mode, 1);
    BmodChain *chain = bmod_visit_new(arena, &flight->settings, partition, is_divided ? (int)index : 0,
                                      &random, flight->stop);
    pilot->mass.log_mass = -INFINITY;
    if (bmod_visit_draw(chain, &pilot->mode, &pilot->draws, &(BmodError){0})) {
        BmodWalker *walker = chain->walker;
        pilot->mass = bmod_frame_fit(bmod_frame_new(arena, walker, walker->dimension), walker, &pilot->draws);
        bmod_forget_maps(walker);
        bmod_frame_fit(pilot->frame, walker, &pilot->draws);
    }
    pilot->n_gradients = chain->walker->n_gradients;
    arena_free(arena);
}

/* The draws' distances along a direction of the frame, once they are in the mode's cell. */
static BmodLine project(BmodPartition *cell, const BmodFrame *frame, const BmodRows *draws,
                        const double *direction) {
    BmodLine line = {0};
    for (int j = 0; j < draws->count; j++) {
        bmod_partition_locate(cell, bmod_row(draws, j));
        bmod_frame_whiten(frame, cell->images[0], &cell->white);
        bmod_line_add(&line, 1, bmod_dot(cell->white.position, direction, draws->stride), 0);
    }
    return line;
}

/* Along the line between their tops, as the first's frame measures. The line between their means would find
 * a gap in the noise of many dimensions. */
static bool looks_apart(const BmodSymmetry *symmetry, const Pilot *one, const Pilot *other) {
    Arena *arena = arena_new();
    const int64_t n = symmetry->instance->dimension;
    BmodPartition *cell = bmod_partition_new(arena, symmetry, &one->mode, 1);
    BmodPoint from = bmod_point_in(arena, n), to = bmod_point_in(arena, n);
    bmod_partition_locate(cell, other->mode.top);
    bmod_frame_whiten(one->frame, one->mode.top, &from);
    bmod_frame_whiten(one->frame, cell->images[0], &to);
    bmod_add_multiple(to.position, -1, from.position, n);
    const BmodLine own = project(cell, one->frame, &one->draws, to.position),
                   theirs = project(cell, one->frame, &other->draws, to.position);
    arena_free(arena);
    return fabs(own.x - theirs.x) >
           least_separation * (sqrt(own.xx / own.total) + sqrt(theirs.xx / theirs.total));
}

static bool is_new(const BmodSymmetry *symmetry, const Pilot *pilot, const Pilot *known, int n_known) {
    for (const Pilot *other = known; other < known + n_known; other++)
        if (!looks_apart(symmetry, other, pilot) && !looks_apart(symmetry, pilot, other)) return false;
    return true;
}

static int by_mass(const void *left, const void *right) {
    const double a = ((const Pilot *)left)->mass.log_mass, b = ((const Pilot *)right)->mass.log_mass;
    return (a < b) - (a > b);
}

/* Chains start from its draws. */
static BmodMode mode_of(Arena *arena, const Pilot *pilot) {
    BmodMode mode = pilot->mode;
    BmodFoothold *starts = ARENA_ARRAY(arena, BmodFoothold, N_STARTS);
    for (int k = 0; k < N_STARTS; k++)
        starts[k] =
            (BmodFoothold){{.position = bmod_row(&pilot->draws, (k + 1) * pilot->draws.count / N_STARTS - 1)},
                           pilot->frame->metric.scale};
    mode.base = (BmodBase){starts, N_STARTS, mode.base.least_log_density};
    mode.frame = pilot->frame;
    return mode;
}

/* The one that is surely heavy, which is not one whose great mass is all error. */
static const BmodMass *surest_mass(const Pilot *pilots, int count) {
    const BmodMass *surest = &pilots->mass;
    for (const Pilot *pilot = pilots; pilot < pilots + count; pilot++)
        if (pilot->mass.log_mass - errors_allowed * pilot->mass.error >
            surest->log_mass - errors_allowed * surest->error)
            surest = &pilot->mass;
    return surest;
}

static void keep_heaviest(BmodAtlas *atlas, Pilot *pilots, int count) {
    const BmodMass standard = *surest_mass(pilots, count);
    qsort(pilots, (size_t)count, sizeof *pilots, by_mass);
    double shares[BMOD_MOST_MODES] = {0};
    for (const Pilot *pilot = pilots; pilot < pilots + count; pilot++) {
        const double log_share = pilot->mass.log_mass - standard.log_mass;
        if (log_share + errors_allowed * hypot(pilot->mass.error, standard.error) < log(least_share))
            continue;
        shares[atlas->n_modes] = fmax(log_share, log(least_share));
        atlas->modes[atlas->n_modes++] = mode_of(atlas->arena, pilot);
    }
    atlas->has_lesser_peaks |= atlas->n_modes < count;
    bmod_logs_to_shares(shares, atlas->n_modes);
    for (int m = 0; m < atlas->n_modes; m++) atlas->modes[m].log_weight = log(shares[m]);
}

/* For a pilot that could hardly move: the mass and shape that its climb guessed, as of a normal. */
static void trust_climb(Arena *arena, Pilot *pilot, int64_t dimension) {
    pilot->frame = bmod_frame_along_axes(arena, dimension, pilot->mode.top, pilot->mode.frame->metric.scale);
    pilot->mass = (BmodMass){pilot->mode.log_weight + (double)dimension * log(2 * M_PI) / 2,
                             error_of_climb_a_dimension * (double)dimension};
}

void bmod_send_pilots(BmodAtlas *atlas, const BmodMode *candidates, int count, bool as_written, int n_threads,
                      const atomic_bool *stop) {
    const int64_t n = atlas->symmetry->instance->dimension;
    Pilot *pilots = ARENA_ARRAY(atlas->arena, Pilot, count);
    for (int i = 0; i < count; i++)
        pilots[i] =
            (Pilot){.mode = candidates[i],
                    .frame = bmod_frame_new(atlas->arena, NULL, n),
                    .draws = bmod_rows_in(atlas->arena, (int)bmod_brief_visit.n_draws, bmod_whole_lanes(n))};
    BmodSamplerSettings brief = bmod_brief_visit;
    brief.as_written = as_written;
    bmod_run_jobs(count, n_threads, fly, &(Flight){atlas->symmetry, candidates, count, pilots, brief, stop});
    int n_distinct = 0;
    for (int i = 0; i < count; i++) {
        atlas->n_gradients += pilots[i].n_gradients;
        if (isnan(pilots[i].mass.log_mass)) trust_climb(atlas->arena, &pilots[i], n);
        if (isfinite(pilots[i].mass.log_mass) && is_new(atlas->symmetry, &pilots[i], pilots, n_distinct))
            pilots[n_distinct++] = pilots[i];
    }
    if (n_distinct)
        keep_heaviest(atlas, pilots, n_distinct);
    else
        atlas->modes[atlas->n_modes++] = candidates[0];
}
