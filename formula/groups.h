/* formula/groups.h: one group term while it is being written. */
#ifndef BMOD_FORMULA_GROUPS_H
#define BMOD_FORMULA_GROUPS_H

#include "formula/linear.h"

typedef struct {
    const char *stem;
    const Value *column; /* NULL for an intercept */
    const char *name;    /* not in backquotes */
    const char *element, *sd;
    const char *spread; /* of the column; NULL for an intercept */
    const Linear *linear;
} GroupEffect;

struct GroupDesign {
    Draft *draft;
    const char *stem, *label;
    const char *index;      /* such as "[school, class]" */
    const char *id;         /* or NULL */
    const char *covariance; /* the matrix between the levels, or NULL */
    /* Under mm(): the index of each of a row's groups, and its weight, which is NULL if all are equal. */
    BmodWords members, weights;
    bool is_correlated;
    bool is_moved; /* its intercepts are those at the means of the predictors */
    LIST(GroupEffect) effects;
    /* If it has a name: a line's height at the mean of its one predictor, which is sampled in place of its
     * intercept. The data tell that height and the slope apart, so chains mix about twice as well. */
    GroupEffect at_mean;
};

/* memberships.c: reads gr() or mm(). */
bool group_read_call(GroupDesign *group, const GroupTerm *term);

/* group_priors.c */
bool group_write_priors(GroupDesign *group);
/* Those of the terms with an ID, once every linear predictor is written. */
bool groups_write_shared(Draft *draft);

#endif
