/* formula/design.h: terms to the columns of a design matrix, in the order and with
 * the labels of R's model.matrix. */
#ifndef BMOD_FORMULA_DESIGN_H
#define BMOD_FORMULA_DESIGN_H

#include "formula/factors.h"

/* One of the variables whose product is a column. */
typedef struct {
    const Node *node;
    const Value *value;
} Multiplicand;

typedef struct {
    const char *label; /* "x:gb" */
    const char *term;  /* "x:g" */
    const char *stem;  /* the label in letters, digits and '_', to make names from */
    const Value *value;
    const Factor *factor; /* if it marks one level of a column, and nothing else */
    bool is_interaction;
    bool is_indicator;    /* a product of factors' levels, so exactly 0 or 1 */
    bool holds_intercept; /* one of the levels that share out the intercept, as in 0 + g */
    bool is_of_smooth;    /* the straight part of one */
    bool has_zero_mean;   /* by its construction */
    LIST(Multiplicand) multiplicands;
    double own_spread; /* see overlaps.h */
} Predictor;

typedef LIST(Predictor) Predictors;

typedef struct {
    double weight;
    Predictor column;
} AliasPart;

/* A column that is left out. In the fitted rows it is within `tolerance` of the constant plus the parts. */
typedef struct {
    Predictor column;
    double constant, tolerance;
    LIST(AliasPart) parts;
} Alias;

/* The intercept is none of the columns. */
typedef struct {
    bool has_intercept;
    bool has_constant; /* an intercept, or columns that hold one */
    bool varies_by_group;
    Predictors columns;
    LIST(Alias) aliases;
    BmodWords possible_codes; /* columns that are used as numbers, but hold only 1, 2, 3... */
} Design;

/* --reference COLUMN=LEVEL */
typedef struct {
    const char *column, *level;
    bool is_used;
} Reference;

typedef LIST(Reference) References;

/* Applies the choice for that factor, if there is one. */
bool references_apply(const Sample *sample, References references, Factor *factor);

/* `extra` columns follow those of the terms. Columns that the earlier ones determine are left out, each with
 * a warning. Latent ones come last. */
bool design_of(const Sample *sample, const TermSet *terms, Predictors extra, References references,
               Design *design, BmodWords *warnings);

/* latent.c: mo(x), me(x, sdx) and mi(x). The value has typical numbers, and is made of the data alone. */
bool node_is_latent(const Node *node);
const char *latent_stem(Arena *arena, const Node *node);
const Value *latent_guide(const Sample *sample, const Node *node);

/* bases.c: poly(), bs() and ns(), which have several columns. */
bool node_is_basis(const Node *node);
bool basis_columns(const Sample *sample, const Node *node, Predictors *columns);

/* aliases.c */
void design_drop_aliases(const Sample *sample, Design *design, BmodWords *warnings);

/* Letters and digits stay, signs become words, and all else becomes '_'. */
const char *stem_of(Arena *arena, const char *label);
/* The same without any '_', as brms names outcomes and special terms. */
const char *squeezed_stem_of(Arena *arena, const char *label);

#endif
