/* analysis/hypothesis/saved.h: the columns of some draws, gathered into the variables that they spell. */
#ifndef BMOD_ANALYSIS_HYPOTHESIS_SAVED_H
#define BMOD_ANALYSIS_HYPOTHESIS_SAVED_H

#include "analysis/study/study.h"
#include "support/words.h"

typedef struct {
    const char *name;
    Type type; /* of reals, even where `is_int` */
    bool is_int;
    int64_t sizes[MAX_RANK], count;
    BmodWords labels[MAX_RANK]; /* empty where positions stand for themselves */
    int *columns;               /* with the first index fastest; -1 where the draws lack an element */
} SavedVariable;

typedef struct {
    Arena *arena;
    const BmodDraws *draws;
    Study *study; /* NULL for bare draws */
} Saved;

/* NULL if there is none. */
const SavedVariable *saved_find(const Saved *saved, const char *name);

bool have_same_levels(const SavedVariable *one, const SavedVariable *other);

#endif
