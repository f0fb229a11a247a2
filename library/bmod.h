/* bmod.h: Bayesian models from C. Link with `pkg-config --cflags --libs bmod`.
 *
 * Each question is the command of that name, and its options mean what the command's do.
 * - A function that fails returns NULL or false, and fills in `error`, which must not be NULL.
 * - Zero in a field of options is the default, and NULL stands for options that are all zero.
 * - BmodTexts end with NULL, and NULL is an empty one. A number that is undefined is NaN.
 * - Arguments are never kept. A result depends on nothing else, and lasts until bmod_free or bmod_close.
 * - Programs and fits never change, so threads may share them.
 * The library prints nothing and installs no handler. It ends the process only if the system refuses it
 * memory for its own work. */
#ifndef BMOD_H
#define BMOD_H

#include "abi/source.h"
#include "support/error_record.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef const char *const *BmodTexts;

const char *bmod_version(void);
/* Frees a program, or the answer to any question. */
void bmod_free(const void *result);
/* Where every model's `print` goes, a line at a time and from any thread. At first it goes nowhere. */
void bmod_on_print(void (*print)(const char *text, size_t length));

/* ---- Models and data ---- */

typedef struct {
    const BmodSource *sources; /* in memory */
    int n_sources;
    BmodTexts paths;         /* of CSV and JSON files */
    BmodTexts set, bind, na; /* as in "n=10" */
    const char *encoding;
    char decimal; /* '.' or ',' */
    bool drop_missing;
} BmodInput;

typedef struct {
    const char *text; /* in the short or the block form */
    BmodInput data;
    const char *name; /* for messages; "model" */
    bool prior;       /* leave out the likelihood */
} BmodProblem;

/* A model, compiled for its data. */
typedef struct {
    BmodTexts warnings, notes;
    struct BmodCompiled *compiled;
} BmodProgram;

const BmodProgram *bmod_compile(const BmodProblem *problem, BmodError *error);

typedef struct {
    const char *family, *link;
    BmodTexts prior_for, reference;
} BmodFormulaOptions;

typedef struct {
    const char *text; /* to compile with the same data */
    BmodTexts warnings;
} BmodFormulaAnswer;

const BmodFormulaAnswer *bmod_formula(const char *formula, const BmodInput *data,
                                      const BmodFormulaOptions *options, BmodError *error);

/* ---- Fits ---- */

typedef struct BmodFit BmodFit;

/* `hear` is called as work goes on, on any of its threads but never on two at once. Returning false cancels
 * the work, which then fails; it is not called again. */
typedef struct {
    bool (*hear)(void *context, const char *phase, double share);
    void *context;
} BmodListener;

/* Zeros are no defaults here, so start from bmod_usual_sampling. NULL stands for that. */
typedef struct {
    int64_t seed; /* negative for a new one */
    int64_t chains, first_chain, draws, warmup, thin, max_depth, threads;
    double target_accept;
    const char *metric, *init;
    bool as_written;
    BmodTexts save;
    BmodListener listener;
    const char *method; /* for bmod_sample alone: NULL, "sample", "pathfinder" or "laplace" */
} BmodSampling;

BmodSampling bmod_usual_sampling(void);

/* The fit is in memory, with its own copy of the model and data. */
const BmodFit *bmod_sample(const BmodProgram *program, const BmodSampling *options, BmodError *error);
/* For a fit that bmod_sample made. With `force`, it replaces an earlier fit, but nothing else. */
bool bmod_save(const BmodFit *fit, const char *directory, bool force, BmodError *error);
/* One directory gives a whole fit. CSV files, or several paths, are pooled as draws without a model. */
const BmodFit *bmod_open(BmodTexts paths, BmodError *error);
void bmod_close(const BmodFit *fit);

typedef struct {
    int n_chains, n_columns;
    int64_t seed;          /* negative for draws without a model */
    bool is_exact;         /* then it has one chain, with a row for each state */
    const double *weights; /* those states' probabilities */
} BmodOutline;

BmodOutline bmod_outline(const BmodFit *fit);

