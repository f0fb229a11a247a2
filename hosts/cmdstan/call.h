/* hosts/cmdstan/call.h: one such command line, parsed, and the methods that answer it. */
#ifndef BMOD_HOSTS_CMDSTAN_CALL_H
#define BMOD_HOSTS_CMDSTAN_CALL_H

#include "hosts/cmdstan/arguments.h"
#include "runtime/fit/chain_file.h"
#include "runtime/fit/columns.h"

typedef struct {
    Arena *arena;
    StanArguments arguments;
    const BmodInstance *instance;
} StanCall;

bool bmod_stan_sample(const StanCall *call, BmodError *error);
bool bmod_stan_optimize(const StanCall *call, BmodError *error);
bool bmod_stan_log_prob(const StanCall *call, BmodError *error);
bool bmod_stan_generate_quantities(const StanCall *call, BmodError *error);
bool bmod_stan_pathfinder(const StanCall *call, BmodError *error);
bool bmod_stan_laplace(const StanCall *call, BmodError *error);
bool bmod_stan_variational(const StanCall *call, BmodError *error);
bool bmod_stan_diagnose(const StanCall *call, BmodError *error);

/* points.c. The unconstrained point for a JSON file, or for the last row of a Stan CSV file. NULL on failure.
 */
const double *bmod_stan_read_point(const StanCall *call, const char *path, BmodError *error);

/* With every variable that `run` saves by default. */
BmodColumns bmod_stan_columns(const StanCall *call, BmodLeadingColumns n_leading);

/* output.c. A new file grows as rows are added. An earlier one stays until its replacement is complete. */
/* Not yet open. NULL if that would replace one of the call's inputs, or any file but an earlier output. */
BmodChainFile *bmod_stan_output(const StanCall *call, const char *path, int n_columns, BmodError *error);
/* Comes once all are closed, or the process is about to end. After a failed write none of them is left. */
bool bmod_stan_settle_outputs(BmodChainFile *const *files, int64_t count, bool are_complete,
                              BmodError *error);
/* Opens an output of any method but `sample`, and writes its settings, more `comments` and any header. */
BmodChainFile *bmod_stan_begin_output(const StanCall *call, const char *path, const char *comments,
                                      const BmodWords *names, BmodError *error);
/* Closes and settles that. False if it fails, or was not complete. */
bool bmod_stan_end_output(BmodChainFile *file, bool is_complete, BmodError *error);
/* Writes the settings as JSON, if that was asked for. */
bool bmod_stan_save_config(const StanCall *call, BmodError *error);
/* The same for a chain's metric. */
bool bmod_stan_save_metric(const StanCall *call, int64_t chain, const json_t *metric, BmodError *error);

/* names.c */
/* Fails unless each list of files, such as a.csv,b.csv, has one for each chain. */
bool bmod_stan_check_lists(const StanCall *call, BmodError *error);
/* A chain's file, with chains counted from 0: its own of a list, or else NAME_ID.EXT if there are several
 * chains. They share an input unless the first has such a file. */
const char *bmod_stan_output_name(const StanCall *call, int64_t chain);
const char *bmod_stan_input_name(const StanCall *call, const char *given, int64_t chain);
const char *bmod_stan_config_name(const StanCall *call);
const char *bmod_stan_metric_name(const StanCall *call, int64_t chain);
/* NAME.EXT becomes NAME and the ending. */
const char *bmod_stan_name_beside(Arena *arena, const char *path, const char *ending);
/* Where that chain, or path, starts. */
bool bmod_stan_start(const StanCall *call, int64_t chain, BmodStart *start, BmodError *error);

#endif
