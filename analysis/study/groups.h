/* analysis/study/groups.h: what a conditional effect makes of the factors that have hierarchical priors.
 * Unless one of its levels is chosen, such a factor stands for a typical group: its parameters are at the
 * centres of their priors, and its own predictors are those of the grid. */
#ifndef BMOD_ANALYSIS_STUDY_GROUPS_H
#define BMOD_ANALYSIS_STUDY_GROUPS_H

#include "analysis/study/new_data.h"
#include "sema/questions/hierarchy.h"

typedef struct {
    const char *size;
    BmodWords columns, chosen;
    bool is_group;
    bool is_only_joint; /* has effects only together with another factor, as in m[a, b] */
    bool keeps_levels;  /* is joined to such a factor that is chosen, whose effect a typical level would erase
                         */
    bool is_rigid;  /* the model reads its fitted levels together, so they keep their number and predictors */
    bool is_uneven; /* its levels still differ when their group effects are the same */
    bool has_level_per_row; /* of the grid, since these differ in a predictor of its own or in a sum's weights
                             */
} GridFactor;

typedef struct Groups {
    GroupChoice choice;
    Hierarchy hierarchy;
    LIST(GridFactor) factors;
} Groups;

/* In this order: lists the factors of `data`; says of each column that is set or varied that it is; and once
 * the grid's data are loaded, gives the typical groups their predictors. */
void groups_find_factors(Groups *groups, const BmodData *data);
void groups_choose(Groups *groups, Arena *arena, const char *column);
bool groups_lay_out(Groups *groups, BmodData *data, BmodError *error);

/* Whether the column is a group's, and none of its levels is chosen. */
bool groups_is_free(const Groups *groups, const char *column);
bool groups_is_group(const Groups *groups, const char *column);
bool groups_is_typical(const Groups *groups, const char *column);
/* Whether expected values must be averaged over its fitted levels, as where each has a slope with a fixed
 * prior. */
bool groups_is_averaged(const Groups *groups, const char *column);
/* Whether the column is a predictor of some typical group's level. */
bool groups_takes_predictor(const Groups *groups, const BmodData *data, const char *column);
/* "a typical group", or what stands in for it. */
const char *groups_stand_in(const Groups *groups);
/* For a parameter that is replaced: whether all its levels then have one prior. */
bool groups_are_alike(const Groups *groups, const Varying *parameter);
/* Whether the parameter's draws give way to its prior: to the centre, or if it is discrete to a sum. */
bool groups_replace(const Groups *groups, const Varying *parameter);

#endif
