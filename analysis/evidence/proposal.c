#include "analysis/evidence/proposal.h"

#include "analysis/draws/arrays.h"
#include "runtime/memory.h"
#include "runtime/simd.h"

enum { MOST_DENSE_DIMENSIONS = 2000, BATCH = 64 };

/* A column for each row. */
static Dense as_columns(const BmodRows *rows, int dimension) {
    return (Dense){rows->values, dimension, rows->count, (int)rows->stride, false};
}

static Dense square_in(Arena *arena, int size) {
    return dense_view(bmod_array_in(arena, (int64_t)size * size), size, size);
}

static void standardise(const Proposal *proposal, const double *x, double *out) {
    for (int i = 0; i < proposal->dimension; i++) out[i] = (x[i] - proposal->mean[i]) / proposal->scale[i];
}

void proposal_log_densities(const Proposal *proposal, const BmodRows *rows, double *log_densities) {
    Arena *arena = arena_new();
    const int d = proposal->dimension;
    BmodRows standard = bmod_rows_in(arena, BATCH, rows->stride),
             white = bmod_rows_in(arena, BATCH, rows->stride);
    for (int first = 0; first < rows->count; first += BATCH) {
        standard.count = white.count = rows->count - first < BATCH ? rows->count - first : BATCH;
        for (int j = 0; j < standard.count; j++)
            standardise(proposal, bmod_row(rows, first + j), bmod_row(&standard, j));
        if (proposal->factor.elements)
            dense_multiply(as_columns(&white, d), 1, transposed(proposal->factor), as_columns(&standard, d),
                           0);
        for (int j = 0; j < standard.count; j++) {
            const double *z = bmod_row(proposal->factor.elements ? &white : &standard, j);
            log_densities[first + j] = proposal->log_peak - bmod_dot(z, z, d) / 2;
        }
    }
    arena_free(arena);
}

void proposal_colour(const Proposal *proposal, const BmodRows *rows) {
    if (proposal->factor.elements)
        dense_solve_triangle(transposed(proposal->factor), as_columns(rows, proposal->dimension));
    for (int j = 0; j < rows->count; j++) {
        double *x = bmod_row(rows, j);
        for (int i = 0; i < proposal->dimension; i++) x[i] = proposal->mean[i] + proposal->scale[i] * x[i];
    }
}

static double *mean_of(Arena *arena, const BmodRows *rows) {
    double *mean = bmod_array_in(arena, rows->stride);
    for (int j = 0; j < rows->count; j++)
        bmod_add_multiple(mean, 1.0 / rows->count, bmod_row(rows, j), rows->stride);
    return mean;
}

static Proposal fit_independent(Arena *arena, int dimension, const BmodRows *draws) {
    Proposal proposal = {dimension, mean_of(arena, draws), bmod_array_in(arena, dimension),
                         .log_peak = -dimension * log(2 * M_PI) / 2};
    for (int j = 0; j < draws->count; j++)
        for (int i = 0; i < dimension; i++)
            proposal.scale[i] += pow(bmod_row(draws, j)[i] - proposal.mean[i], 2);
    for (int i = 0; i < dimension; i++) {
        proposal.scale[i] = sqrt(proposal.scale[i] / (draws->count - 1));
        proposal.log_peak -= log(proposal.scale[i]);
    }
    return proposal;
}

/* The independent proposal with this precision for its standardised values. The peak is NaN unless that is
 * positive definite. */
static Proposal with_precision(Proposal proposal, Dense precision) {
    if (!dense_cholesky(precision)) proposal.log_peak = NAN;
    dense_clear_upper(precision);
    for (int i = 0; i < proposal.dimension; i++) proposal.log_peak += log(AT(precision, i, i));
    proposal.factor = precision;
    return proposal;
}

/* For a normal posterior the gradient is -precision (x - mean), so regressing it on the draws gives both with
 * no error, where the draws' own covariance has too much in many dimensions. For any posterior it tends to
 * that covariance's inverse (Stein's identity). The slope is made symmetric where the draws are white: they
 * are unmix x there. */
static Proposal fit_by_gradients(Arena *arena, Proposal independent, Dense unmix, Dense draws,
                                 Dense gradients, double *mean_gradient) {
    const int d = independent.dimension;
    Dense slope = square_in(arena, d), product = square_in(arena, d), white = square_in(arena, d);
    Dense mix = square_in(arena, d);
    dense_set_diagonal(mix, 1);
    dense_solve_triangle(unmix, mix);
    dense_multiply(slope, -1.0 / (draws.cols - 1), gradients, transposed(draws), 0);
    dense_multiply(product, 1, slope, transposed(unmix), 0);
    dense_multiply(white, 0.5, transposed(mix), product, 0);
    dense_copy(slope, white);
    dense_add(slope, 1, transposed(white));
    dense_multiply(product, 1, slope, unmix, 0);
    dense_multiply(white, 1, transposed(unmix), product, 0);
    Proposal proposal = with_precision(independent, white);

    const Dense shift = dense_view(mean_gradient, d, 1);
    dense_solve_triangle(proposal.factor, shift);
    dense_solve_triangle(transposed(proposal.factor), shift);
    for (int i = 0; i < d; i++)
        mean_gradient[i] = independent.mean[i] + independent.scale[i] * mean_gradient[i];
    proposal.mean = mean_gradient;
    return proposal;
}

/* Writes up to two, and returns how many. */
static int fit_correlated(Arena *arena, Proposal independent, const BmodRows *draws,
                          const BmodRows *gradients, Proposal *out) {
    const int d = independent.dimension;
    for (int j = 0; j < draws->count; j++) {
        standardise(&independent, bmod_row(draws, j), bmod_row(draws, j));
        for (int i = 0; i < d; i++) bmod_row(gradients, j)[i] *= independent.scale[i];
    }
    Dense scatter = square_in(arena, d), unmix = square_in(arena, d), precision = square_in(arena, d);
    dense_self_product(scatter, as_columns(draws, d));
    if (!dense_cholesky(scatter)) return 0;
    dense_set_diagonal(unmix, sqrt(draws->count - 1));
    dense_solve_triangle(scatter, unmix);
    dense_multiply(precision, 1, transposed(unmix), unmix, 0);
    out[0] = with_precision(independent, precision);
    out[1] = fit_by_gradients(arena, independent, unmix, as_columns(draws, d), as_columns(gradients, d),
                              mean_of(arena, gradients));
    return 2;
}

bool proposal_fit(Arena *arena, int dimension, const BmodRows *draws, const BmodRows *gradients,
                  const BmodRows *held_out, Proposal *proposal) {
    Proposal kinds[3] = {fit_independent(arena, dimension, draws)};
    if (!isfinite(kinds[0].log_peak)) return false;
    int n_kinds = 1;
    if (dimension <= MOST_DENSE_DIMENSIONS && dimension < draws->count - 1)
        n_kinds += fit_correlated(arena, kinds[0], draws, gradients, kinds + 1);
    double *log_densities = bmod_array_in(arena, held_out->count), best = -INFINITY;
    *proposal = kinds[0];
    for (int k = 0; k < n_kinds; k++) {
        proposal_log_densities(&kinds[k], held_out, log_densities);
        const double score = array_sum(log_densities, held_out->count);
        if (score > best) best = score, *proposal = kinds[k];
    }
    return true;
}
