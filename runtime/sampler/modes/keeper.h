/* runtime/sampler/modes/keeper.h: keeps a chain to one mode, in one labelling.
 *
 * Each point x belongs to mode i with a probability p(i | x), in proportion to the mode's weight and its
 * frame's density. Those sum to 1, so the densities π(x) p(i | x) sum to the posterior, however poor the
 * frames are. The keeper makes a chain draw from one of them: it accepts a move from x to x' with probability
 * min(1, p(i | x') / p(i | x)), and never if x' is outside the mode's cell. Where modes are far apart it
 * refuses nothing. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_KEEPER_H
#define BMOD_RUNTIME_SAMPLER_MODES_KEEPER_H

#include "runtime/sampler/modes/atlas.h"
#include "runtime/sampler/move.h"

/* How the space is divided, and room for one thread to work that out. */
typedef struct {
    const BmodSymmetry *symmetry;
    const BmodMode *modes;
    int n_modes;
    const BmodFrame *frames[BMOD_MOST_MODES]; /* at first the modes' own */
    BmodEvaluator *evaluator;                 /* for relabelling; its random numbers are spent */
    /* Of the latest point: p(i | x), and its image in each mode's cell. */
    double shares[BMOD_MOST_MODES];
    double *images[BMOD_MOST_MODES];
    bool is_in_cell[BMOD_MOST_MODES];
    double *position;
    BmodPoint white;
} BmodPartition;

BmodPartition *bmod_partition_new(Arena *arena, const BmodSymmetry *symmetry, const BmodMode *modes,
                                  int n_modes);

/* Sets the shares and images for a position in the model's coordinates. */
void bmod_partition_locate(BmodPartition *partition, const double *position);
/* The same, and returns the share of one mode, or 0 if the position is outside its cell. */
double bmod_partition_share(BmodPartition *partition, int mode, const double *position);

/* Becomes the walker's guard. */
void bmod_keep_to_mode(BmodWalker *walker, BmodPartition *partition, int mode);

#endif
