/* runtime/kernels/bases.h: columns that a predictor is expanded into. The fitted values settle a basis, which
 * is then evaluated at any others. Both have a row for each point and a column for each coordinate, and the
 * result has a row for each of `at`. Any view of a matrix will do. Each function is false if there are too
 * few distinct fitted points for that many columns. */
#ifndef BMOD_RUNTIME_KERNELS_BASES_H
#define BMOD_RUNTIME_KERNELS_BASES_H

#include "runtime/kernels/dense.h"
#include "support/arena.h"

/* splines.c. These are R's poly, bs and ns, of one coordinate. */
bool basis_of_polynomials(Dense result, Dense fitted, Dense at);
bool basis_of_b_splines(Dense result, Dense fitted, Dense at, int degree);
bool basis_of_natural_splines(Dense result, Dense fitted, Dense at);

/* smooths.c. The penalised columns of a thin-plate smooth of one or two coordinates, and of a cubic spline
 * with as few knots as it needs. A curve's roughness is the sum of its squared coefficients. Over the fitted
 * points, each column is uncorrelated with the coordinates, and a row has this root mean square length. */
#define SMOOTH_ROW_LENGTH 0.2
bool basis_of_thin_plate(Dense result, Dense fitted, Dense at);
bool basis_of_cubic_smooth(Dense result, Dense fitted, Dense at);

/* In ascending order of the first coordinate, and then of the second. */
Dense distinct_points(Arena *arena, Dense points);
/* Of zeros, and padded as dense.h needs. */
Dense dense_in(Arena *arena, int rows, int cols);

#endif
