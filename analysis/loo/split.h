/* analysis/loo/split.h: the parts in which points are left out. */
#ifndef BMOD_ANALYSIS_LOO_SPLIT_H
#define BMOD_ANALYSIS_LOO_SPLIT_H

#include "analysis/study/question.h"

/* All zeros leaves out one point at a time. */
typedef struct {
    int64_t n_folds;
    const char *group; /* a column, each of whose levels is left out whole */
    const char *time;  /* a column, or "row": each time is predicted from the earlier ones alone */
    int64_t n_first;   /* times that are only learnt from; 0 for half of them */
    const char *table; /* a file that has the column, where no fit's model reads it */
    int64_t seed;      /* of the folds */
} SplitRequest;

static inline bool split_is_requested(const SplitRequest *request) {
    return request->n_folds || request->group || request->time;
}

typedef struct {
    int64_t n_points, n_parts;
    int64_t *parts;     /* of each point, from 0 */
    bool is_future;     /* a part is left out with all that follow it */
    int64_t first_part; /* that is predicted */
    /* The points of a group are predicted alike, so errors go by groups. NULL where there are none. */
    int64_t *groups;
    int64_t n_groups;
    const char *description; /* a clause */
} Split;

Split split_of_points(Arena *arena, int64_t n_points);
/* For the same points of some fits, any of which may have the column. */
bool split_new(Arena *arena, const SplitRequest *request, const Question *const *points, int n_fits,
               Split *split, BmodError *error);

static inline bool split_omits(const Split *split, int64_t part, int64_t point) {
    return split->is_future ? split->parts[point] >= part : split->parts[point] == part;
}

#endif