/* One chain's draws of one value, in the fit's own memory: draw i is values[i * stride]. */
typedef struct {
    const char *name; /* "a[north]", "lp__" */
    const double *values;
    int64_t count, stride;
} BmodTrack;

/* Both count from 0. All zeros if there is no such chain or column. */
BmodTrack bmod_track(const BmodFit *fit, int chain, int column);
/* -1 if there is none. */
int bmod_find_column(const BmodFit *fit, const char *name);

typedef struct {
    const char *json; /* what its fit.json holds, such as the variables' sizes and levels */
} BmodManifestAnswer;

/* Fails for draws without a model. */
const BmodManifestAnswer *bmod_manifest(const BmodFit *fit, BmodError *error);

/* The points of one outcome, or of several that share their rows. */
typedef struct {
    const char *outcome;
    int64_t n_points;
    const int64_t *places; /* each point's row, from 1 */
    const double *values;  /* point after point, each with every draw of every chain */
} BmodLogLikelihoodRow;

typedef struct {
    const BmodLogLikelihoodRow *rows;
    int n_rows;
    int64_t n_draws;
} BmodLogLikelihoodAnswer;

/* Derived from the model, for other programs' cross-validation. */
const BmodLogLikelihoodAnswer *bmod_log_likelihood(const BmodFit *fit, BmodError *error);

/* ---- Questions about fits ---- */

typedef struct {
    double mass;             /* 0.95 */
    const double *quantiles; /* to give, beside the median and the ends of the interval */
    int n_quantiles;
} BmodIntervals;

typedef struct {
    const char *name;
    double mean, sd, median, mode;
    double lower, upper, hdi_lower, hdi_upper; /* the first two are the central interval's */
    double rhat, ess_bulk, ess_tail, mcse_mean, mcse_sd;
    const double *quantiles; /* in the order asked */
} BmodEstimateRow;

typedef struct {
    BmodTexts variables;
    BmodIntervals intervals;
    bool r_squared;
} BmodSummaryOptions;

typedef struct {
    const BmodEstimateRow *rows;
    int n_rows;
    int64_t n_divergent;
    BmodTexts warnings;
} BmodSummaryAnswer;

const BmodSummaryAnswer *bmod_summary(const BmodFit *fit, const BmodSummaryOptions *options,
                                      BmodError *error);

typedef struct {
    BmodIntervals intervals;
    const double *rope; /* its two ends */
} BmodHypothesisOptions;

/* There is a row for each element of each expression. */
typedef struct {
    const char *expression, *name;
    double probability, mcse;        /* of a condition, of a point, or of a quantity's lying in the ROPE */
    double bayes_factor;             /* of a point, as in "delta == 0" */
    const BmodEstimateRow *estimate; /* of a quantity; else NULL */
} BmodHypothesisRow;

typedef struct {
    const BmodHypothesisRow *rows;
    int n_rows;
    BmodTexts warnings;
} BmodHypothesisAnswer;

const BmodHypothesisAnswer *bmod_hypothesis(const BmodFit *fit, BmodTexts expressions,
                                            const BmodHypothesisOptions *options, BmodError *error);

typedef struct {
    BmodInput data;    /* new rows */
    const char *along; /* "x", or "x,g" */
    double mass;
    const uint32_t *seed; /* the fit's */
    bool mean, missing, new_levels, hdi, draws;
    bool probabilities, link, survival, average;
    const double *times;
    int n_times;
    BmodTexts values, by;
    const char *weights, *groups;
} BmodPredictOptions;

/* A level or a name, and else NULL; a number, and else NaN. A category has its number too. */
typedef struct {
    const char *text;
    double number;
} BmodPlace;

typedef struct {
    const char *outcome, *level; /* the second, and the next, repeat the first of `places` */
    double place;
    double observed, mean, sd, lower, median, upper;
    const BmodPlace *places; /* one for each of the answer's keys */
    const char *censored;    /* "none"; or "right", "left" or "interval", where `observed` is only a limit */
    double observed_upper;   /* of an interval */
    double log_score;
    double p_positive, below_rope, in_rope, above_rope; /* of an effect */
} BmodPredictRow;

