/* analysis/prediction/categories.h: what the numbers of an outcome stand for, where it is text, or the model
 * makes them from a column's levels: `(g == "a") ~ ...`, or `(1 * (g == "low") + 2 * (g == "high")) ~ ...`.
 */
#ifndef BMOD_ANALYSIS_PREDICTION_CATEGORIES_H
#define BMOD_ANALYSIS_PREDICTION_CATEGORIES_H

#include "analysis/study/study.h"

typedef struct {
    const char *name; /* what to call the outcome: the column, in place of a long sum */
    int first;        /* the number of the first label */
    BmodWords labels; /* none for any other outcome */
} Categories;

/* `outcome` is as the model writes it. */
Categories categories_of(const Study *study, const char *outcome);

/* NULL unless the value is a category's number. */
const char *category_label(const Categories *categories, double value);
/* 0 is 'no', 1 is 'yes' */
const char *categories_key(Arena *arena, const Categories *categories);

#endif
