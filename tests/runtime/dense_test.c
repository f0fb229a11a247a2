/* Dense linear algebra, at sizes on both sides of every tile's edge. */
#include "runtime/kernels/tiles.h"
#include "runtime/memory.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

static const int orders[] = {0, 1, 3, 8, 9, 25, 47, 140};

/* Part of a taller matrix, so that a write past the end of a column would show. */
static Dense noise(int rows, int cols, bool is_transposed) {
    static unsigned short state[3] = {1, 2, 3};
    if (is_transposed) return transposed(noise(cols, rows, false));
    double *elements = bmod_array_in(test_arena(), (int64_t)(rows + 1) * cols);
    for (int i = 0; i < (rows + 1) * cols; i++) elements[i] = 2 * erand48(state) - 1;
    return (Dense){elements, rows, cols, rows + 1, false};
}

static Dense copy_of(Dense m) {
    const Dense copy = noise(m.rows, m.cols, false);
    for (int j = 0; j < m.cols; j++)
        for (int i = 0; i < m.rows; i++) AT(copy, i, j) = AT(m, i, j);
    return copy;
}

static Dense plain_product(Dense a, Dense b) {
    const Dense c = noise(a.rows, b.cols, false);
    for (int j = 0; j < c.cols; j++)
        for (int i = 0; i < c.rows; i++) {
            AT(c, i, j) = 0;
            for (int k = 0; k < a.cols; k++) AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
        }
    return c;
}

static void assert_same(Dense got, Dense want) {
    for (int j = 0; j < want.cols; j++)
        for (int i = 0; i < want.rows; i++)
            if (!(fabs(AT(got, i, j) - AT(want, i, j)) <= 1e-10 * (1 + fabs(AT(want, i, j)))))
                fail_msg("(%d, %d) of %d by %d is %g, not %g", i, j, want.rows, want.cols, AT(got, i, j),
                         AT(want, i, j));
}

static Dense identity(int n) {
    const Dense m = noise(n, n, false);
    dense_set_diagonal(m, 1);
    return m;
}

static void check_product(const Tiles *tiles, int rows, int cols, int depth, int variant) {
    const Dense whole = noise(rows + 1, cols, false), want = copy_of(whole);
    const Multiplication p = {.c = dense_rows(whole, 0, rows),
                              .a = noise(rows, depth, variant & 1),
                              .b = noise(depth, cols, variant & 2),
                              .factor = -2,
                              .adds = variant % 3 == 0,
                              .least_lag = variant / 4 == 1 ? 0 : -cols,
                              .most_lag = variant / 4 == 2 ? 0 : rows};
    const Dense product = plain_product(p.a, p.b);
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (i - j >= p.least_lag && i - j <= p.most_lag)
                AT(want, i, j) = p.factor * AT(product, i, j) + (p.adds ? AT(want, i, j) : 0);
    tiles->multiply(&p);
    assert_same(whole, want);
}

static void check_substitution(const Tiles *tiles, int order, int count) {
    const Dense t = noise(order, order, false), x = noise(order, count, true);
    Substitution s = {.order = order};
    dense_clear_upper(t);
    for (int i = 0; i < order; i++) {
        AT(t, i, i) += 3;
        for (int k = 0; k <= i; k++) s.weights[i][k] = k == i ? 1 / AT(t, i, i) : AT(t, i, k);
    }
    const Dense b = copy_of(x);
    tiles->substitute(&s, x.elements, x.lead, count);
    assert_same(plain_product(t, x), b);
}

TEST(dense_tiles_of_every_width_agree_with_plain_loops) {
    for (int lanes = 2; lanes <= TILE_ORDER; lanes *= 2) {
        const Tiles *tiles = tiles_within(lanes);
        for (int i = 0; i < COUNT_OF(orders) - 1; i++)
            for (int j = 0; j < COUNT_OF(orders) - 1; j++) {
                const int rows = orders[i], cols = orders[j];
                for (int variant = 0; variant < 12; variant++)
                    check_product(tiles, rows, cols, orders[(i + j + variant) % COUNT_OF(orders)], variant);
                const Dense to = noise(rows, cols, false), from = noise(cols, rows, false);
                tiles->transpose(to, from);
                assert_same(to, transposed(from));
                if (rows <= TILE_ORDER) check_substitution(tiles, rows, cols);
            }
    }
}

