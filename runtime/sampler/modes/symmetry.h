/* runtime/sampler/modes/symmetry.h: relabellings that leave a model's density as it is, such as those that
 * exchange a mixture's components or reverse a factor's sign.
 *
 * Each permutes values and changes signs. It acts on the unconstrained coordinates of most parameters, but on
 * the declared values of those that have fewer coordinates than values, as a simplex has. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_SYMMETRY_H
#define BMOD_RUNTIME_SAMPLER_MODES_SYMMETRY_H

#include "runtime/sampler/walker.h"

/* Value i of the image is sign[i] times value source[i]. The unconstrained coordinates are numbered first,
 * and then the parameters' declared values. */
typedef struct {
    int32_t *source;
    int8_t *sign;
} BmodRelabelling;

/* The group that the relabellings found so far generate. */
typedef struct {
    Arena *arena;
    const BmodInstance *instance;
    int64_t size;    /* how many values they act on */
    bool *is_shaped; /* for each of those: it belongs to a parameter with fewer coordinates than values */
    LIST(BmodRelabelling) generators;
    LIST(BmodRelabelling) members; /* the identity first */
    bool is_too_large;             /* so the members are only a subgroup */
} BmodSymmetry;

/* With the identity alone. */
BmodSymmetry *bmod_symmetry_new(Arena *arena, const BmodInstance *instance);

/* Given two tops of the density, each found very precisely: returns a relabelling that turns `other` into
 * `one`, having added it to the group, or NULL. `walker` has no active map, and `scale` is a guess at the
 * spreads round `one`. */
const BmodRelabelling *bmod_symmetry_learn(BmodSymmetry *symmetry, BmodWalker *walker, const double *one,
                                           const double *scale, const double *other);

/* Rewrites a position in the model's coordinates. */
void bmod_relabel(const BmodSymmetry *symmetry, const BmodRelabelling *relabelling, BmodEvaluator *evaluator,
                  double *position);
/* Permutes the coordinates' spreads to match. */
void bmod_relabel_scales(const BmodSymmetry *symmetry, const BmodRelabelling *relabelling, double *scale);

/* The member that puts the values of `position` in rising order and makes their signs positive, as far as it
 * can and the earliest first. So runs with different seeds agree. */
const BmodRelabelling *bmod_usual_labelling(const BmodSymmetry *symmetry, const double *position);

/* A cell is a region that holds just one image of each point: that whose product with the cell's axis is
 * greatest. This is the axis of the cell of points nearer to `centre` than to any of its images. */
double *bmod_cell_axis(Arena *arena, const BmodSymmetry *symmetry, const double *centre, const double *scale);
/* The member that takes the position into the cell; NULL if it is there already. */
const BmodRelabelling *bmod_way_into_cell(const BmodSymmetry *symmetry, const double *axis,
                                          const double *position);

/* Whether some member changes that parameter. */
bool bmod_symmetry_moves(const BmodSymmetry *symmetry, const BmodVariable *variable);

#endif
