/* runtime/fit/saved.h: which of a model's variables a fit keeps. */
#ifndef BMOD_RUNTIME_FIT_SAVED_H
#define BMOD_RUNTIME_FIT_SAVED_H

#include "runtime/instance.h"
#include "support/words.h"

/* `names` are those of --save. The second fails if one is not the model's. */
bool bmod_is_saved(const BmodVariable *variable, const BmodWords *names);
bool bmod_check_saved(const BmodInstance *instance, const BmodWords *names, BmodError *error);
/* Whether they include one that is computed only on request. */
bool bmod_saves_optional(const BmodInstance *instance, const BmodWords *names);

#endif
