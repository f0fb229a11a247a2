/* hosts/cmdstan/arguments.h: the arguments of CmdStan's command line. */
#ifndef BMOD_HOSTS_CMDSTAN_ARGUMENTS_H
#define BMOD_HOSTS_CMDSTAN_ARGUMENTS_H

#include "analysis/approximate/pathfinder.h"
#include "analysis/approximate/variational.h"
#include "hosts/common/options.h"

typedef enum {
    STAN_SAMPLE,
    STAN_OPTIMIZE,
    STAN_LOG_PROB,
    STAN_GENERATE_QUANTITIES,
    STAN_PATHFINDER,
    STAN_LAPLACE,
    STAN_VARIATIONAL,
    STAN_DIAGNOSE,
    STAN_METHOD_COUNT
} StanMethod;

/* In the order of the words of metric=. */
typedef enum { STAN_ANY_METRIC = -1, STAN_DIAG_E, STAN_DENSE_E, STAN_UNIT_E } StanMetric;

/* Settings of CmdStan's own algorithms, which have no counterpart here. They change only the way to an
 * answer, so they are accepted. */
typedef struct {
    double gamma, kappa, t0, stepsize_jitter, init_alpha;
    int64_t init_buffer, term_buffer, window, history_size, adapt_iter;
    int algorithm, adapt_engaged;
} StanIdle;

/* Most fields have CmdStan's names. Each int is 0 or 1, and a file that was not named is NULL. */
typedef struct {
    StanMethod method;
    const char *data_file, *output_file, *profile_file, *diagnostic_file, *init;
    int64_t id, seed, num_threads, refresh, sig_figs;
    int save_cmdstan_config;
    int sole_choice; /* where the arguments go that may only have the value that holds anyway */
    StanIdle idle;

    int64_t num_samples, num_warmup, thin, num_chains, max_depth;
    int save_warmup, engaged, is_fixed_param, save_metric;
    double delta, stepsize;
    StanMetric metric;
    const char *metric_file;

    int64_t iter;
    int jacobian, save_iterations;
    PathSettings path; /* whose tolerances are also those of `optimize` */

    const char *constrained_params, *unconstrained_params, *fitted_params, *mode;

    int64_t num_paths, num_psis_draws;
    int64_t num_draws; /* of a path, or of any other approximation */
    int save_single_paths, psis_resample, calculate_lp;
    VariationalSettings variational;

    double epsilon, error;
} StanArguments;

/* tables.c. An option's name is its path in CmdStan's tree of arguments, with dots. */
const char *bmod_stan_method_name(StanMethod method);
BmodOptionGroup bmod_stan_method_options(StanArguments *arguments);
BmodOptionGroup bmod_stan_common_options(StanArguments *arguments);
StanArguments bmod_stan_defaults(StanMethod method);

/* arguments.c. Fails for a word that is unknown, or that cannot be honoured. */
bool bmod_stan_parse(Arena *arena, const BmodWords *words, StanArguments *arguments, BmodError *error);
/* The last part of an option's path. */
const char *bmod_stan_key(const BmodOption *option);
void bmod_stan_print_help(void);
/* A line on standard error. */
void bmod_stan_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* record.c. The arguments as CmdStan's tree, and as comments for the head of an output. */
json_t *bmod_stan_config(Arena *arena, const StanArguments *arguments);
const char *bmod_stan_comments(Arena *arena, const StanArguments *arguments);
const char *bmod_stan_comment(Arena *arena, const char *key, const char *value);

#endif
