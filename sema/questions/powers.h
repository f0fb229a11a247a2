/* sema/questions/powers.h: what cross-validation needs of a model: a copy in which points can be left out,
 * and the parameters that can be integrated out for them. */
#ifndef BMOD_SEMA_QUESTIONS_POWERS_H
#define BMOD_SEMA_QUESTIONS_POWERS_H

#include "sema/questions/derive.h"

/* A model of its own for one who will change it, from a source that has been checked before. */
TypedModel *model_afresh(Arena *arena, const Source *source, Summing summing);

/* The name of an array of reals that the copy reads as data. */
#define POWERS_NAME "powers__"

/* The copy raises each point's likelihood to a power, so that 0 leaves it out. That of the point with some
 * key in subject number s of `points` is at s * stride + key, from 1. Priors, reductions and lags stay as
 * they are. It spoils `model`, which must be checked afresh for this. NULL on failure. */
TypedModel *model_with_powers(Arena *arena, TypedModel *model, const Derived *points, int64_t stride,
                              BmodError *error);

/* Whether the points are the elements of the program's own log_lik. */
bool points_are_written_out(const Derived *points);

/* The containers among the parameters whose elements have one prior each, and are in no other term but those
 * of the points. */
BmodWords model_leaf_parameters(Arena *arena, TypedModel *model, const Derived *points);

/* Takes out of a short-form model the likelihood of each column whose missing cells are parameters, unless no
 * other would be left. Returns those columns. */
BmodWords model_drop_predictors(Arena *arena, TypedModel *model);

/* Whether an end of some outcome's range depends on the parameters. */
bool model_has_moving_support(Arena *arena, TypedModel *model);

#endif
