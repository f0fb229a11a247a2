/* hosts/common/commands.h: what `bmod` and built samplers share: reading data, and `run`.
 *
 * Each bmod_*_options function sets the defaults in `values` and returns the group that fills them in, for a
 * BmodCommand. A function that returns an int or NULL has printed its own errors, and an int is the exit
 * status. */
#ifndef BMOD_HOSTS_COMMON_COMMANDS_H
#define BMOD_HOSTS_COMMON_COMMANDS_H

#include "abi/model.h"
#include "hosts/common/options.h"
#include "runtime/data/options.h"
#include "runtime/fit/plan.h"

typedef struct {
    BmodPlan plan;
    const char *output;
    const char *resume; /* the fit to go on with, or NULL */
    bool quiet, force, strict, json;
} BmodRunOptions;

BmodOptionGroup bmod_data_options(BmodDataOptions *values);
BmodOptionGroup bmod_run_options(BmodRunOptions *values);
BmodOptionGroup bmod_resume_options(BmodRunOptions *values); /* sets no defaults */

/* For a command line with --resume, parsed with `given`: fills in the options and data from the fit, and any
 * `model_name` that is not NULL. */
int bmod_plan_resume(Arena *arena, const BmodCommand *command, const BmodWords *operands,
                     BmodRunOptions *options, BmodDataOptions *data, const char **model_name);

/* A built sampler's own command line, parsed and run. */
int bmod_run_command_line(Arena *arena, const BmodModel *model, int argc, char **argv);

/* `files` are where the instance's data came from. */
int bmod_command_run(Arena *arena, BmodInstance *instance, const BmodDataOptions *files,
                     const BmodRunOptions *options);

/* Ends the results, and prints the warnings after them. */
int bmod_finish_with_warnings(const BmodWords *warnings, bool strict);

#endif
