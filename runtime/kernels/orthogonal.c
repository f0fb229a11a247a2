/* QR and symmetric eigenproblems, by Householder's reflections and Givens's rotations (Golub and Van Loan,
 * "Matrix Computations", sections 5.2 and 8.3). */
#include "runtime/kernels/dense.h"
#include "runtime/simd.h"

#include <float.h>
#include <math.h>

/* An eigenvalue takes two or three. */
enum { MOST_SWEEPS_PER_VALUE = 30 };

/* In size; NaN if any is. */
static double largest(Dense m) {
    double most = 0;
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++)
            if (!(fabs(AT(m, i, j)) <= most) && !isnan(most)) most = fabs(AT(m, i, j));
    return most;
}

static void divide(Dense m, double divisor) {
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++) AT(m, i, j) /= divisor;
}

static double dot(Dense x, Dense y) {
    double total = 0;
    for (int i = 0; i < x.rows; i++) total += x.elements[i] * y.elements[i];
    return total;
}

/* Replaces a column x by the v for which (I - v v') x is zero after its first element, and returns that. */
static double make_reflector(Dense x) {
    const double first = x.elements[0], most = largest(dense_rows(x, 1, x.rows));
    if (most == 0) {
        x.elements[0] = 0;
        return first;
    }
    const double scale = fmax(most, fabs(first));
    divide(x, scale);
    const double length = copysign(sqrt(dot(x, x)), first);
    x.elements[0] += length;
    divide(x, sqrt(length * x.elements[0]));
    return -length * scale;
}

/* m = (I - v v') m */
static void reflect(Dense m, Dense v, double *work) {
    const Dense along = dense_view(work, m.cols, 1);
    dense_multiply(along, 1, transposed(m), v, 0);
    dense_multiply(m, -1, v, transposed(along), 1);
}

/* Replaces reflectors, each in a column from its diagonal down, by the first columns of their product. */
static void multiply_reflectors(Dense q, double *work) {
    for (int j = q.cols - 1; j >= 0; j--) {
        const Dense v = dense_block(q, j, j, q.rows - j, 1);
        reflect(dense_block(q, j, j + 1, v.rows, q.cols - j - 1), v, work);
        const double first = v.elements[0];
        for (int i = 0; i < q.rows; i++) AT(q, i, j) = (i == j) - (i < j ? 0 : first * AT(q, i, j));
    }
}

void dense_qr(Dense a, Dense r, double *work) {
    dense_set_diagonal(r, 0);
    for (int j = 0; j < a.cols; j++) {
        const Dense v = dense_block(a, j, j, a.rows - j, 1);
        AT(r, j, j) = make_reflector(v);
        reflect(dense_block(a, j, j + 1, v.rows, a.cols - j - 1), v, work);
        for (int k = j + 1; k < a.cols; k++) AT(r, j, k) = AT(a, j, k);
    }
    multiply_reflectors(a, work);
    for (int j = 0; j < a.cols; j++) {
        if (AT(r, j, j) >= 0) continue;
        divide(dense_block(r, j, j, 1, r.cols - j), -1);
        divide(dense_columns(a, j, j + 1), -1);
    }
}

/* Leaves Q in `a`, where Q' a Q has `diagonal`, and `beside` next to that. With w = a v - (v' a v / 2) v, a
 * reflection from both sides subtracts v w' + w v'. */
static void make_tridiagonal(Dense a, double *diagonal, double *beside, double *work) {
    const int n = a.rows;
    for (int j = 0; j + 1 < n; j++) {
        const Dense rest = dense_corner(a, j + 1), v = dense_block(a, j + 1, j, rest.rows, 1);
        const Dense vwv = dense_view(work, rest.rows, 3), w = dense_columns(vwv, 1, 2);
        diagonal[j] = AT(a, j, j);
        beside[j] = make_reflector(v);
        dense_multiply(w, 1, rest, v, 0);
        dense_add(w, -0.5 * dot(v, w), v);
        dense_copy(dense_columns(vwv, 0, 1), v);
        dense_copy(dense_columns(vwv, 2, 3), v);
        dense_multiply(rest, -1, dense_columns(vwv, 0, 2), transposed(dense_columns(vwv, 1, 3)), 1);
    }
    diagonal[n - 1] = AT(a, n - 1, n - 1);
    /* Each reflector moves to the column where it starts on the diagonal, and the first reflects nothing. */
    for (int j = n - 1; j > 0; j--)
        dense_copy(dense_block(a, j, j, n - j, 1), dense_block(a, j, j - 1, n - j, 1));
    dense_set_diagonal(dense_columns(a, 0, 1), 0);
    multiply_reflectors(a, work);
}

