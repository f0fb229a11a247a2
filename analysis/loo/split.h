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
    int64_t *parts;     /* of each point, from 0; negative for one that is always left out */
    bool is_future;     /* a part is left out with all that follow it */
    int64_t first_part; /* that is predicted */
    /* The points of a group are predicted alike, so errors go by groups. NULL where there are none. */
    int64_t *groups;
    int64_t n_groups;
    const char *description; /* a clause */
} Split;

Split split_of_points(Arena *arena, int64_t n_points);
/* For the points that some fits share, any of which may have the column. `is_shared` marks them among the
 * first fit's, and is NULL if all are. */
bool split_new(Arena *arena, const SplitRequest *request, const Question *const *points, int n_fits,
               const bool *is_shared, Split *split, BmodError *error);
/* The same for all of one fit's points. */
Split split_widened(Arena *arena, const Split *shared, const bool *is_shared, int64_t n_points);

static inline bool split_omits(const Split *split, int64_t part, int64_t point) {
    const int64_t own = split->parts[point];
    return own < 0 || own == part || (split->is_future && own > part);
}

#endif
