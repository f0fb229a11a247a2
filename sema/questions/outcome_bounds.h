/* sema/questions/outcome_bounds.h: the bounds that outcomes put on parameters, as y ~ uniform(0, theta) keeps
 * theta above every y. Beyond them the likelihood is zero, and a sampler that steps there diverges. They are
 * no part of the prior, so only the program that is compiled has them, and it finds them anew from whatever
 * outcomes it is given. */
#ifndef BMOD_SEMA_QUESTIONS_OUTCOME_BOUNDS_H
#define BMOD_SEMA_QUESTIONS_OUTCOME_BOUNDS_H

#include "sema/sema.h"
#include "support/error.h"

/* A copy of a short-form model with those bounds, or the model itself if it has none. NULL on failure. */
TypedModel *model_with_outcome_bounds(Arena *arena, TypedModel *model, BmodError *error);

#endif
