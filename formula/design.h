/* formula/design.h: terms to the columns of a design matrix, with treatment contrasts, in the order and with
 * the labels of R's model.matrix. */
#ifndef BMOD_FORMULA_DESIGN_H
#define BMOD_FORMULA_DESIGN_H

#include "formula/factors.h"

typedef struct {
    const char *label; /* "x:gb" */
    const char *term;  /* "x:g" */
    const char *stem;  /* the label in letters, digits and '_', to make names from */
    const Value *value;
    const Factor *factor; /* if it marks one level of a column, and nothing else */
    bool is_interaction;
    bool is_indicator;    /* a product of factors' levels, so exactly 0 or 1 */
    bool holds_intercept; /* one of the levels that share out the intercept, as in 0 + g */
    double own_spread;    /* see overlaps.h */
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

/* Columns that the earlier ones determine are left out, each with a warning. */
bool design_of(const Sample *sample, const TermSet *terms, References references, Design *design,
               BmodWords *warnings);

/* aliases.c */
void design_drop_aliases(const Sample *sample, Design *design, BmodWords *warnings);

/* Letters and digits stay, signs become words, and all else becomes '_'. */
const char *stem_of(Arena *arena, const char *label);

#endif
