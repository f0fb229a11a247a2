/* runtime/fit/plan.h: what a user may choose about a run, and how a fit's manifest records it. */
#ifndef BMOD_RUNTIME_FIT_PLAN_H
#define BMOD_RUNTIME_FIT_PLAN_H

#include "runtime/sampler/settings.h"
#include "runtime/sampler/start.h"
#include "support/words.h"

#include <jansson.h>

#define BMOD_SEED_MAX 4294967295.0
/* Of draws, of warm-up iterations and of a chain's number. */
enum { BMOD_LARGEST_COUNT = 1000000000 };
enum { BMOD_MOST_THREADS = 10000 };

/* In the order of the words of --method. analysis/approximate/fit.h makes the fits of all but the first. */
typedef enum { BMOD_METHOD_SAMPLE, BMOD_METHOD_PATHFINDER, BMOD_METHOD_LAPLACE } BmodMethod;

typedef struct {
    BmodSamplerSettings sampler;
    int64_t seed; /* for making the instance; negative for a new one */
    int64_t n_chains, first_chain;
    int64_t n_threads;       /* 0: set by the number of cores */
    const char *init;        /* as bmod_start_parse takes it */
    const char *init_values; /* what an earlier run kept of the file that `init` names */
    BmodWords save;
    bool prior;      /* the model and data were made without the likelihood */
    bool is_resumed; /* the chains go on from a fit's files */
    BmodMethod method;
} BmodPlan;

BmodPlan bmod_default_plan(void);
/* A new one, if that is negative. */
uint64_t bmod_choose_seed(int64_t seed);
/* Out of range, if there is none of that name. */
BmodMetricKind bmod_metric_named(const char *name);
/* The manifest's name for a setting that is out of range, or NULL. */
const char *bmod_plan_fault(const BmodPlan *plan);

/* From `init`, or from what an earlier run kept of its file. */
bool bmod_plan_start(Arena *arena, const BmodPlan *plan, const BmodInstance *instance, BmodStart *start,
                     BmodError *error);

/* The manifest's "options". */
json_t *bmod_plan_record(Arena *arena, const BmodPlan *plan, const BmodInstance *instance,
                         const BmodStart *start);
/* The plan of the run that made a sampled fit. After a failure, what was not valid has its default. */
bool bmod_plan_read(Arena *arena, const json_t *manifest, BmodPlan *plan, BmodError *error);

#endif
