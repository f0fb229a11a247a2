/* analysis/study/question.h: programs derived from the terms of a study's model, compiled in memory. Each
 * maps one value of the parameters to an answer of a fixed size. A model that cannot answer is refused, with
 * the line that prevents it. */
#ifndef BMOD_ANALYSIS_STUDY_QUESTION_H
#define BMOD_ANALYSIS_STUDY_QUESTION_H

#include "analysis/study/observation.h"
#include "analysis/study/study.h"
#include "sema/questions/expectation.h"

typedef enum {
    ASK_TOTALS,      /* the log prior up to a constant; the log likelihood; and the part of the first whose
                      * arguments depend on parameters */
    ASK_POINTWISE,   /* each point's log likelihood, with the Jacobian of a transformed outcome */
    ASK_OUTCOMES,    /* simulated outcomes */
    ASK_MEANS,       /* their expected values */
    ASK_PRIOR_DRAW,  /* the parameters, with each that is NaN drawn from its prior; all if they are NULL */
    ASK_VARIANCES,   /* of the outcomes */
    ASK_REPLICAS,    /* a draw of what ASK_MEANS is the mean of: on the scale that the model wrote, and given
                      * the observed values of outcomes that are predictors too */
    ASK_COMPLETIONS, /* the same, but a censored row's draw is within its limits */
} QuestionKind;

/* A run of an answer's values that belongs to one outcome. Under ASK_POINTWISE, outcomes that share rows
 * share one run. */
typedef struct {
    const char *name;                 /* as the model writes it: y, log(income) */
    const Distribution *distribution; /* NULL unless it is the library's */
    bool is_int;
    int64_t offset, count;
    const double *observed; /* NaN where missing, as on new data without the outcome */
    const int64_t *rows;    /* what to call each value: its row in the table, or position, from 1 */
    /* NULL, or for each value NULL or the name of an `estimable` relation that its row breaks. The data do
     * not identify a prediction for such a row, and every answer is NaN there. */
    const char *const *broken;
    /* Of a censored or weighted outcome, one for each value; else NULL. */
    const Recorded *observations;
} Outcome;

static inline double outcome_weight(const Outcome *outcome, int64_t index) {
    return outcome->observations ? outcome->observations[index].weight : 1;
}

static inline CensoredSide outcome_censoring(const Outcome *outcome, int64_t index) {
    return outcome->observations && !isnan(outcome->observed[index])
               ? censored_side(outcome->observations[index])
               : NOT_CENSORED;
}

typedef struct Question Question;

/* Rows other than those that were fitted. Reductions and levels stay as they were in fitting. */
typedef struct {
    const BmodDataOptions *files; /* or NULL */
    bool draws_new_levels;
    struct Grid *grid; /* with no files but --set values: see grid.h */
} NewData;

/* `new_data` is NULL for the fitted rows. Means and variances sum out the parameters of new rows; with NULL,
 * also those of the fitted rows, unless they tie a row's outcomes together. The study owns the question. NULL
 * on failure. */
Question *question_new(Study *study, QuestionKind kind, const NewData *new_data, BmodError *error);
/* ASK_MEANS, but of any expectation, or with `slope_along` of its derivative in that column. Of a grid, its
 * answers can only be had whole, and so not as series. */
Question *question_expected(Study *study, Expectation expectation, const char *slope_along,
                            const NewData *new_data, BmodError *error);
/* The same question of other rows. It needs no compiling if they are as many. */
Question *question_of_rows(const Question *question, const NewData *new_data, BmodError *error);
/* The log densities of the outcomes that an ASK_OUTCOMES question's rows give. Its files are not read again.
 */
Question *question_log_densities(const Question *question, const NewData *new_data, BmodError *error);
/* The same question about that category or time. */
const Question *question_at(const Question *question, double value);
int64_t question_size(const Question *question);
/* None for ASK_TOTALS and ASK_PRIOR_DRAW. */
const Outcome *question_outcomes(const Question *question, int *count);

/* Whether two ASK_POINTWISE questions are about the same values in the same rows. If not, `error` says how
 * they differ. */
bool question_same_points(const Question *first, const Question *second, BmodError *error);

/* The same for any two fits, whether or not their likelihoods split into points. */
bool study_same_data(Study *first, Study *second, BmodError *error);

/* What a user should hear of how new data were read. */
BmodWords question_notes(const Question *question);

/* Gives the question's random answers another seed than the study's. */
void question_reseed(Question *question, uint64_t seed);

/* Answers for one thread. */
typedef struct Asker Asker;
Asker *asker_new(const Question *question);
void asker_free(Asker *asker);
/* Random numbers depend on `stream` and the study's seed alone. The answer is good until the next call; NULL
 * on failure. */
const double *ask(Asker *asker, const double *parameters, uint64_t stream, BmodError *error);

typedef struct {
    int64_t index; /* of the draw, or its position among those that were chosen */
    const double *parameters;
    const double *const *answers; /* one for each question */
} AskedDraw;
typedef void DrawVisitor(void *context, AskedDraw draw);
/* Visits each draw that can occur, on all cores, with the answers to some questions of one study. */
bool questions_each_draw(const Question *const *questions, int count, DrawVisitor *visit, void *context,
                         BmodError *error);
/* The same for one question and chosen draws. One that is chosen twice gets other random numbers. */
bool question_at_draws(const Question *question, const int64_t *chosen, int64_t n_chosen, DrawVisitor *visit,
                       void *context, BmodError *error);

/* `series` is one value of the answer in each of the study's draws, in order; the visitor may overwrite it.
 * `worker` is below bmod_core_count(), and no two visits with the same one run at once. */
typedef void SeriesVisitor(void *context, int64_t index, double *series, int worker);
/* Visits every value of the answer, on all cores, holding only a few rows' draws at a time. */
bool question_each_series(const Question *question, SeriesVisitor *visit, void *context, BmodError *error);

/* Takes the declared bounds off the outcomes of this ASK_OUTCOMES question in the study's model. They are
 * checks of the data and no part of the likelihood, so simulated data need not meet them. */
void question_lift_bounds(const Question *question);

/* A copy of the study's data in which the outcomes are an answer of this ASK_OUTCOMES question, for
 * a model that is not compiled for the study's own. Reductions such as mean(y) stay as they were. The caller
 * frees it before closing the study. NULL on failure. */
BmodData *question_data_with(const Question *question, const double *outcomes, BmodError *error);

#endif
