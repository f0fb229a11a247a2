/* runtime/kernels/small_exponential.h: the exponential of a matrix whose columns each fit one vector, as
 * those of compartment models and Markov chains do. `norm` is the matrix's greatest sum of sizes in a column,
 * and is finite. */
#ifndef BMOD_RUNTIME_KERNELS_SMALL_EXPONENTIAL_H
#define BMOD_RUNTIME_KERNELS_SMALL_EXPONENTIAL_H

#include "runtime/kernels/dense.h"

enum { MOST_SMALL_EXPONENTIAL = 4 };

void small_exponential(Dense result, Dense a, double norm);
/* Adds to `a_adj`. */
void small_exponential_adjoint(Dense a_adj, Dense a, double norm, Dense result_adj);

#endif