BMOD_INLINE void rotate(double *x, double *y, int count, double c, double s) {
    int i = 0;
    for (; i + BMOD_LANES <= count; i += BMOD_LANES) {
        const BmodLanes held = LANES(x, i);
        LANES(x, i) = c * held + s * LANES(y, i);
        LANES(y, i) = c * LANES(y, i) - s * held;
    }
    for (; i < count; i++) {
        const double held = x[i];
        x[i] = c * held + s * y[i];
        y[i] = c * y[i] - s * held;
    }
}

/* One implicit QR step with Wilkinson's shift, on rows `first` to `last` of the tridiagonal matrix. Each
 * rotation leaves a bulge outside the band, which the next moves on. */
BMOD_VECTORISED static void sweep(Dense vectors, double *d, double *e, int first, int last) {
    const double gap = 0.5 * (d[last - 1] - d[last]), coupling = e[last - 1];
    const double shift = d[last] - coupling * (coupling / (gap + copysign(hypot(gap, coupling), gap)));
    double x = d[first] - shift, bulge = e[first];
    for (int k = first; k < last; k++) {
        const double square = x * x + bulge * bulge;
        const double r = square > DBL_MIN / DBL_EPSILON ? sqrt(square) : hypot(x, bulge);
        const double c = r > 0 ? x / r : 1, s = r > 0 ? bulge / r : 0;
        const double turn = s * (d[k + 1] - d[k]) + 2 * c * e[k];
        if (k > first) e[k - 1] = r;
        d[k] += s * turn;
        d[k + 1] -= s * turn;
        x = e[k] = c * turn - e[k];
        if (k + 1 < last) {
            bulge = s * e[k + 1];
            e[k + 1] *= c;
        }
        rotate(dense_at(vectors, 0, k), dense_at(vectors, 0, k + 1), vectors.rows, c, s);
    }
}

/* The matrix was scaled to a largest element of 1. */
static bool is_negligible(const double *d, const double *e, int k) {
    return fabs(e[k]) <= DBL_EPSILON * (fabs(d[k]) + fabs(d[k + 1]) + DBL_EPSILON);
}

static void sort_ascending(Dense vectors, double *values) {
    for (int j = 0; j < vectors.cols; j++) {
        int least = j;
        for (int k = j + 1; k < vectors.cols; k++)
            if (values[k] < values[least]) least = k;
        if (least == j) continue;
        const double held = values[j];
        values[j] = values[least];
        values[least] = held;
        rotate(dense_at(vectors, 0, j), dense_at(vectors, 0, least), vectors.rows, 0, 1);
    }
}

bool dense_symmetric_eigen(Dense a, double *values, double *work) {
    const int n = a.rows;
    if (n == 0) return true;
    dense_mirror_lower(a);
    const double scale = fmax(largest(a), DBL_MIN);
    double *beside = work;
    divide(a, scale);
    make_tridiagonal(a, values, beside, work + n);
    for (int last = n - 1, n_sweeps = 0; last > 0;) {
        int first = last;
        while (first > 0 && !is_negligible(values, beside, first - 1)) first--;
        if (first == last)
            last--;
        else if (n_sweeps++ < MOST_SWEEPS_PER_VALUE * n)
            sweep(a, values, beside, first, last);
        else
            return false;
    }
    for (int k = 0; k < n; k++) values[k] *= scale;
    sort_ascending(a, values);
    return true;
}
