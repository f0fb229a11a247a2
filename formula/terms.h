/* formula/terms.h: a formula's tree to its terms, by the algebra of Wilkinson and Rogers (1973) as R has it.
 * No data are needed yet. */
#ifndef BMOD_FORMULA_TERMS_H
#define BMOD_FORMULA_TERMS_H

#include "formula/syntax.h"
#include "support/words.h"

/* Each term has a coefficient or more, and a model's expressions have a limited depth. */
enum { FORMULA_MAX_COEFFICIENTS = 512 };

/* A product of variables: one bit for each. */
typedef struct {
    uint64_t words[FORMULA_MAX_COEFFICIENTS / 64];
} Product;

typedef LIST(Product) Products;

static inline bool product_has(const Product *product, int variable) {
    return product->words[variable / 64] >> variable % 64 & 1;
}

typedef struct {
    Nodes variables; /* columns and calls, in the order in which they first appear */
    Products terms;  /* main effects first, then pairs, and so on */
    bool has_intercept;
} TermSet;

/* (effects | factors) */
typedef struct {
    TermSet effects;
    Nodes factors; /* names of columns; a group is a combination of their levels */
    bool is_correlated;
} GroupTerm;

typedef struct {
    const Node *tree, *outcome;
    const Node *trials, *failures; /* at most one of them */
    TermSet population;
    Nodes offsets;
    LIST(GroupTerm) groups;
} Formula;

/* `.` stands for those of `columns` that are not on the left. NULL if an error was added to `diags`. */
const Formula *formula_terms(Arena *arena, const Node *tree, BmodWords columns, Diags *diags);

bool terms_use(const TermSet *terms, int variable);
/* Whether the term without that variable is empty or lies within an earlier term. A factor then leaves out
 * its first level, which the earlier term accounts for. */
bool term_has_margin(const TermSet *terms, int term, int variable);

#endif
