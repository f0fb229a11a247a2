/* hosts/common/load.h: the first step for a model that was compiled beforehand. */
#ifndef BMOD_HOSTS_COMMON_LOAD_H
#define BMOD_HOSTS_COMMON_LOAD_H

#include "hosts/common/commands.h"
#include "runtime/fit/saved.h"

/* One file, with no options; or none, if `path` is empty. NULL on failure. */
BmodData *bmod_read_data_file(const BmodModel *model, const char *path, BmodError *error);

/* Reads the data and prepares the model, with a new seed if that is negative. NULL on failure. */
BmodInstance *bmod_load(Arena *arena, const BmodModel *model, const BmodDataOptions *options, int64_t seed,
                        BmodError *error);

/* Sets `prior` for a model that was compiled without its likelihood, and fails if it is set for one that
 * cannot leave that out. */
bool bmod_settle_prior(const BmodModel *model, bool *prior, BmodError *error);

/* Where Stan's own interfaces send what a model prints; a value for bmod_printer. */
void bmod_print_to_stdout(const char *text, size_t length);

#endif
