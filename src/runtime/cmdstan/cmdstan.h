/* runtime/cmdstan/cmdstan.h: CmdStan's command line, which a built sampler takes besides its own. */
#ifndef BMOD_RUNTIME_CMDSTAN_CMDSTAN_H
#define BMOD_RUNTIME_CMDSTAN_CMDSTAN_H

#include "runtime/model.h"
#include "runtime/options.h"

/* `words` are those after the program's name. */
bool bmod_is_cmdstan_line(const BmodWords *words);
/* Returns the exit status. */
int bmod_run_as_cmdstan(Arena *arena, const BmodModel *model, const BmodWords *words);

#endif
