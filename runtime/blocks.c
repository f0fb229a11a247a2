#include "abi/blocks.h"

#include "runtime/instance.h"
#include "runtime/simd.h"
#include "runtime/team.h"

#include <math.h>
#include <string.h>

enum {
    BLOCK_CYCLES = BMOD_LEAST_SPLIT_CYCLES / 4,
    MAX_BLOCKS = 128,
    CYCLES_PER_SUM = 32, /* of a block's work for each element that it must clear and add up */
};

typedef struct {
    BmodEvaluator *caller;
    BmodEntry *loop;
    const BmodSlot *frame;
    int64_t n_blocks, n_vectors;
    int64_t frame_room, block_room;
    double *room; /* for each block, its frame and then its sums */
    int64_t statuses[MAX_BLOCKS];
} Split;

static int64_t count_sums(const BmodSlot *frame) { return frame[BMOD_LOOP_N_SUMS].integer; }
static int64_t sum_slot(int64_t sum) { return BMOD_LOOP_SUMS + 2 * sum; }
static int64_t sum_size(const BmodSlot *frame, int64_t sum) { return frame[sum_slot(sum) + 1].integer; }
static int64_t sum_room(const BmodSlot *frame, int64_t sum) {
    return bmod_whole_lanes(sum_size(frame, sum)) + BMOD_PADDING;
}

static BmodSlot *frame_for(const Split *split, int64_t block, int64_t first, int64_t end) {
    BmodSlot *frame = (BmodSlot *)(split->room + block * split->block_room);
    memcpy(frame, split->frame, (size_t)split->frame[BMOD_LOOP_N_SLOTS].integer * sizeof *frame);
    frame[BMOD_LOOP_FIRST].integer = first;
    frame[BMOD_LOOP_END].integer = end;
    return frame;
}

static int64_t block_start(const Split *split, int64_t block) {
    return split->n_vectors * block / split->n_blocks * BMOD_LANES;
}

static int64_t run_block(const Split *split, int64_t block, BmodEvaluator *evaluator) {
    BmodSlot *frame = frame_for(split, block, block_start(split, block), block_start(split, block + 1));
    double *sums = (double *)frame + split->frame_room;
    memset(sums, 0, (size_t)(split->block_room - split->frame_room) * sizeof *sums);
    for (int64_t s = 0; s < count_sums(frame); sums += sum_room(frame, s++))
        frame[sum_slot(s)].pointer = sums;
    return split->loop(&evaluator->context, (const double *)frame, NULL, NULL);
}

static void take_blocks(BmodTeamWork *work, bool is_helper) {
    Split *split = work->shared;
    BmodEvaluator *evaluator = is_helper ? bmod_evaluator_new(split->caller->instance, 0) : split->caller;
    for (int64_t block; (block = bmod_team_take(work)) >= 0;)
        split->statuses[block] = run_block(split, block, evaluator);
    if (is_helper) bmod_evaluator_free(evaluator);
}

BMOD_VECTORISED static void add_sums(const Split *split, int64_t block) {
    const double *sums = split->room + block * split->block_room + split->frame_room;
    for (int64_t s = 0; s < count_sums(split->frame); sums += sum_room(split->frame, s++))
        bmod_add_multiple(split->frame[sum_slot(s)].pointer, 1, sums, sum_size(split->frame, s));
}

/* Code for a part of a vector rewrites what lies beyond it, so the last few rows wait until the rest are
 * done. */
static int64_t finish(const Split *split) {
    for (int64_t block = 0; block < split->n_blocks; block++) {
        if (split->statuses[block] != BMOD_OK) return split->statuses[block];
        add_sums(split, block);
    }
    const BmodSlot *rest =
        frame_for(split, 0, split->n_vectors * BMOD_LANES, split->frame[BMOD_LOOP_END].integer);
    return split->loop(&split->caller->context, (const double *)rest, NULL, NULL);
}

int64_t bmod_rt_run_blocks(BmodContext *context, BmodEntry *loop, const BmodSlot *frame) {
    Split split = {.caller = bmod_evaluator_of(context),
                   .loop = loop,
                   .frame = frame,
                   .n_vectors = frame[BMOD_LOOP_END].integer / BMOD_LANES,
                   .frame_room = bmod_whole_lanes(frame[BMOD_LOOP_N_SLOTS].integer)};
    split.block_room = split.frame_room;
    for (int64_t s = 0; s < count_sums(frame); s++) split.block_room += sum_room(frame, s);
    double block_cycles = fmax(BLOCK_CYCLES, CYCLES_PER_SUM * (double)split.block_room);
    split.n_blocks =
        (int64_t)fmin(frame[BMOD_LOOP_CYCLES].real / block_cycles, fmin(MAX_BLOCKS, (double)split.n_vectors));
    if (split.n_blocks < 2) return loop(context, (const double *)frame, NULL, NULL);
    split.room = bmod_rt_reserve(context, &split.caller->scratch[0], split.n_blocks * split.block_room);
    if (!split.room) return BMOD_FAULT;
    bmod_team_run(split.n_blocks, take_blocks, &split);
    return finish(&split);
}
