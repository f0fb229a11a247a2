/* analysis/study/study.h: a model with its data and, usually, a fit of them. Questions about a fit start
 * here. The study, and all that it returns, live as long as the arena that it is made in. */
#ifndef BMOD_ANALYSIS_STUDY_STUDY_H
#define BMOD_ANALYSIS_STUDY_STUDY_H

#include "runtime/fit/fit.h"
#include "runtime/instance.h"
#include "sema/sema.h"

typedef struct StudyCache StudyCache;

typedef struct {
    Arena *arena;
    const char *name; /* the path as given */
    const Source *source;
    TypedModel *model;
    BmodData *data;
    uint64_t seed; /* of the run, on which random transformed data depend */

    /* These are zero for a study of a model alone. */
    const BmodFit *fit;
    const json_t *manifest; /* the fit's */
    BmodDraws *draws;       /* a view of the fit's */
    int64_t n_draws;        /* numbered from 0, chain after chain */
    bool is_prior;          /* run with --prior */
    StudyCache *cache;
} Study;

/* These are NULL on failure. The fit and the source must outlive the arena. */
Study *study_of_fit(Arena *arena, const BmodFit *fit, BmodError *error);
Study *study_open(Arena *arena, const char *directory, BmodError *error);
Study *study_of_model(Arena *arena, const Source *source, BmodDataRequest data, uint64_t seed,
                      BmodError *error);
/* Gives the last a fit that was made from its instance. */
void study_adopt(Study *study, const BmodFit *fit);

/* A fit's model, once its files are known to be unchanged. NULL on failure. */
const Source *fit_source(Arena *arena, const BmodFit *fit, BmodError *error);

/* From now on an exact fit has `count` equally likely draws, each state in proportion to its probability, in
 * place of a draw for each state. Other fits stay as they are. */
void study_equalise(Study *study, int64_t count);

/* The model as the sampler runs it, compiled on first use. NULL on failure. */
const BmodInstance *study_instance(Study *study, BmodError *error);

/* Questions take the parameters on their own scale, laid out as `generate` writes them, in a padded array of
 * this many values. Negative on failure. */
int64_t study_count_parameters(Study *study, BmodError *error);
/* Where that one starts, after study_count_parameters; negative if there is none. */
int64_t study_parameter_offset(const Study *study, const char *name);
/* Those of one draw. Threads may call this at once, after study_count_parameters. */
void study_parameters(const Study *study, int64_t draw, double *parameters);

/* What to add to the sampler's log density to make it that of normalised priors, and of the outcomes as they
 * stand in the data where the model transforms them. Fails, naming the line, where a prior is improper or
 * cannot be normalised, or a term is neither prior nor likelihood. */
bool study_log_normaliser(Study *study, double *log_normaliser, BmodError *error);

/* The marginal prior of one continuous scalar parameter, or of one element. */
typedef struct MarginalPrior MarginalPrior;
/* Fails unless that column's prior is proper and independent of all others, which may be improper. */
MarginalPrior *study_marginal_prior(Study *study, int column, double *lower, double *upper, BmodError *error);
/* The same, but other priors may depend on this one. */
MarginalPrior *study_stated_prior(Study *study, int column, double *lower, double *upper, BmodError *error);
/* Normalised, and -INFINITY outside the bounds. One thread at a time. */
double marginal_prior_log_density(MarginalPrior *prior, double value);

#endif
