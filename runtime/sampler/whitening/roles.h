/* runtime/sampler/whitening/roles.h: which parameters are latent values, and what each record is to them.
 *
 * Where a density multiplies a large parameter, or a quadratic in it, by a function of smaller ones, the
 * large one is latent and the others are hyperparameters. Whatever is added to a latent value is latent too,
 * as intercepts and fixed effects are. All else counts as a hyperparameter. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_ROLES_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_ROLES_H

#include "runtime/sampler/whitening/tape.h"

/* How a record depends on the latent values. */
typedef enum {
    BMOD_HYPER, /* not at all */
    BMOD_AFFINE,
    BMOD_QUADRATIC, /* it is a sum with a product of two affine records among its terms */
    BMOD_NONLINEAR,
} BmodDegree;

typedef struct {
    uint8_t degree;
    uint8_t n_uses, n_live_uses; /* up to 255; the second counts those that lead to a predictor */
    bool is_residual : 1;        /* has had an outcome subtracted */
    bool is_in_rest : 1;         /* the density takes it in some way that is not quadratic */
    bool is_predictor : 1;       /* an affine record that the data see: in the rest, or as a residual */
    bool is_chained : 1;         /* a link in a long recurrence */
    bool is_direct : 1; /* some predictor has a constant multiple of it, not by way of a recurrence */
} BmodRoles;

/* For each record. NULL if no parameter is latent. */
BmodRoles *bmod_find_roles(Arena *arena, const BmodInstance *instance, const BmodTape *tape);

/* The affine operand of a product with a function of the hyperparameters. */
static inline int bmod_scaled_operand(const BmodRecord *product, const BmodRoles *roles) {
    return roles[product->a].degree == BMOD_HYPER ? product->b : product->a;
}

#endif
