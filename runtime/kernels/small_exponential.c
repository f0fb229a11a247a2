/* Scaling and squaring round Taylor's series, which unlike Pade's approximant needs no pivots and so no
 * branches. The adjoint is the derivative of exp at A' in the direction of the result's adjoint. */
#include "runtime/kernels/small_exponential.h"

#include "runtime/kernels/tiles.h"
#include "runtime/simd.h"

#include <math.h>

typedef double Column __attribute__((vector_size(MOST_SMALL_EXPONENTIAL * sizeof(double))));

/* The series is a polynomial in X^4 whose coefficients are cubics in X (Paterson and Stockmeyer, 1973), so it
 * takes six products. Up to this norm, what it leaves out is lost in rounding. */
enum { BLOCK = 4, DEGREE = 16 };
static const double most_norm = 0.75;

static const double inverse_factorials[DEGREE + 1] = {1,
                                                      1,
                                                      1.0 / 2,
                                                      1.0 / 6,
                                                      1.0 / 24,
                                                      1.0 / 120,
                                                      1.0 / 720,
                                                      1.0 / 5040,
                                                      1.0 / 40320,
                                                      1.0 / 362880,
                                                      1.0 / 3628800,
                                                      1.0 / 39916800,
                                                      1.0 / 479001600,
                                                      1.0 / 6227020800,
                                                      1.0 / 87178291200,
                                                      1.0 / 1307674368000,
                                                      1.0 / 20922789888000};

static const Column identity[MOST_SMALL_EXPONENTIAL] = {
    {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

/* A matrix and its derivative, by columns. */
typedef struct {
    Column value[MOST_SMALL_EXPONENTIAL], slope[MOST_SMALL_EXPONENTIAL];
} Pair;

/* Known when compiling, so that loops unroll and slopes cost nothing where they are not wanted. */
typedef struct {
    int order;
    bool has_slopes;
} Form;

/* `out` may be `y`, but not `x`. */
BMOD_INLINE void multiply(Form form, Pair *out, const Pair *x, const Pair *y) {
    UNROLLED for (int j = 0; j < form.order; j++) {
        Column value = {0}, by_x = {0}, by_y = {0};
        UNROLLED for (int k = 0; k < form.order; k++) {
            value += x->value[k] * y->value[j][k];
            if (form.has_slopes) by_x += x->slope[k] * y->value[j][k];
            if (form.has_slopes) by_y += x->value[k] * y->slope[j][k];
        }
        out->value[j] = value;
        if (form.has_slopes) out->slope[j] = by_x + by_y;
    }
}

/* Adds the terms of one block. powers[k] is X^(k + 1). */
BMOD_INLINE void add_block(Form form, Pair *sum, const Pair *powers, const double *coefficients) {
    UNROLLED for (int j = 0; j < form.order; j++) {
        Column value = coefficients[0] * identity[j], slope = {0};
        UNROLLED for (int k = 1; k < BLOCK; k++) {
            value += coefficients[k] * powers[k - 1].value[j];
            if (form.has_slopes) slope += coefficients[k] * powers[k - 1].slope[j];
        }
        sum->value[j] += value;
        if (form.has_slopes) sum->slope[j] += slope;
    }
}

/* Zeros fill the rest. */
BMOD_INLINE void load(Column *columns, Dense m, double scale) {
    UNROLLED for (int j = 0; j < MOST_SMALL_EXPONENTIAL; j++) {
        Column column = {0};
        for (int i = 0; i < m.rows && j < m.cols; i++) column += AT(m, i, j) * identity[i];
        columns[j] = scale * column;
    }
}

/* Sets `out` to exp(a) or, with slopes, adds to it the derivative in that direction. */
BMOD_INLINE void exponentiate(Form form, Dense out, Dense a, double norm, Dense direction) {
    int n_squarings = 0;
    double scale = 1;
    for (; norm * scale > most_norm; scale *= 0.5) n_squarings++;
    Pair powers[BLOCK], pairs[2], *sum = &pairs[0], *spare = &pairs[1];
    load(powers[0].value, a, scale);
    if (form.has_slopes) load(powers[0].slope, direction, scale);
    UNROLLED for (int k = 1; k < BLOCK; k++) multiply(form, &powers[k], &powers[k / 2], &powers[(k - 1) / 2]);
    UNROLLED for (int j = 0; j < form.order; j++) {
        sum->value[j] = inverse_factorials[DEGREE] * powers[BLOCK - 1].value[j];
        if (form.has_slopes) sum->slope[j] = inverse_factorials[DEGREE] * powers[BLOCK - 1].slope[j];
    }
    for (int first = DEGREE - BLOCK; first >= 0; first -= BLOCK) {
        add_block(form, sum, powers, inverse_factorials + first);
        if (first) multiply(form, sum, &powers[BLOCK - 1], sum);
    }
    for (int k = 0; k < n_squarings; k++) {
        Pair *squared = spare;
        multiply(form, squared, sum, sum);
        spare = sum;
        sum = squared;
    }
    for (int j = 0; j < a.cols; j++)
        for (int i = 0; i < a.rows; i++)
            AT(out, i, j) = form.has_slopes ? AT(out, i, j) + sum->slope[j][i] : sum->value[j][i];
}

BMOD_INLINE void exponentiate_by_order(bool has_slopes, Dense out, Dense a, double norm, Dense direction) {
    if (a.rows < MOST_SMALL_EXPONENTIAL)
        exponentiate((Form){MOST_SMALL_EXPONENTIAL - 1, has_slopes}, out, a, norm, direction);
    else
        exponentiate((Form){MOST_SMALL_EXPONENTIAL, has_slopes}, out, a, norm, direction);
}

BMOD_VECTORISED void small_exponential(Dense result, Dense a, double norm) {
    exponentiate_by_order(false, result, a, norm, a);
}

BMOD_VECTORISED void small_exponential_adjoint(Dense a_adj, Dense a, double norm, Dense result_adj) {
    exponentiate_by_order(true, a_adj, transposed(a), norm, result_adj);
}
