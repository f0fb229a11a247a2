/* analysis/hypothesis/hypothesis.h: what an expression says of a fit, and how that is shown. */
#ifndef BMOD_ANALYSIS_HYPOTHESIS_HYPOTHESIS_H
#define BMOD_ANALYSIS_HYPOTHESIS_HYPOTHESIS_H

#include "analysis/hypothesis/chance.h"
#include "analysis/hypothesis/expression.h"

typedef enum {
    FINDING_EVENT,    /* a condition, which has a probability */
    FINDING_QUANTITY, /* any other value, which has a distribution */
    FINDING_POINT,    /* one value of a continuous parameter, which has a Bayes factor */
} FindingKind;

enum { ROPE_BELOW, ROPE_INSIDE, ROPE_ABOVE, N_ROPE_PARTS };

typedef struct {
    const char *text;
    Expression expression;
    FindingKind kind;
    BmodDraws *values; /* a column for each element; NULL for a point */

    BmodSummary *summary; /* of a quantity */
    Chance *chances; /* an event's, for each element; a quantity's, for each element and part of the ROPE */

    int column; /* of a point's parameter */
    double point;
    DensityRatio ratio;
} Finding;

typedef struct {
    Saved saved;
    Diags *diags;
    BmodSummaryRequest request; /* for quantities */
    BmodNumbers rope;           /* two, or none */
    LIST(Finding) findings;
    const BmodSummary *inputs; /* of all the variables used; its warnings are theirs */
} Inquiry;

/* Sets the first two fields. */
bool inquiry_open(Inquiry *inquiry, Arena *arena, const BmodFit *fit, BmodError *error);
/* Sets the last two. False if an error was added to `diags`. */
bool inquiry_answer(Inquiry *inquiry, BmodWords texts);
/* One step of that: binds a finding's text, and sets its kind and its values or point. */
bool finding_classify(const Inquiry *inquiry, Finding *finding);
/* A warning that holds however good the draws are, or NULL. */
const char *inquiry_caveat(const Inquiry *inquiry);

/* The Bayes factor for a point hypothesis as written, against its negation. */
double finding_bayes_factor(const Finding *finding);

/* Its probability and the error of that, at even odds beforehand. */
Chance finding_point_chance(const Finding *finding);

/* To the digits that its error allows; as a bound if the event never or always happened. */
const char *probability_text(Arena *arena, const Chance *chance);

#endif
