/* runtime/sampler/start.h: the point that a chain starts from. */
#ifndef BMOD_RUNTIME_SAMPLER_START_H
#define BMOD_RUNTIME_SAMPLER_START_H

#include "runtime/sampler/walker.h"

typedef struct {
    double radius;  /* unconstrained values are uniform within this distance of zero */
    double *values; /* NULL, or laid out as `generate` writes them, with NaN wherever none was given */
} BmodStart;

extern const BmodStart bmod_default_start;

/* From the argument of --init: NULL, a radius, or a data file that holds some of the parameters. */
bool bmod_start_parse(Arena *arena, const BmodInstance *instance, const char *argument, BmodStart *start,
                      BmodError *error);

/* Sets the values from data that were loaded with no schema. */
bool bmod_start_from_data(Arena *arena, const BmodInstance *instance, const BmodData *file, BmodStart *start,
                          BmodError *error);

/* Whether it gives every parameter a value. */
bool bmod_start_is_whole(const BmodInstance *instance, const BmodStart *start);

/* The unconstrained point for a start, or a file, that gives every parameter. */
bool bmod_start_as_given(BmodEvaluator *evaluator, const BmodStart *start, double *point, BmodError *error);
bool bmod_read_point(BmodEvaluator *evaluator, const char *path, double *point, BmodError *error);

/* Copies a variable from a data file to `out`, laid out as `generate` writes it. */
bool bmod_read_variable(Arena *arena, const BmodData *file, const BmodVariable *variable, double *out,
                        BmodError *error);

/* Finds a point where the density and gradient are finite. Adds to `n_gradients`. */
bool bmod_start_find(BmodEvaluator *evaluator, BmodRandom *random, const BmodStart *start, double *point,
                     int64_t *n_gradients, BmodError *error);
/* The same for a walker with no active map, and completes the point. */
bool bmod_start_point(BmodWalker *walker, const BmodStart *start, BmodPoint *point, BmodError *error);

#endif
