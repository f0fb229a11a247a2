/* sema/questions/prior_only.h: a model without its likelihood. */
#ifndef BMOD_SEMA_QUESTIONS_PRIOR_ONLY_H
#define BMOD_SEMA_QUESTIONS_PRIOR_ONLY_H

#include "sema/sema.h"
#include "support/error.h"

/* Changes the model in place, and says so in its schema. A short form whose likelihood is all of
 * rows is left as it is, since its data leave those out instead. Fails, naming the line, if a term is neither
 * prior nor likelihood. */
bool model_drop_likelihood(Arena *arena, TypedModel *model, BmodError *error);

#endif
