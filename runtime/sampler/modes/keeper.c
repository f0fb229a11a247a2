#include "runtime/sampler/modes/keeper.h"

#include "runtime/sampler/modes/shares.h"

#include <math.h>
#include <string.h>

typedef struct {
    BmodGuard guard;
    BmodPartition *partition;
    int mode;
    BmodPoint before;
} Keeper;

static void free_evaluator(void *evaluator) { bmod_evaluator_free(evaluator); }

BmodPartition *bmod_partition_new(Arena *arena, const BmodSymmetry *symmetry, const BmodMode *modes,
                                  int n_modes) {
    const int64_t n = symmetry->instance->dimension;
    BmodPartition *partition = ARENA_NEW(arena, BmodPartition);
    *partition = (BmodPartition){
        .symmetry = symmetry,
        .modes = modes,
        .n_modes = n_modes,
        .evaluator = arena_defer(arena, free_evaluator, bmod_evaluator_new(symmetry->instance, 0)),
        .position = bmod_array_in(arena, n),
        .white = bmod_point_in(arena, n)};
    for (int m = 0; m < n_modes; m++) {
        partition->frames[m] = modes[m].frame;
        partition->images[m] = bmod_array_in(arena, n);
    }
    return partition;
}

/* Leaves the log of a density in `shares`. */
static void locate_in_mode(BmodPartition *partition, int m) {
    const BmodSymmetry *symmetry = partition->symmetry;
    const BmodMode *mode = &partition->modes[m];
    double *image = memcpy(partition->images[m], partition->position,
                           (size_t)symmetry->instance->dimension * sizeof *image);
    const BmodRelabelling *relabelling = bmod_way_into_cell(symmetry, mode->axis, image);
    partition->is_in_cell[m] = !relabelling;
    partition->shares[m] = 0;
    if (relabelling) bmod_relabel(symmetry, relabelling, partition->evaluator, image);
    if (partition->n_modes > 1)
        partition->shares[m] =
            mode->log_weight + bmod_frame_log_density(partition->frames[m], image, &partition->white);
}

void bmod_partition_locate(BmodPartition *partition, const double *position) {
    /* It may lie in the room of a map that a frame is about to use. */
    memmove(partition->position, position,
            (size_t)partition->symmetry->instance->dimension * sizeof *position);
    for (int m = 0; m < partition->n_modes; m++) locate_in_mode(partition, m);
    bmod_logs_to_shares(partition->shares, partition->n_modes);
}

double bmod_partition_share(BmodPartition *partition, int mode, const double *position) {
    bmod_partition_locate(partition, position);
    return partition->is_in_cell[mode] ? partition->shares[mode] : 0;
}

static double current_share(const Keeper *keeper, BmodWalker *walker) {
    return bmod_partition_share(keeper->partition, keeper->mode,
                                bmod_model_position(walker, walker->current.position, &(double){0}));
}

/* A chain that starts where its share is 0 is free until it has entered the mode. */
static bool make(BmodGuard *guard, BmodMove *move, BmodWalker *walker, const BmodTuning *tuning,
                 BmodTransition *transition, BmodError *error) {
    Keeper *keeper = (Keeper *)guard;
    const double share = current_share(keeper, walker);
    bmod_copy_point(&keeper->before, &walker->current, walker->dimension);
    if (!move->make(move, walker, tuning, transition, error)) return false;
    if (bmod_random_uniform(&walker->random) * share <= current_share(keeper, walker)) return true;
    bmod_copy_point(&walker->current, &keeper->before, walker->dimension);
    transition->log_density = walker->current.log_density;
    transition->moved = false;
    return true;
}

void bmod_keep_to_mode(BmodWalker *walker, BmodPartition *partition, int mode) {
    Keeper *keeper = ARENA_NEW(walker->arena, Keeper);
    *keeper = (Keeper){{make}, partition, mode, bmod_point_in(walker->arena, walker->dimension)};
    walker->guard = &keeper->guard;
}
