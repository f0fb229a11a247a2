/* analysis/mode/optimum.h: the highest of several modes, with standard errors from the curvature there. */
#ifndef BMOD_ANALYSIS_MODE_OPTIMUM_H
#define BMOD_ANALYSIS_MODE_OPTIMUM_H

#include "analysis/mode/mode.h"
#include "support/words.h"

typedef struct {
    int64_t n_starts; /* 0: set by the model's size */
    const char *init;
    BmodWords save;
    bool jacobian; /* the caller compiles the model to match */
} OptimumRequest;

typedef struct {
    const char *name;
    double value, error;
} PointEstimate;

typedef struct {
    Arena *arena, *mode_arena;
    const BmodInstance *instance;
    const OptimumRequest *options;
    BmodEvaluator *evaluator;
    BmodMaximum mode;
    int64_t n_starts, n_agreeing;
    double highest, lowest_maximum; /* among all the starts */
    LIST(PointEstimate) estimates;
    BmodWords warnings;
} Optimum;

/* NULL on failure. A search that stops short of a maximum is none. */
const Optimum *find_optimum(Arena *arena, const BmodInstance *instance, const OptimumRequest *options,
                            BmodError *error);
/* The same, without the estimates. */
Optimum *find_highest_mode(Arena *arena, const BmodInstance *instance, const OptimumRequest *options,
                           BmodError *error);
/* Where there is no maximum, the parameters that are most to blame. */
const char *optimum_culprits(const Optimum *it);
/* If not, the error says where the search stopped, and what to try. */
bool optimum_is_maximum(const Optimum *it, BmodError *error);

#endif
