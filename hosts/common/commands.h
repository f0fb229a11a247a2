/* hosts/common/commands.h: the commands that run a compiled model. A built sampler has only `run`.
 *
 * Each bmod_*_options function sets the defaults in `values` and returns the group that fills them in, for a
 * BmodCommand. Each bmod_command_* function prints its own results and errors, and returns the exit status.
 * commands/run_options.c shows the whole pattern. */
#ifndef BMOD_HOSTS_COMMON_COMMANDS_H
#define BMOD_HOSTS_COMMON_COMMANDS_H

#include "abi/model.h"
#include "hosts/common/options.h"
#include "runtime/data/options.h"
#include "runtime/sampler/settings.h"

#include <jansson.h>

typedef struct {
    BmodSamplerSettings sampler;
    const char *output;
    int64_t seed; /* negative: a new one */
    int64_t n_chains, first_chain;
    int64_t n_threads; /* 0: set by the number of cores */
    const char *init;
    const char *resume;      /* the fit to go on with, or NULL */
    const char *init_values; /* what that fit kept of the file that `init` names */
    BmodWords save;
    bool prior, quiet, force, strict, json;
} BmodRunOptions;

typedef struct {
    const char *at;
    int64_t repeat, seed;
    bool json;
} BmodLogpOptions;

typedef struct {
    int64_t n_starts; /* 0: set by the model's size */
    int64_t seed;
    const char *init;
    BmodWords save;
    bool jacobian; /* the caller compiles the model to match */
    bool json;
} BmodOptimizeOptions;

BmodOptionGroup bmod_data_options(BmodDataOptions *values);
BmodOptionGroup bmod_run_options(BmodRunOptions *values);
BmodOptionGroup bmod_resume_options(BmodRunOptions *values); /* sets no defaults */
BmodOptionGroup bmod_logp_options(BmodLogpOptions *values);
BmodOptionGroup bmod_optimize_options(BmodOptimizeOptions *values);

/* NULL once the error has been printed. */
BmodData *bmod_read_data(const BmodSchema *schema, const BmodDataOptions *options);

/* For a command line with --resume, parsed with `given`: fills in the options and data from the fit, and any
 * `model_name` that is not NULL. Returns an exit status. */
int bmod_plan_resume(Arena *arena, const BmodCommand *command, const BmodWords *operands,
                     BmodRunOptions *options, BmodDataOptions *data, const char **model_name);

/* A built sampler's own command line, parsed and run. */
int bmod_run_command_line(Arena *arena, const BmodModel *model, int argc, char **argv);

int bmod_command_run(const BmodModel *model, const BmodDataOptions *files, const BmodRunOptions *requested);
int bmod_command_logp(const BmodModel *model, const BmodDataOptions *data, const BmodLogpOptions *options);
int bmod_command_optimize(const BmodModel *model, const BmodDataOptions *data,
                          const BmodOptimizeOptions *options);

/* The part of `check` that needs data: sizes, and the gradient against finite differences. With a `report`,
 * it prints no results but adds "dimension", "sizes" and "gradient" to that object. */
int bmod_command_check(const BmodModel *model, const BmodDataOptions *data, json_t *report);

#endif
