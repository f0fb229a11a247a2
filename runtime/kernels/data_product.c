/* The kernel of a data matrix times a vector. Infinities and NaNs, which a zero would not hide, take plain
 * loops. */
#include "runtime/kernels/data_matrix.h"
#include "runtime/kernels/operands.h"
#include "runtime/kernels/tiles.h"
#include "runtime/simd.h"

#include <math.h>
#include <string.h>

enum { BROAD = BMOD_BROAD_VECTORS * BMOD_LANES };

/* across[panel] = the sum of the panel's strips, each times along[its position]. Narrow strips take turns
 * with the sums, so that none waits for the one before. */
BMOD_INLINE void sum_along(BmodPanels p, int64_t n_vectors, const double *along, double *across) {
    const int64_t at_once = BMOD_BROAD_VECTORS / n_vectors;
    for (int64_t panel = 0; panel < p.n_panels; panel++) {
        const int64_t end = p.starts[panel + 1];
        BmodLanes sums[BMOD_BROAD_VECTORS] = {0};
        int64_t s = p.starts[panel];
        for (; s + at_once <= end; s += at_once) {
            UNROLLED for (int64_t v = 0; v < BMOD_BROAD_VECTORS; v++) sums[v] +=
                LANES(p.strips, (s * n_vectors + v) * BMOD_LANES) * along[p.positions[s + v / n_vectors]];
        }
        for (; at_once > 1 && s < end; s++)
            sums[0] += LANES(p.strips, s * BMOD_LANES) * along[p.positions[s]];
        if (at_once > 1) sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        UNROLLED for (int64_t v = 0; v < n_vectors; v++) LANES(across, (panel * n_vectors + v) * BMOD_LANES) =
            sums[v];
    }
}

/* The transpose of that, into a vector of sums for each position. It takes the panels backwards, so that each
 * of the two starts with what the other left in the cache. */
BMOD_INLINE void sum_across(BmodPanels p, int64_t n_vectors, const double *across, double *sums) {
    for (int64_t panel = p.n_panels - 1; panel >= 0; panel--) {
        BmodLanes factors[BMOD_BROAD_VECTORS];
        UNROLLED for (int64_t v = 0; v < n_vectors; v++) factors[v] =
            LANES(across, (panel * n_vectors + v) * BMOD_LANES);
        for (int64_t s = p.starts[panel + 1] - 1, first = p.starts[panel]; s >= first; s--) {
            BmodLanes *place = &LANES(sums, (int64_t)p.positions[s] * BMOD_LANES), sum = *place;
            UNROLLED for (int64_t v = n_vectors - 1; v >= 0; v--) sum +=
                LANES(p.strips, (s * n_vectors + v) * BMOD_LANES) * factors[v];
            *place = sum;
        }
    }
}

/* Zeros, up to a whole panel. */
static double *cleared(Scratch *scratch, int64_t count) {
    return memset(scratch_matrix(scratch, (int)count + BROAD, 1).elements, 0,
                  (size_t)(count + BROAD) * sizeof(double));
}

BMOD_VECTORISED static double *multiply_panels(Scratch *scratch, const BmodPanels *p, const double *in,
                                               int64_t n_out, bool is_across) {
    double *out = scratch_matrix(scratch, (int)n_out + BROAD, 1).elements;
    if (!is_across) {
        p->n_vectors == 1 ? sum_along(*p, 1, in, out) : sum_along(*p, BMOD_BROAD_VECTORS, in, out);
        return out;
    }
    double *sums = cleared(scratch, n_out * BMOD_LANES);
    p->n_vectors == 1 ? sum_across(*p, 1, in, sums) : sum_across(*p, BMOD_BROAD_VECTORS, in, sums);
    for (int64_t i = 0; i < n_out; i++) out[i] = bmod_lanes_sum(&LANES(sums, i * BMOD_LANES));
    return out;
}

/* Neighbours are often equal, and additions to one element wait for each other, so this takes rows that lie
 * apart. */
static void add_to_kept(const BmodDataMatrix *x, const double *by_row, double *kept) {
    const int64_t stride = x->n_rows / BMOD_LANES + 1;
    for (int64_t first = 0; first < stride; first++)
        for (int64_t i = first; i < x->n_rows; i += stride) kept[x->kept_as[i]] += by_row[i];
}

static const BmodDataMatrix *described(Dense slot) { return ((const BmodSlot *)slot.elements)->pointer; }

BMOD_VECTORISED static void add_constant(double *out, const double *in, double constant, int64_t count) {
    int64_t i = 0;
    for (; i + BMOD_LANES <= count; i += BMOD_LANES) LANES(out, i) = LANES(in, i) + constant;
    for (; i < count; i++) out[i] = in[i] + constant;
}

BMOD_VECTORISED static double dot(const double *x, const double *y, int64_t count) {
    return bmod_dot(x, y, count);
}
BMOD_VECTORISED static double sum(const double *x, int64_t count) { return bmod_sum_about(x, count, 0); }

DENSE_KERNEL(data_product) {
    if (m[0].rows == 0) return;
    const BmodDataMatrix *x = described(m[3]);
    double *result = m[0].elements, *weights = cleared(scratch, x->n_columns);
    memcpy(weights, m[2].elements, (size_t)x->n_columns * sizeof(double));
    const double common = dot(x->commonest, weights, x->n_columns);
    if (!x->is_rearranged || !isfinite(common)) {
        for (int64_t i = 0; i < x->n_rows; i++) {
            result[i] = 0;
            for (int64_t k = 0; k < x->n_columns; k++)
                result[i] += bmod_data_row(x, i)[k * x->steps[BMOD_COLUMNS]] * weights[k];
        }
        return;
    }
    const double *kept = multiply_panels(scratch, &x->panels, weights, x->n_kept, x->is_wide);
    if (x->kept_as)
        for (int64_t i = 0; i < x->n_rows; i++) result[i] = kept[x->kept_as[i]] + common;
    else
        add_constant(result, kept, common, x->n_rows);
}

DENSE_KERNEL_ADJOINT(data_product) {
    if (m[0].rows == 0) return;
    const BmodDataMatrix *x = described(m[3]);
    const double *result_adj = adj[0].elements, total = sum(result_adj, x->n_rows);
    if (!x->is_rearranged || !isfinite(total)) {
        for (int64_t i = 0; i < x->n_rows; i++)
            for (int64_t k = 0; result_adj[i] != 0 && k < x->n_columns; k++)
                adj[2].elements[k] += bmod_data_row(x, i)[k * x->steps[BMOD_COLUMNS]] * result_adj[i];
        return;
    }
    double *kept = cleared(scratch, x->n_kept);
    if (x->kept_as)
        add_to_kept(x, result_adj, kept);
    else
        memcpy(kept, result_adj, (size_t)x->n_rows * sizeof(double));
    dense_add(
        adj[2], 1,
        dense_view(multiply_panels(scratch, &x->panels, kept, x->n_columns, !x->is_wide), adj[2].rows, 1));
    dense_add(adj[2], total, dense_view(x->commonest, adj[2].rows, 1));
}