typedef struct {
    const BmodPredictRow *rows;
    int64_t n_rows, n_draws;
    const double *draws; /* if they were asked for: each has a value for every row */
    BmodTexts warnings, notes;
    BmodTexts keys; /* what tells the rows apart: "row", "contrast", columns, "category" or "beyond" */
} BmodPredictAnswer;

const BmodPredictAnswer *bmod_predict(const BmodFit *fit, const BmodPredictOptions *options,
                                      BmodError *error);

typedef struct {
    BmodPredictOptions average; /* the rows, and what is averaged over them; its `values` are the column's */
    bool pairs, ratio, odds_ratio;
    const double *rope; /* its two ends */
} BmodEffectsOptions;

const BmodPredictAnswer *bmod_effects(const BmodFit *fit, const char *column,
                                      const BmodEffectsOptions *options, BmodError *error);

/* In this and the next, there is a row for each fit, in the order given. */
typedef struct {
    int rank; /* 1 for the best */
    double elpd_loo, se, p_loo, elpd_diff, se_diff, weight, elpd_waic, p_waic;
    int64_t n_points, n_unreliable;
    const double *pointwise_elpd_loo, *pareto_k; /* k is minus infinity where a point is exact */
} BmodCompareRow;

typedef struct {
    const BmodCompareRow *rows;
    BmodTexts warnings, notes;
} BmodCompareAnswer;

const BmodCompareAnswer *bmod_compare(const BmodFit *const *fits, int n_fits, BmodError *error);

typedef struct {
    int64_t folds, after;
    const char *leave_out, *future, *data;
    uint32_t seed;
    const int64_t *refits;
    bool no_mending;
    BmodListener listener;
} BmodCompareOptions;

/* The same with the command's options. Under any scheme, the scores are those named elpd_loo. */
const BmodCompareAnswer *bmod_compare_with(const BmodFit *const *fits, int n_fits,
                                           const BmodCompareOptions *options, BmodError *error);

typedef struct {
    double log_evidence, error; /* the error is 0 if it is exact */
    double log_bayes_factor;    /* against the last fit */
    double probability;
} BmodEvidenceRow;

typedef struct {
    const BmodEvidenceRow *rows;
    BmodTexts warnings, notes;
} BmodEvidenceAnswer;

/* `prior_odds` has a number for each fit, or is NULL. */
const BmodEvidenceAnswer *bmod_evidence(const BmodFit *const *fits, int n_fits, const double *prior_odds,
                                        BmodError *error);

typedef struct {
    const char *name, *diagnosis;
    double prior, likelihood; /* how far the posterior moves as each is strengthened */
} BmodSensitivityRow;

typedef struct {
    const BmodSensitivityRow *rows;
    int n_rows;
    BmodTexts warnings;
} BmodSensitivityAnswer;

const BmodSensitivityAnswer *bmod_sensitivity(const BmodFit *fit, BmodTexts variables, BmodError *error);

typedef struct {
    const char *name; /* of a constant or a single datum */
    const double *values;
    int n_values;
    BmodTexts variables;
    BmodListener listener;
} BmodVaryOptions;

typedef struct {
    const BmodEstimateRow *estimates;
    int n_estimates;
    double log_evidence, error, log_bayes_factor; /* the last is against the first value */
} BmodVaryRow;

typedef struct {
    const BmodVaryRow *rows; /* one for each value */
    BmodTexts warnings, notes;
} BmodVaryAnswer;

/* `sensitivity --vary`. */
const BmodVaryAnswer *bmod_vary(const BmodFit *fit, const BmodVaryOptions *options, BmodError *error);

typedef struct {
    const char *html;
    BmodTexts verdicts, warnings; /* one of the first for each fit */
} BmodReportAnswer;

const BmodReportAnswer *bmod_report(const BmodFit *const *fits, int n_fits, BmodTexts variables,
                                    BmodError *error);

/* ---- Questions about models ---- */

