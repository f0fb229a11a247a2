/* runtime/sampler/effort.h: how long a chain warms up, and how many transitions it makes for each draw.
 *
 * Warm-up is a sequence of stages. Those that adapt come first; trials follow, with the tuning fixed. The end
 * of each is watched, and decides the next. docs/sampler.md has the rules and the bound on the work. */
#ifndef BMOD_RUNTIME_SAMPLER_EFFORT_H
#define BMOD_RUNTIME_SAMPLER_EFFORT_H

#include "runtime/sampler/settings.h"
#include "runtime/sampler/walker.h"

typedef enum { BMOD_STAGE_ADAPT, BMOD_STAGE_TRY, BMOD_STAGE_DRAW } BmodStageKind;

typedef struct {
    BmodStageKind kind;
    int64_t length; /* in transitions; 0 for drawing */
    int64_t thin;   /* transitions for each draw, as far as is known */
} BmodStage;

typedef struct BmodEffort BmodEffort;

/* The first stage adapts for settings->n_warmup. */
BmodEffort *bmod_effort_new(BmodWalker *walker, const BmodSamplerSettings *settings);
/* For a chain that is tuned already: its first stage is a trial. */
void bmod_effort_skip_adapting(BmodEffort *effort);
void bmod_effort_free(BmodEffort *effort);

/* After each transition, given how many the stage has left. `position` is in the model's coordinates. */
void bmod_effort_watch(BmodEffort *effort, int64_t n_left, const double *position);

/* When it has none left. */
BmodStage bmod_effort_next_stage(BmodEffort *effort);

#endif
