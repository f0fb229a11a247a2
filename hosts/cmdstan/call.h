/* hosts/cmdstan/call.h: one such command line, parsed, and the methods that answer it. */
#ifndef BMOD_HOSTS_CMDSTAN_CALL_H
#define BMOD_HOSTS_CMDSTAN_CALL_H

#include "runtime/fit/chain_file.h"
#include "runtime/fit/columns.h"

/* In the order of the words of method=, and of metric=. */
typedef enum { STAN_SAMPLE, STAN_OPTIMIZE, STAN_LOG_PROB, STAN_GENERATE_QUANTITIES } StanMethod;
typedef enum { STAN_ANY_METRIC = -1, STAN_DIAG_E, STAN_DENSE_E, STAN_UNIT_E } StanMetric;

/* The fields have CmdStan's names. Each int is 0 or 1. */
typedef struct {
    StanMethod method;
    const char *data_file, *output_file, *profile_file, *init;
    int64_t id, seed, num_threads, refresh, sig_figs;
    int sole_choice; /* where the arguments go that may only have the value that holds anyway */

    int64_t num_samples, num_warmup, thin, num_chains, max_depth;
    int save_warmup, engaged, is_fixed_param;
    double delta, stepsize; /* the latter is 0 if not given */
    StanMetric metric;
    const char *metric_file;

    int64_t iter;
    int jacobian, save_iterations;
    double tol_obj, tol_rel_obj, tol_grad, tol_rel_grad, tol_param;

    const char *constrained_params, *unconstrained_params, *fitted_params;
} StanArguments;

/* Fails for a word that is unknown, or that cannot be honoured. */
bool bmod_stan_parse(Arena *arena, const BmodWords *words, StanArguments *arguments, BmodError *error);
void bmod_stan_print_help(void);

typedef struct {
    Arena *arena;
    StanArguments arguments;
    const BmodInstance *instance;
} StanCall;

bool bmod_stan_sample(const StanCall *call, BmodError *error);
bool bmod_stan_optimize(const StanCall *call, BmodError *error);
bool bmod_stan_log_prob(const StanCall *call, BmodError *error);
bool bmod_stan_generate_quantities(const StanCall *call, BmodError *error);

/* With every variable that `run` saves by default. */
BmodColumns bmod_stan_columns(const StanCall *call, BmodLeadingColumns n_leading);

/* output.c. A new file grows as rows are added. An earlier one stays until its replacement is complete. */
/* Not yet open. NULL if that would replace one of the call's inputs, or any file but an earlier output. */
BmodChainFile *bmod_stan_output(const StanCall *call, const char *path, int n_columns, BmodError *error);
/* Comes once all are closed, or the process is about to end. After a failed write none of them is left. */
bool bmod_stan_settle_outputs(BmodChainFile *const *files, int64_t count, bool are_complete,
                              BmodError *error);
/* Opens the call's one output, and writes all that comes before its rows. */
BmodChainFile *bmod_stan_begin_output(const StanCall *call, const char *method, const char *comments,
                                      const BmodWords *names, BmodError *error);
/* Closes and settles that. False if it fails, or was not complete. */
bool bmod_stan_end_output(BmodChainFile *file, bool is_complete, BmodError *error);

/* names.c */
/* Fails unless each list of files, such as a.csv,b.csv, has one for each chain. */
bool bmod_stan_check_lists(const StanCall *call, BmodError *error);
/* A chain's file, with chains counted from 0: its own of a list, or else NAME_ID.EXT if there are several
 * chains. They share an input unless the first has such a file. */
const char *bmod_stan_output_name(const StanCall *call, int64_t chain);
const char *bmod_stan_input_name(const StanCall *call, const char *given, int64_t chain);

#endif
