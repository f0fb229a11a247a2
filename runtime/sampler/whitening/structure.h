/* runtime/sampler/whitening/structure.h: what a density is, as a function of its latent values.
 *
 * Some steps take the latent coordinates to states u, each in the place of one coordinate. With the number 1
 * as one more state, in place n, the log density is
 *
 *     -u' K u / 2 + the rest,
 *
 * where K is sparse and a known function of the hyperparameters. It holds normal priors and normal
 * likelihoods. The rest sees u through predictors, and a map takes it for -u' P u / 2 with a P that warm-up
 * learns. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_STRUCTURE_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_STRUCTURE_H

#include "runtime/sampler/whitening/forms.h"

typedef struct {
    int column;
    BmodCoefficient coefficient;
} BmodCell;

/* Row i is the cells from starts[i] up to starts[i + 1]. Cells in one column add up. */
typedef struct {
    int n_rows;
    int *starts;
    BmodCell *cells;
} BmodSparse;

#define BMOD_EACH_CELL(cell, matrix, row) \
    for (const BmodCell *cell = (matrix)->cells + (matrix)->starts[row]; \
         cell < (matrix)->cells + (matrix)->starts[(row) + 1]; cell++)

/* The parts of K, and then P. Each has n rows and n + 1 columns. */
enum { BMOD_PRIOR_PART, BMOD_DATA_PART, BMOD_LEARNT_PART, BMOD_PART_COUNT };

typedef struct {
    int n;
    bool *is_latent;
    BmodExpressions expressions;
    int n_elements, n_steps;
    BmodElement *elements;
    int *steps;
    /* P's cells have the values that they would if every predictor had a curvature of 1. */
    BmodSparse parts[BMOD_PART_COUNT];
    BmodSparse predictors, uses; /* a row for each predictor; and the transpose */
} BmodStructure;

/* NULL if no latent value's prior follows a hyperparameter, or the density is too tangled to read. */
BmodStructure *bmod_find_structure(Arena *arena, const BmodInstance *instance);

/* A coefficient's value where each hyperparameter is near 0. */
static inline double bmod_usual_value(const BmodStructure *structure, BmodCoefficient coefficient) {
    return coefficient.factor * structure->expressions.list.items[coefficient.expression].prints[0];
}

#endif
