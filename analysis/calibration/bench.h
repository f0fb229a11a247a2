/* analysis/calibration/bench.h: what all the trials of analysis/calibration/trials.h share, and how it is set
 * up. */
#ifndef BMOD_ANALYSIS_CALIBRATION_BENCH_H
#define BMOD_ANALYSIS_CALIBRATION_BENCH_H

#include "analysis/calibration/pilot.h"
#include "analysis/calibration/trials.h"
#include "analysis/study/question.h"

typedef struct {
    int column;
    /* Where its true value is: among the parameters that questions take or else, if that is -1, among the
     * generated values. Both are -1 for the log density. */
    int64_t parameter, generated;
} Quantity;

typedef struct {
    Study *study;
    const TrialPlan *plan;
    BmodRun layout; /* of the study's own data, with no draws */
    /* For any data, where the study's own has single ints compiled in, outcomes among them. */
    const BmodModel *code;
    const Question *prior, *simulator;
    int64_t n_parameters;
    double *fixed; /* parameters, NaN where they are drawn; or NULL */
    LIST(Quantity) quantities;
    Pilot *pilot;    /* or NULL */
    Judge *judge;    /* made from the first trial that succeeds, if there are hypotheses */
    bool is_refused; /* a hypothesis is wrong, as that trial's failure says */
    Trials *trials;
} Bench;

/* Fills in the fields from `code` to `quantities`. */
bool bench_prepare(Bench *bench, BmodError *error);
void bench_add_quantity(Bench *bench, Quantity quantity);

/* Adds the remedy to an error of the prior's. Always returns false. */
bool bench_fail_to_draw(BmodError *error);

#endif
