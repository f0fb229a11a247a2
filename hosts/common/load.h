/* hosts/common/load.h: the first step of every command that runs a model. */
#ifndef BMOD_HOSTS_COMMON_LOAD_H
#define BMOD_HOSTS_COMMON_LOAD_H

#include "hosts/common/commands.h"
#include "runtime/fit/saved.h"

#define BMOD_SEED_MAX 4294967295.0

/* For a run that was given none. */
uint64_t bmod_new_seed(void);

/* One file, with no options; or none, if `path` is empty. NULL on failure. */
BmodData *bmod_read_data_file(const BmodModel *model, const char *path, BmodError *error);

/* Reads the data and prepares the model. NULL once the error has been printed. */
BmodInstance *bmod_load(const BmodModel *model, const BmodDataOptions *options, uint64_t seed);
/* Frees the instance and its data. */
void bmod_unload(BmodInstance *instance);

/* Sets `prior` for a model that was compiled without its likelihood, and fails if it is set for one that
 * cannot leave that out. */
bool bmod_settle_prior(const BmodModel *model, bool *prior, BmodError *error);

#endif
