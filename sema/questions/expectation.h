/* sema/questions/expectation.h: what a program of expected values gives for each value of an outcome. */
#ifndef BMOD_SEMA_QUESTIONS_EXPECTATION_H
#define BMOD_SEMA_QUESTIONS_EXPECTATION_H

#include "ast/ast.h"

/* Each is NaN for an outcome that has no such thing. */
typedef enum {
    EXPECT_MEAN,
    EXPECT_CATEGORY,    /* the probability of the asked one; NaN if there is none. Other outcomes' means */
    EXPECT_CHANCE,      /* the same, but for successes among trials the chance of each */
    EXPECT_SURVIVAL,    /* the probability of a value above the asked one, on the data's own scale */
    EXPECT_LINK,        /* the linear predictor */
    EXPECT_LOG_DENSITY, /* of a value that is given, with any Jacobian; else 0 */
} Expectation;

static inline bool has_categories(const Distribution *distribution) {
    return distribution && (distribution->is[TRAIT_NOMINAL] || distribution->is[TRAIT_ORDINAL]);
}

static inline bool expects_categories(Expectation expectation) {
    return expectation == EXPECT_CATEGORY || expectation == EXPECT_CHANCE;
}

#endif
