/* runtime/commands/load.h: the first step of every command that runs a model. */
#ifndef BMOD_RUNTIME_COMMANDS_LOAD_H
#define BMOD_RUNTIME_COMMANDS_LOAD_H

#include "runtime/commands.h"
#include "runtime/instance.h"

#define BMOD_SEED_MAX 4294967295.0
#define BMOD_DEFAULT_TARGET_ACCEPT 0.85

/* For a run that was given none. */
uint64_t bmod_new_seed(void);

/* One file, with no options; or none, if `path` is empty. NULL on failure. */
BmodData *bmod_read_data_file(const BmodModel *model, const char *path, BmodError *error);

/* Reads the data and prepares the model. NULL once the error has been printed. */
BmodInstance *bmod_load(const BmodModel *model, const BmodDataOptions *options, uint64_t seed);
/* Frees the instance and its data. */
void bmod_unload(BmodInstance *instance);

/* `names` are those of --save. The second fails if one is not the model's. */
bool bmod_is_saved(const BmodVariable *variable, const BmodWords *names);
bool bmod_check_saved(const BmodInstance *instance, const BmodWords *names, BmodError *error);
/* Whether they include one that is computed only on request. */
bool bmod_saves_optional(const BmodInstance *instance, const BmodWords *names);

/* Sets `prior` for a model that was compiled without its likelihood, and fails if it is set for one that
 * cannot leave that out. */
bool bmod_settle_prior(const BmodModel *model, bool *prior, BmodError *error);

#endif
