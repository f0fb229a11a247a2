/* hosts/cmdstan/cmdstan.h: CmdStan's command line, which a built sampler takes besides its own. */
#ifndef BMOD_HOSTS_CMDSTAN_CMDSTAN_H
#define BMOD_HOSTS_CMDSTAN_CMDSTAN_H

#include "abi/model.h"
#include "hosts/common/options.h"

/* `words` are those after the program's name. */
bool bmod_is_cmdstan_line(const BmodWords *words);
/* Returns the exit status. */
int bmod_run_as_cmdstan(Arena *arena, const BmodModel *model, const BmodWords *words);

#endif