static Dense positive_definite(int n) {
    const Dense root = noise(n, n, false), a = noise(n, n, false);
    dense_self_product(a, root);
    dense_add(a, 1, identity(n));
    return a;
}

/* If A = L L' moves by dL L' + L dL', the two adjoints must give the same change. */
static void check_cholesky(int n) {
    const Dense a = positive_definite(n), l = copy_of(a), l_adj = noise(n, n, false), a_adj = copy_of(l_adj),
                move = noise(n, n, false);
    assert_true(dense_cholesky(l));
    dense_clear_upper(l);
    assert_same(plain_product(l, transposed(l)), a);
    dense_reverse_cholesky(l, a_adj);
    dense_clear_upper(move);
    const Dense half = plain_product(move, transposed(l));
    double by_factor = 0, by_matrix = 0;
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) {
            by_factor += AT(l_adj, i, j) * AT(move, i, j);
            by_matrix += AT(a_adj, i, j) * (AT(half, i, j) + AT(half, j, i));
        }
    assert_close(by_matrix, by_factor, 1e-9);
    for (int variant = 0; variant < 8; variant++) {
        const Dense t = variant & 1 ? transposed(l) : l, x = noise(n, variant & 2 ? 70 : 1, variant & 4),
                    b = copy_of(x);
        dense_solve_triangle(t, x);
        assert_same(plain_product(t, x), b);
    }
    if (n > 0) AT(a, n - 1, n - 1) = 0;
    assert_int_equal(dense_cholesky(a), n == 0);
}

static void check_lu(int n) {
    const Dense a = noise(n, n, false), lu = copy_of(a);
    int *pivots = ARENA_ARRAY(test_arena(), int, n + 1);
    dense_lu(lu, pivots);
    for (int is_transposed = 0; is_transposed < 2; is_transposed++) {
        const Dense x = noise(n, 3, false), b = copy_of(x);
        dense_solve_lu(is_transposed ? transposed(lu) : lu, pivots, x);
        assert_same(plain_product(is_transposed ? transposed(a) : a, x), b);
    }
}

static void check_eigen(Dense a) {
    const int n = a.rows;
    const Dense vectors = copy_of(a), diagonal = identity(n);
    double *values = bmod_array_in(test_arena(), n);
    assert_true(dense_symmetric_eigen(vectors, values, noise(DENSE_WORK_PER_COLUMN, n, false).elements));
    for (int k = 0; k < n; k++) AT(diagonal, k, k) = values[k];
    for (int k = 1; k < n; k++) assert_true(values[k - 1] <= values[k]);
    assert_same(plain_product(transposed(vectors), vectors), identity(n));
    assert_same(plain_product(a, vectors), plain_product(vectors, diagonal));
}

static void check_qr(Dense a) {
    const Dense q = copy_of(a), r = noise(a.cols, a.cols, false);
    dense_qr(q, r, noise(DENSE_WORK_PER_COLUMN, a.cols, false).elements);
    assert_same(plain_product(transposed(q), q), identity(a.cols));
    for (int k = 0; k < r.rows; k++) assert_true(AT(r, k, k) >= 0);
    dense_clear_upper(transposed(r));
    assert_same(plain_product(q, r), a);
}

TEST(dense_factors_give_back_their_matrix) {
    for (int i = 0; i < COUNT_OF(orders); i++) {
        const int n = orders[i];
        check_cholesky(n);
        check_lu(n);
        check_qr(noise(n + 5, n, false));
        const Dense indefinite = noise(n, n, false), column = noise(n, 1, false), zero = identity(n);
        dense_mirror_lower(indefinite);
        dense_set_diagonal(zero, 0);
        const Dense squares[] = {indefinite, plain_product(column, transposed(column)), zero, identity(n)};
        for (int k = 0; k < COUNT_OF(squares); k++) {
            check_eigen(squares[k]);
            check_qr(squares[k]);
        }
    }
}
