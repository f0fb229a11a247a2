/* Triangular solves, and Cholesky and LU factors. Each halves its matrix until a part is one tile wide, so
 * that nearly all the work is in products. */
#include "runtime/kernels/dense.h"
#include "runtime/kernels/tiles.h"
#include "runtime/simd.h"

#include <math.h>
#include <string.h>

/* Up to this, a Cholesky factor is quicker one column at a time. */
enum { SMALL_ORDER = 24 };

/* About half, in whole tiles. */
static int first_part(int order) { return (order / 2 + TILE_ORDER - 1) / TILE_ORDER * TILE_ORDER; }

typedef struct {
    bool is_upper, has_unit_diagonal;
} Triangle;

static void substitute_in_column(const Substitution *s, double *x, ptrdiff_t step) {
    for (int i = 0; i < s->order; i++) {
        double rest = x[i * step];
        for (int k = 0; k < i; k++) rest -= s->weights[i][k] * x[k * step];
        x[i * step] = rest * s->weights[i][i];
    }
}

/* An upper triangle is a lower one with its rows and columns counted from the last. */
static void solve_tile(Dense t, Triangle kind, Dense b) {
    enum { CHUNK = 64 };
    const ptrdiff_t n = t.rows, first = kind.is_upper ? n - 1 : 0, sense = kind.is_upper ? -1 : 1;
    const ptrdiff_t down = sense * dense_row_step(t), across = sense * dense_column_step(t);
    const double *corner = dense_at(t, first, first);
    Substitution s;
    s.order = t.rows;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++) s.weights[i][k] = corner[i * down + k * across];
        s.weights[i][i] = kind.has_unit_diagonal ? 1 : 1 / corner[i * (down + across)];
    }
    if (b.cols == 1) {
        substitute_in_column(&s, dense_at(b, first, 0), sense * dense_row_step(b));
        return;
    }
    if (b.is_transposed) {
        tiles_here()->substitute(&s, dense_at(b, first, 0), sense * b.lead, b.cols);
        return;
    }
    double rows[TILE_ORDER][CHUNK];
    for (int left = 0; left < b.cols; left += CHUNK) {
        const Dense part = dense_columns(b, left, left + CHUNK < b.cols ? left + CHUNK : b.cols);
        const Dense copy = {rows[0], part.rows, part.cols, CHUNK, true};
        for (int i = 0; i < n; i++)
            for (int j = part.cols; j % TILE_ORDER; j++) rows[i][j] = 0;
        dense_copy(copy, part);
        tiles_here()->substitute(&s, dense_at(copy, first, 0), sense * CHUNK, part.cols);
        dense_copy(part, copy);
    }
}

static void solve(Dense t, Triangle kind, Dense b) {
    if (t.rows == 0) return;
    if (t.rows <= TILE_ORDER) {
        solve_tile(t, kind, b);
        return;
    }
    const int half = first_part(t.rows), early = kind.is_upper, late = !early, starts[] = {0, half};
    const Dense parts[] = {dense_rows(b, 0, half), dense_rows(b, half, b.rows)};
    const Dense triangles[] = {dense_block(t, 0, 0, half, half), dense_corner(t, half)};
    solve(triangles[early], kind, parts[early]);
    dense_multiply(parts[late], -1,
                   dense_block(t, starts[late], starts[early], parts[late].rows, parts[early].rows),
                   parts[early], 1);
    solve(triangles[late], kind, parts[late]);
}

void dense_solve_triangle(Dense t, Dense b) { solve(t, (Triangle){.is_upper = t.is_transposed}, b); }

/* Each column is worked out in whole lanes, which run on into the next column or the padding, and are
 * dropped. */
BMOD_VECTORISED static bool factor_small(Dense a) {
    double rest[SMALL_ORDER + BMOD_LANES] = {0};
    a.is_transposed = false;
    for (int j = 0; j < a.rows; j++) {
        for (int i = j; i < a.rows; i += BMOD_LANES) {
            BmodLanes sum = LANES(dense_at(a, i, j), 0);
            for (int k = 0; k < j; k++) sum -= AT(a, j, k) * LANES(dense_at(a, i, k), 0);
            LANES(rest, i) = sum;
        }
        if (!(rest[j] > 0)) return false;
        const double diagonal = AT(a, j, j) = sqrt(rest[j]), scale = 1 / diagonal;
        for (int i = j + 1; i < a.rows; i++) AT(a, i, j) = rest[i] * scale;
    }
    return true;
}

/* Also for the first columns of a larger matrix. */
bool dense_cholesky(Dense a) {
    if (a.cols <= TILE_ORDER || (a.cols == a.rows && a.cols <= SMALL_ORDER)) {
        const Dense top = dense_rows(a, 0, a.cols);
        if (!factor_small(top)) return false;
        if (a.rows > a.cols) dense_solve_triangle(top, transposed(dense_rows(a, a.cols, a.rows)));
        return true;
    }
    const int half = first_part(a.cols);
    const Dense left = dense_columns(a, 0, half), rest = dense_corner(a, half);
    if (!dense_cholesky(left)) return false;
    dense_multiply_lower(rest, -1, dense_rows(left, half, a.rows), transposed(dense_rows(left, half, a.cols)),
                         1);
    return dense_cholesky(rest);
}

