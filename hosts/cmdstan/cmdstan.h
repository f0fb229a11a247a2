/* hosts/cmdstan/cmdstan.h: CmdStan's command line, which a built sampler takes besides its own. */
#ifndef BMOD_HOSTS_CMDSTAN_CMDSTAN_H
#define BMOD_HOSTS_CMDSTAN_CMDSTAN_H

#include "hosts/common/options.h"
#include "runtime/data/data.h"

/* `words` are those after the program's name. */
bool bmod_is_cmdstan_line(const BmodWords *words);

/* What one call needs of a model. */
typedef struct {
    const char *data_file; /* or "" */
    bool omits_jacobian, wants_hessian;
} StanNeeds;

typedef struct {
    /* Gives the code and its data, which last as long as the arena. NULL on failure. */
    const BmodModel *(*load)(Arena *arena, const void *context, const StanNeeds *needs, const BmodData **data,
                             BmodError *error);
    const void *context;
    bool has_threads; /* so clients may give one process several chains */
} StanProgram;

/* For a model that was compiled beforehand. */
StanProgram bmod_stan_program_of(const BmodModel *model);

/* Returns the exit status. */
int bmod_run_as_cmdstan(Arena *arena, const StanProgram *program, const BmodWords *words);

#endif
