/* formula/groups.h: one group term while it is being written. */
#ifndef BMOD_FORMULA_GROUPS_H
#define BMOD_FORMULA_GROUPS_H

#include "formula/draft.h"

typedef struct {
    const char *stem;
    const Value *column; /* NULL for an intercept */
    const char *name;    /* not in backquotes */
    const char *element, *sd;
    const char *spread; /* of the column; NULL for an intercept */
} GroupEffect;

typedef struct {
    Draft *draft;
    const char *stem, *label;
    const char *index; /* such as "[school, class]" */
    LIST(GroupEffect) effects;
    /* If it has a name: a line's height at the mean of its one predictor, which is sampled in place of its
     * intercept. The data tell that height and the slope apart, so chains mix about twice as well. */
    GroupEffect at_mean;
} GroupDesign;

/* group_priors.c */
bool group_write_independent(GroupDesign *group);
bool group_write_correlated(GroupDesign *group);

#endif
