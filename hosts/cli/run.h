/* hosts/cli/run.h: `bmod run`, for the commands that end by fitting a model. */
#ifndef BMOD_HOSTS_CLI_RUN_H
#define BMOD_HOSTS_CLI_RUN_H

#include "hosts/cli/compile.h"
#include "hosts/common/commands.h"

typedef struct {
    BmodRunOptions run;
    BmodDataOptions data; /* the caller sets `paths` */
    CompileOptions compiling;
} RunRequest;

enum { RUN_OPTION_GROUPS = 3 };

/* Sets the defaults, and fills in that many groups for a BmodCommand. */
void run_option_groups(RunRequest *request, BmodOptionGroup *groups);

/* Compiles the model, fits it and prints the summary. Returns the exit status. `command` is the name for
 * usage errors. */
int run_model_file(Arena *arena, const char *command, const char *path, RunRequest *request);

#endif
