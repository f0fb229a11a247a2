/* runtime/sampler/map.h: exact changes of variables that make a posterior easier to sample.
 *
 * A walker has a stack of maps, one of each kind. Each has inner coordinates, which are the model's or those
 * of the map below, and outer ones. */
#ifndef BMOD_RUNTIME_SAMPLER_MAP_H
#define BMOD_RUNTIME_SAMPLER_MAP_H

#include "runtime/instance.h"
#include "runtime/sampler/stream.h"

/* From the model outwards. walker.c lists their kinds. */
enum { BMOD_WHITENING, BMOD_CENTRING, BMOD_BENDS, BMOD_MAP_COUNT };

typedef struct BmodWalker BmodWalker;
typedef struct BmodMapKind BmodMapKind;

/* Its arrays are padded, as a model requires. */
typedef struct {
    double *position, *gradient;
    double log_density, energy;
} BmodPoint;

/* What maps learn from. Only the positions and gradients count. */
typedef struct {
    const BmodPoint *draws; /* the current point, and then earlier draws, the latest first */
    int count;
    int n_recent;      /* of the earlier draws, those to learn from; the rest are only rewritten */
    int64_t iteration; /* of warm-up */
    bool is_settled;   /* they show the posterior, and not just the way to it */
} BmodHistory;

/* The head of each kind's own struct. */
typedef struct {
    const BmodMapKind *kind;
    bool is_active;      /* otherwise it is the identity, and is never called on to map */
    double log_jacobian; /* at the latest point placed, constants included */
    int64_t next_lesson; /* the iteration from which it is due to learn again */
} BmodMap;

struct BmodMapKind {
    /* An inactive one. `release` may be NULL. */
    BmodMap *(*make)(Arena *arena, BmodEvaluator *evaluator);
    void (*release)(BmodMap *map);

    /* Returns the inner position for an outer one, good until the next call, and sets `log_jacobian`. */
    const double *(*place)(BmodMap *map, const double *position);
    /* Takes the log density's gradient at that point from inner coordinates to outer, the Jacobian's
     * included. */
    void (*chain)(BmodMap *map, double *gradient);

    /* These rewrite a position and its gradient: from inner coordinates to outer, and back. */
    void (*apply)(BmodMap *map, double *position, double *gradient);
    void (*undo)(BmodMap *map, double *position, double *gradient);

    /* Given draws in inner coordinates: chooses the map, sets `is_active`, and applies it to them. It may
     * evaluate the walker, in which no map over it is active meanwhile. */
    void (*learn)(BmodMap *map, BmodWalker *walker, const BmodHistory *history);
    /* By what share warm-up must grow between lessons. */
    double rest;
    /* Replaces the guesses at the spreads of inner coordinates where it knows the outer ones. May be NULL. */
    void (*guess_spreads)(const BmodMap *map, double *spreads);

    /* Saves or restores what it has learnt, and `is_active`. */
    void (*exchange)(BmodMap *map, BmodStateStream *stream);
};

#endif