/* S is gathered in whole lanes; what a column holds above its diagonal is arbitrary until that row's turn. */
BMOD_VECTORISED static void reverse_small(Dense l, Dense adj) {
    double s[SMALL_ORDER][SMALL_ORDER] __attribute__((aligned(sizeof(BmodLanes))));
    const int n = l.rows;
    l.is_transposed = adj.is_transposed = false;
    memset(s, 0, (size_t)n * sizeof *s);
    for (int j = n - 1; j >= 0; j--) {
        const double *column = dense_at(l, 0, j), *column_adj = dense_at(adj, 0, j), scale = 1 / column[j];
        double diagonal = column_adj[j];
        for (int i = (j + 1) / BMOD_LANES * BMOD_LANES; i < n; i += BMOD_LANES) {
            BmodLanes sum = LANES(column_adj, i);
            for (int k = n - 1; k > j; k--) sum -= column[k] * LANES(s[k], i);
            LANES(s[j], i) = sum * scale;
        }
        for (int i = j + 1; i < n; i++) diagonal -= column[i] * (s[i][j] = s[j][i]);
        s[j][j] = diagonal * scale;
    }
    dense_copy(adj, (Dense){s[0], n, n, SMALL_ORDER, false});
}

/* Let S be the result plus its transpose. Undoing the steps of the factorisation shows that the factor's
 * adjoint is the lower triangle of S L, which gives each column of S from the later ones. */
void dense_reverse_cholesky(Dense l, Dense adj) {
    for (int end = l.rows, first = 0; end > 0; end = first) {
        const int most = end == l.rows ? SMALL_ORDER : TILE_ORDER;
        first = end > most ? end - most : 0;
        const int width = end - first, n_below = l.rows - end;
        const Dense l_tile = dense_block(l, first, first, width, width),
                    s_tile = dense_block(adj, first, first, width, width);
        if (n_below > 0) {
            const Dense l_below = dense_block(l, end, first, n_below, width),
                        s_below = dense_block(adj, end, first, n_below, width),
                        s_beside = dense_block(adj, first, end, width, n_below);
            dense_multiply(s_below, -1, dense_corner(adj, end), l_below, 1);
            dense_solve_triangle(transposed(l_tile), transposed(s_below));
            dense_copy(s_beside, transposed(s_below));
            dense_multiply(s_tile, -1, s_beside, l_below, 1);
        }
        reverse_small(l_tile, s_tile);
    }
    for (int k = 0; k < adj.rows; k++) AT(adj, k, k) *= 0.5;
}

static void exchange_rows(Dense m, int i, int k) {
    for (int j = 0; i != k && j < m.cols; j++) {
        const double held = AT(m, i, j);
        AT(m, i, j) = AT(m, k, j);
        AT(m, k, j) = held;
    }
}

/* A column of zeros is left as it is, and makes the determinant 0. */
static void eliminate_column(Dense a, int *pivots, int j) {
    double *column = dense_at(a, 0, j);
    pivots[j] = j;
    for (int i = j + 1; i < a.rows; i++)
        if (fabs(column[i]) > fabs(column[pivots[j]])) pivots[j] = i;
    exchange_rows(a, j, pivots[j]);
    const double pivot = column[j];
    for (int i = j + 1; pivot != 0 && i < a.rows; i++) column[i] /= pivot;
}

static void eliminate_columns(Dense a, int *pivots, int first, int end) {
    if (end - first <= TILE_ORDER) {
        for (int j = first; j < end; j++) {
            eliminate_column(a, pivots, j);
            const double *column = dense_at(a, 0, j);
            for (int k = j + 1; k < end; k++) {
                double *later = dense_at(a, 0, k);
                const double weight = later[j];
                for (int i = j + 1; i < a.rows; i++) later[i] -= weight * column[i];
            }
        }
        return;
    }
    const int half = first_part(end - first), middle = first + half, n_below = a.rows - middle;
    const Dense upper = dense_block(a, first, middle, half, end - middle);
    eliminate_columns(a, pivots, first, middle);
    solve(dense_block(a, first, first, half, half), (Triangle){.has_unit_diagonal = true}, upper);
    dense_multiply(dense_block(a, middle, middle, n_below, upper.cols), -1,
                   dense_block(a, middle, first, n_below, half), upper, 1);
    eliminate_columns(a, pivots, middle, end);
}

void dense_lu(Dense a, int *pivots) { eliminate_columns(a, pivots, 0, a.cols); }

void dense_solve_lu(Dense lu, const int *pivots, Dense b) {
    for (int k = 0; !lu.is_transposed && k < b.rows; k++) exchange_rows(b, k, pivots[k]);
    solve(lu, (Triangle){.has_unit_diagonal = !lu.is_transposed}, b);
    solve(lu, (Triangle){.is_upper = true, .has_unit_diagonal = lu.is_transposed}, b);
    for (int k = b.rows - 1; lu.is_transposed && k >= 0; k--) exchange_rows(b, k, pivots[k]);
}
