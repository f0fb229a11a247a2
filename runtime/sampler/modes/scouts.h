/* runtime/sampler/modes/scouts.h: climbs from scattered starts to the tops of the density, on several
 * threads.
 *
 * A hierarchical model's density rises without limit down a funnel that holds no mass. So a scout climbs as
 * the model is written only while that is steep, and goes on under maps that take the funnel out. All scouts
 * have the same maps, so their heights, the log densities under those, can be compared. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_SCOUTS_H
#define BMOD_RUNTIME_SAMPLER_MODES_SCOUTS_H

#include "runtime/sampler/ascent.h"
#include "runtime/sampler/modes/starts.h"
#include "runtime/sampler/start.h"

/* Its footholds have positions in the model's coordinates, heights, and no gradients. */
typedef struct {
    BmodFoothold foot;     /* where the climb ceased to be steep */
    BmodFoothold shoulder; /* a point on the way that is about as far below the top as draws are */
    BmodFoothold top;
    bool has_rested; /* otherwise the top is only where it gave up */
    bool is_far;     /* from a BmodFarStart */
    bool failed;
    int64_t n_gradients;
} BmodClimb;

/* One thread's walkers. */
typedef struct {
    BmodWalker *plain, *mapped;
} BmodCamp;

typedef struct {
    /* Set by the caller. */
    Arena *arena;
    const BmodInstance *instance;
    const BmodStart *start;
    bool as_written;
    int n_threads;
    const atomic_bool *stop;
    BmodError *error;

    BmodCamp *camps;        /* the first is made by the first round, and may be borrowed between rounds */
    BmodPoint *lesson;      /* from which the maps are learnt */
    const BmodRange *range; /* NULL if all scouts start as `start` says */
    int n_sent;
    LIST(BmodClimb *) climbs;
} BmodScouts;

/* Those of the first round start as `start` says. Returns NULL if all of them fail, or one meets a fault. */
BmodClimb *bmod_send_scouts(BmodScouts *scouts, int count);

/* Frees the camps. */
void bmod_recall_scouts(const BmodScouts *scouts);

/* Climbs on from a top, between rounds. Returns whether it came to rest. */
bool bmod_climb_on(const BmodCamp *camp, BmodPatience patience, BmodFoothold *top);

#endif
