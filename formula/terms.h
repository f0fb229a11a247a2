/* formula/terms.h: a formula's right side to its terms, by the algebra of Wilkinson and Rogers (1973) as R
 * has it. No data are needed yet. */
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
    bool varies_by_group;
} TermSet;

/* (effects | factors), or (effects | id | factors) */
typedef struct {
    TermSet effects;
    Nodes factors;    /* names of columns; a group is a combination of their levels, except under mm() */
    const Node *call; /* the gr() or mm() that holds them, or NULL */
    const char *id;   /* terms that share one are correlated; or NULL */
    bool is_correlated;
} GroupTerm;

typedef struct {
    TermSet population;
    Nodes offsets;
    Nodes specials; /* calls with parameters of their own, such as s(x) */
    LIST(GroupTerm) groups;
} RightSide;

/* For anything that has `diags`. Only the first fault is reported. */
#define COMPLAIN(x, node, ...) \
    ((x)->diags->n_errors ? (void)0 : diag_add((x)->diags, DIAG_ERROR, (node)->span, __VA_ARGS__))

/* `.` stands for `others`. Faults go to `diags`. */
RightSide right_side_of(Arena *arena, const Node *node, BmodWords others, Diags *diags);

bool terms_use(const TermSet *terms, int variable);
/* Whether the term without that variable is empty or lies within an earlier term. A factor then leaves out
 * its first level, which the earlier term accounts for. */
bool term_has_margin(const TermSet *terms, int term, int variable);

#endif
