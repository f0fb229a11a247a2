/* runtime/sampler/whitening/forms.h: affine records as sums over a basis, which may change as they are read.
 *
 * With n coordinates, elements 0 to n - 1 are the coordinates themselves and element n is the number 1. A
 * step puts a new element in the place of an old one, which it defines: a walk's state for its shock, say. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_FORMS_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_FORMS_H

#include "runtime/sampler/whitening/expressions.h"
#include "runtime/sampler/whitening/roles.h"

typedef struct {
    int element;
    BmodCoefficient coefficient;
} BmodPart;

/* An element may be in several parts, with different expressions. */
typedef LIST(BmodPart) BmodForm;

typedef struct {
    int place; /* the coordinate whose place it has, or n */
    int n_uses;
    bool is_direct;
    BmodForm definition; /* once it has been replaced; its successor comes first */
    int latest_part;     /* of the form that is being gathered */
} BmodElement;

typedef struct {
    Arena *arena;
    const BmodTape *tape;
    const BmodRoles *roles;
    BmodExpressions *expressions;
    int n;
    LIST(BmodElement) elements;
    LIST(int) steps;  /* the elements that were replaced, in order */
    BmodForm **known; /* for each record, or NULL */
    int64_t work;     /* that may yet be done; the results are worthless once it is negative */
    struct BmodGathering *gathering;
} BmodBasis;

BmodBasis bmod_basis_in(Arena *arena, const BmodTape *tape, const BmodRoles *roles, int n,
                        BmodExpressions *expressions);

static inline bool bmod_basis_has_failed(const BmodBasis *basis) {
    return basis->work < 0 || basis->expressions->has_failed;
}

/* Of a record that is BMOD_HYPER. */
BmodCoefficient bmod_coefficient_of(BmodBasis *basis, int record);

/* In the elements that are current. It is good until the next call. */
BmodForm bmod_form_of(BmodBasis *basis, int record);

/* A lasting copy, in which each element but the number 1 has one part. */
BmodForm bmod_merge_form(BmodBasis *basis, BmodForm form);

/* Changes the basis so that the data see its elements with constant coefficients, and recurrences are short.
 */
void bmod_choose_states(BmodBasis *basis);

#endif
