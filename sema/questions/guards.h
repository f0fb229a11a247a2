/* sema/questions/guards.h: a model's `reject` statements, and the bounds of its transformed parameters. */
#ifndef BMOD_SEMA_QUESTIONS_GUARDS_H
#define BMOD_SEMA_QUESTIONS_GUARDS_H

#include "sema/sema.h"

/* Whether it has some, and none reads an outcome. One that does makes the outcome impossible, which is a
 * likelihood of zero and no bound on the prior. */
bool guards_bound_prior(Arena *arena, TypedModel *model);

#endif
