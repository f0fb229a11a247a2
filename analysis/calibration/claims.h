/* analysis/calibration/claims.h: what a study hopes to show, and whether a fit of simulated data shows it. */
#ifndef BMOD_ANALYSIS_CALIBRATION_CLAIMS_H
#define BMOD_ANALYSIS_CALIBRATION_CLAIMS_H

#include "analysis/study/study.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/fit/run.h"

#define USUAL_LEVEL 0.95

typedef struct {
    BmodWords hypotheses; /* expressions, as `hypothesis` takes them */
    double level;     /* the probability that upholds a condition, and the mass of a quantity's interval */
    BmodNumbers rope; /* two, or none */
} Standard;

typedef enum {
    CLAIM_EVENT,   /* a condition's probability reaches the level */
    CLAIM_POINT,   /* so does that of `delta == 0` or `delta != 0`, from even odds */
    CLAIM_OUTSIDE, /* a quantity's central interval lies to one side of the ROPE, or of 0 */
    CLAIM_INSIDE,  /* it lies within the ROPE */
} ClaimKind;

typedef struct {
    const char *name;
    ClaimKind kind;
} Claim;

/* An expression gives one for each of its elements, or two with a ROPE. */
typedef LIST(Claim) Claims;

typedef struct {
    double probability; /* of the event, of the point, of the likelier side, or of the ROPE */
    double mean, sd;    /* of a quantity or of a point's parameter; else NaN */
    bool is_upheld;
} Verdict;

typedef struct Judge Judge;

/* `example` is any fit of the study's model to data of the same shape. The result lives as long as the study.
 * NULL on failure. */
Judge *judge_new(Study *study, const BmodRun *example, const Standard *standard, Claims *claims,
                 BmodError *error);

/* Gives a verdict on each claim. Threads may call this at once. */
bool judge_fit(const Judge *judge, const BmodRun *run, int64_t trial, Verdict *verdicts, BmodError *error);

#endif