typedef struct {
    BmodTexts truths, variables; /* the first as in "b=0.5" */
    int64_t simulations;
    bool observed;
    const BmodSampling *sampling; /* with 0 chains, or if NULL, as many as the command runs */
} BmodCalibrateOptions;

typedef struct {
    const char *name;
    double truth, mean, sd, bias, rmse, coverage_50, coverage_80, coverage_95;
    double p_value;    /* that its ranks are uniform, where no truth was given */
    const char *fault; /* NULL unless it fails that test */
} BmodCalibrateRow;

typedef struct {
    const BmodCalibrateRow *rows;
    int n_rows;
    int64_t seed, n_simulations, n_failed;
    bool is_inconclusive;
    BmodTexts warnings, notes;
} BmodCalibrateAnswer;

/* The data need not have the outcomes. */
const BmodCalibrateAnswer *bmod_calibrate(const BmodProblem *problem, const BmodCalibrateOptions *options,
                                          BmodError *error);

typedef struct {
    BmodCalibrateOptions calibration;
    BmodTexts hypotheses;
    double level;
    const double *rope;  /* two ends */
    const char *unit;    /* the NAME of --sizes; NULL for rows */
    const double *sizes; /* with none, the data's own */
    int n_sizes;
    const BmodFit *pilot;
} BmodPowerOptions;

typedef struct {
    const char *hypothesis;
    double size, share, lower, upper, probability, sd; /* the share is the power or the assurance */
} BmodPowerRow;

typedef struct {
    const BmodPowerRow *rows; /* size by size */
    int n_rows;
    int64_t seed;
    bool is_inconclusive;
    BmodTexts warnings, notes;
} BmodPowerAnswer;

/* `calibrate` with hypotheses. */
const BmodPowerAnswer *bmod_power(const BmodProblem *problem, const BmodPowerOptions *options,
                                  BmodError *error);

typedef struct {
    int64_t starts;
    const uint32_t *seed; /* 1 */
    const char *init;
    BmodTexts save;
    bool jacobian;
} BmodOptimizeOptions;

typedef struct {
    const char *name;
    double estimate, se;
} BmodOptimizeRow;

typedef struct {
    const BmodOptimizeRow *rows;
    int n_rows;
    double log_density;
    BmodTexts warnings;
} BmodOptimizeAnswer;

/* Fails unless it finds a maximum. */
const BmodOptimizeAnswer *bmod_optimize(const BmodProgram *program, const BmodOptimizeOptions *options,
                                        BmodError *error);

typedef struct {
    const double *log_densities, *gradients; /* point after point */
} BmodLogpAnswer;

/* At unconstrained points, one after another. Each has the `dimension` that bmod_check gives. */
const BmodLogpAnswer *bmod_logp(const BmodProgram *program, const double *points, int64_t dimension,
                                int n_points, BmodError *error);

typedef struct {
    const char *name, *role, *shape, *support; /* the last may be NULL */
} BmodNameRow;

typedef struct {
    const BmodNameRow *rows;
    int n_rows;
    int64_t dimension, n_checked; /* of the gradient; both are -1 if a model has not been given its data */
    BmodTexts warnings, notes;
} BmodCheckAnswer;

/* Fails for a fault in the model, its data or its gradient. */
const BmodCheckAnswer *bmod_check(const BmodProblem *problem, BmodError *error);

typedef struct {
    BmodIntervals intervals;
    const double *at;
    int n_at;
    const double *between;                     /* two ends */
    const double *match_levels, *match_values; /* a quantile for each unknown */
    int n_matches;
    int64_t draws;
    const uint32_t *seed; /* a new one */
} BmodDistOptions;

typedef struct {
    BmodEstimateRow estimate; /* without the diagnostics of draws */
    double skewness, excess_kurtosis, log_between;
    const double *log_density, *log_below, *log_above; /* for each of `at` */
    BmodTexts unknowns;
    const double *solved, *draws;
    BmodTexts warnings;
} BmodDistAnswer;

/* Of a distribution as it is written after '~'. */
const BmodDistAnswer *bmod_dist(const char *distribution, const BmodDistOptions *options, BmodError *error);

#ifdef __cplusplus
}
#endif

#endif
