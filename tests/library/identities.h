/* tests/library/identities.h: pairs of expressions that must be equal, many to one compiled model.
 *
 * They may use the sizes n and m, and these values, all of which depend on parameters:
 *
 *     real a, positive s                  matrix[n, n] A (invertible), S and T (positive definite)
 *     vector[n] v, w, positive u          matrix[n, n] L and M (Cholesky factors), I (the identity)
 *     vector[m] x                         matrix[n, m] B, C
 *     array[m] vector[n] vs, ws
 *
 * times(A, B) is a matrix product in plain loops. */
#ifndef BMOD_TESTS_LIBRARY_IDENTITIES_H
#define BMOD_TESTS_LIBRARY_IDENTITIES_H

#include "tests/support/model.h"

typedef struct {
    const char *tested, *expected;
    int least_size; /* of n and m */
} Identity;

/* For several sizes, from 0 to beyond where kernels turn to BLAS: the two sides have the same shape and
 * values, and the gradient of the first matches finite differences. `functions` defines more for them to use.
 */
void test_identities(const char *functions, const Identity *identities, int count);

typedef struct {
    const char *tested, *complaint;
} Refusal;

/* With n = 3 and m = 2, each expression fails with a message that holds these words. */
void test_refusals(const Refusal *refusals, int count);

#endif
