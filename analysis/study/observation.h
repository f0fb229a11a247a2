/* analysis/study/observation.h: what the clauses of a `~` say of one value of an outcome. */
#ifndef BMOD_ANALYSIS_STUDY_OBSERVATION_H
#define BMOD_ANALYSIS_STUDY_OBSERVATION_H

#include <math.h>

typedef struct {
    double above,
        at_most; /* the true value, on the outcome's scale; both are infinite unless it is censored */
    double weight;
} Recorded;

typedef enum { NOT_CENSORED, CENSORED_RIGHT, CENSORED_LEFT, CENSORED_INTERVAL } CensoredSide;

static inline CensoredSide censored_side(Recorded observation) {
    if (observation.above > -INFINITY)
        return observation.at_most < INFINITY ? CENSORED_INTERVAL : CENSORED_RIGHT;
    return observation.at_most < INFINITY ? CENSORED_LEFT : NOT_CENSORED;
}

static inline const char *censoring_name(CensoredSide side) {
    static const char *const names[] = {"none", "right", "left", "interval"};
    return names[side];
}

#endif
