/* abi/blocks.h: a long loop over rows, run in blocks that spare threads can share.
 *
 * The blocks follow from the model and its data alone. Each adds to sums of its own, and those are added up
 * in order, so the result is the same to the last bit whichever threads take part. */
#ifndef BMOD_ABI_BLOCKS_H
#define BMOD_ABI_BLOCKS_H

#include "abi/model.h"

/* The slots of a loop's frame. */
enum {
    BMOD_LOOP_FIRST,  /* the first iteration to run: 0 for the whole, and always a multiple of the lanes */
    BMOD_LOOP_END,    /* just past the last */
    BMOD_LOOP_CYCLES, /* a real: the compiler's estimate for the whole loop */
    BMOD_LOOP_N_SLOTS,
    BMOD_LOOP_N_SUMS,
    /* For each array that iterations add to in any order, its address and its size; then the rest. */
    BMOD_LOOP_SUMS,
};

/* A loop that takes less is run whole. */
enum { BMOD_LEAST_SPLIT_CYCLES = 400000 };

/* `loop` takes a frame as its `in`. Returns the status of the first block that failed. */
int64_t bmod_rt_run_blocks(BmodContext *context, BmodEntry *loop, const BmodSlot *frame);

#endif
