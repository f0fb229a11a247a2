/* Each half of the chains trains a proposal that is bridged to the other half, since draws that did both
 * would bias the result. The posterior is averaged with its mirror image about the proposal's mean, which
 * keeps its integral and removes its skew (Warp III of Meng and Schilling 2002). */
#include "analysis/evidence/bridge.h"

#include "analysis/draws/arrays.h"
#include "analysis/evidence/coordinates.h"
#include "analysis/evidence/proposal.h"
#include "runtime/simd.h"
#include "support/parallel.h"

#include <string.h>

enum { BATCH = 64, MOST_PROPOSALS_A_DRAW = 8, MOST_ITERATIONS = 1000 };

/* If one proposal for each draw leaves more than this error, further ones may take about this many cycles. */
static const double fine_error = 0.005, cycles_for_proposals = 5e8;

/* A normal posterior leaves no error but that of rounding. */
static const double least_error = 1e-6;

typedef struct {
    const BmodInstance *instance;
    uint64_t seed;
    int fold;
    const Territory *territory;
    BmodRows teaching;  /* the training half, unconstrained */
    BmodRows points;    /* the training half and then the other, in the learned coordinates */
    BmodRows gradients; /* of the training half */
    double *log_densities;
    Proposal proposal;
    int64_t n_proposals;
    /* Of the posterior's density to the proposal's, at the held-out draws and at the proposals. */
    double *held_log_ratios, *proposed_log_ratios;
    Coordinates *coordinates; /* for each worker */
} Fold;

static int64_t count_batches(int count) { return (count + BATCH - 1) / BATCH; }

static BmodRows rows_from(const BmodRows *rows, int64_t first, int most) {
    const int64_t left = rows->count - first;
    return (BmodRows){left < most ? (int)left : most, rows->stride, bmod_row(rows, first)};
}

static Coordinates *coordinates_of(const Fold *fold, int worker) {
    Coordinates *own = &fold->coordinates[worker];
    if (!own->walker) *own = coordinates_learn(fold->territory, &fold->teaching);
    return own;
}

static void enter_batch(void *shared, int64_t batch, int worker) {
    const Fold *fold = shared;
    Coordinates *coordinates = coordinates_of(fold, worker);
    const size_t size = (size_t)fold->instance->dimension * sizeof(double);
    for (int64_t j = batch * BATCH; j < (batch + 1) * BATCH && j < fold->points.count; j++) {
        /* In the worker's own array, since models write past the ends of theirs. */
        double *position = memcpy(coordinates->point.position, bmod_row(&fold->points, j), size);
        coordinates_enter(coordinates, position);
        fold->log_densities[j] =
            coordinates_log_density(coordinates, memcpy(bmod_row(&fold->points, j), position, size));
        if (j < fold->gradients.count)
            memcpy(bmod_row(&fold->gradients, j), coordinates->point.gradient, size);
    }
}

/* Of the mean of the density at the point, which is given, and at its mirror image, which replaces the point.
 */
static double symmetric_log_density(const Fold *fold, Coordinates *coordinates, double *point,
                                    double log_density) {
    for (int i = 0; i < fold->proposal.dimension; i++) point[i] = 2 * fold->proposal.mean[i] - point[i];
    LogSum sum = {0};
    log_sum_add(&sum, log_density);
    log_sum_add(&sum, coordinates_log_density(coordinates, point));
    return log_sum_value(sum) - M_LN2;
}

static void weigh_held_batch(void *shared, int64_t batch, int worker) {
    const Fold *fold = shared;
    const int64_t first = fold->teaching.count + batch * BATCH;
    const BmodRows rows = rows_from(&fold->points, first, BATCH);
    double *log_ratios = fold->held_log_ratios + batch * BATCH;
    proposal_log_densities(&fold->proposal, &rows, log_ratios);
    for (int j = 0; j < rows.count; j++)
        log_ratios[j] = symmetric_log_density(fold, coordinates_of(fold, worker), bmod_row(&rows, j),
                                              fold->log_densities[first + j]) -
                        log_ratios[j];
}

static void weigh_proposed_batch(void *shared, int64_t job, int worker) {
    const Fold *fold = shared;
    const int64_t batch = fold->n_proposals / BATCH + job;
    Coordinates *coordinates = coordinates_of(fold, worker);
    Arena *arena = arena_new();
    const BmodRows rows = bmod_rows_in(arena, BATCH, fold->points.stride);
    BmodRandom random = bmod_random_new(fold->seed, -1 - 2 * batch - fold->fold, BMOD_STREAM_SAMPLER);
    double *log_ratios = fold->proposed_log_ratios + batch * BATCH;
    for (int j = 0; j < BATCH; j++) {
        double *z = bmod_row(&rows, j);
        bmod_random_normals(&random, z, fold->proposal.dimension);
        log_ratios[j] = bmod_dot(z, z, fold->proposal.dimension) / 2 - fold->proposal.log_peak;
    }
    proposal_colour(&fold->proposal, &rows);
    for (int j = 0; j < BATCH; j++)
        log_ratios[j] += symmetric_log_density(fold, coordinates, bmod_row(&rows, j),
                                               coordinates_log_density(coordinates, bmod_row(&rows, j)));
    arena_free(arena);
}

/* With ratios l and shares s of the two samples, the integral r is the fixed point of
 *
 *     mean over proposals of l / (s1 l + s2 r)   /   mean over draws of 1 / (s1 l + s2 r),
 *
 * and its squared relative error is the sum of those of the two means (Fruehwirth-Schnatter 2004). */
static Bridged solve(Arena *arena, const Fold *fold, Chains chains) {
    const int64_t n_held = fold->teaching.count, n_proposed = fold->n_proposals;
    Efficiency efficiency = efficiency_new(arena, chains);
    const double worth = (double)n_held * fmin(1, relative_efficiency(&efficiency, fold->held_log_ratios));
    const double odds = (double)n_proposed / worth,
                 origin = array_moments(fold->held_log_ratios, n_held).mean;
    double *held = bmod_array_in(arena, n_held), *proposed = bmod_array_in(arena, n_proposed);
    for (int64_t i = 0; i < n_held; i++) held[i] = exp(fmin(fold->held_log_ratios[i] - origin, 300));
    for (int64_t i = 0; i < n_proposed; i++)
        proposed[i] = exp(fmin(fold->proposed_log_ratios[i] - origin, 300));

    double *held_terms = bmod_array_in(arena, n_held), *proposed_terms = bmod_array_in(arena, n_proposed),
           r = 1;
    for (int iteration = 0; iteration < MOST_ITERATIONS && isnormal(r); iteration++) {
        for (int64_t i = 0; i < n_held; i++) held_terms[i] = r / (held[i] + odds * r);
        for (int64_t i = 0; i < n_proposed; i++) proposed_terms[i] = proposed[i] / (proposed[i] + odds * r);
        const Moments above = array_moments(proposed_terms, n_proposed),
                      below = array_moments(held_terms, n_held);
        r *= above.mean / below.mean;
        if (!(fabs(above.mean / below.mean - 1) < 1e-9)) continue;
        const double variance = above.variance / (above.mean * above.mean * (double)n_proposed) +
                                below.variance / (below.mean * below.mean * (double)n_held *
                                                  fmin(1, relative_efficiency(&efficiency, held_terms)));
        return (Bridged){origin + log(r), sqrt(variance),
                         array_greatest(fold->held_log_ratios, n_held) - origin - log(r)};
    }
    return (Bridged){NAN, INFINITY, INFINITY};
}

static BmodRows gather_halves(Arena *arena, const BmodRows *draws, Chains chains, int first_half,
                              int n_halves) {
    const int64_t half = chains.length / 2;
    BmodRows rows = bmod_rows_in(arena, (int)(n_halves * chains.n_chains * half), draws->stride);
    for (int h = 0; h < n_halves; h++)
        for (int64_t c = 0; c < chains.n_chains; c++)
            memcpy(bmod_row(&rows, (h * chains.n_chains + c) * half),
                   bmod_row(draws, c * chains.length + (first_half + h) % 2 * half),
                   (size_t)(half * draws->stride) * sizeof(double));
    return rows;
}

static int64_t most_batches(const BmodInstance *instance, int n_draws) {
    const double d = (double)instance->dimension,
                 cycles = 2 * instance->gradient_cycles + 30 * d + d * d / 8 + 300;
    const double wanted = fmin(MOST_PROPOSALS_A_DRAW * (double)n_draws, cycles_for_proposals / cycles);
    return count_batches((int)fmax(n_draws, fmin(wanted, 1e7)));
}

/* Chains that all keep to one mode look healthy, and give that mode's share of the integral. The witness
 * shows another if it is where the density is as high as at the draws, but the proposal is far thinner than
 * at any of them. */
static bool finds_missed_mode(Arena *arena, const Fold *fold) {
    const BmodRows witness = {1, fold->points.stride, territory_witness(arena, fold->territory)};
    if (!witness.values) return false;
    const Moments usual = array_moments(fold->log_densities, fold->points.count);
    const double far = array_greatest(fold->held_log_ratios, fold->teaching.count) + 10;
    Coordinates *coordinates = coordinates_of(fold, 0);
    coordinates_enter(coordinates, witness.values);
    double log_proposed = 0;
    proposal_log_densities(&fold->proposal, &witness, &log_proposed);
    const double log_density = coordinates_log_density(coordinates, witness.values);
    return log_density > usual.mean - 3 * sqrt(usual.variance) && log_density - log_proposed > far;
}

static bool bridge_fold(Arena *arena, Fold *fold, const BmodRows *draws, Chains chains, Bridged *result,
                        BmodError *error) {
    fold->teaching = gather_halves(arena, draws, chains, fold->fold, 1);
    fold->points = gather_halves(arena, draws, chains, fold->fold, 2);
    const int n = fold->teaching.count, n_workers = bmod_core_count();
    fold->gradients = bmod_rows_in(arena, n, draws->stride);
    fold->log_densities = bmod_array_in(arena, 2 * n);
    bmod_run_jobs(count_batches(2 * n), n_workers, enter_batch, fold);
    if (!isfinite(array_sum(fold->log_densities, 2 * n)))
        return bmod_fail(error,
                         "the density cannot be computed again at some draws, which may lie on a bound");

    const BmodRows training = rows_from(&fold->points, 0, n), held_out = rows_from(&fold->points, n, n);
    if (!proposal_fit(arena, (int)fold->instance->dimension, &training, &fold->gradients, &held_out,
                      &fold->proposal))
        return bmod_fail(error, "a parameter never moves in the draws");
    const int64_t rounds[] = {count_batches(n), most_batches(fold->instance, n)};
    fold->held_log_ratios = bmod_array_in(arena, n);
    fold->proposed_log_ratios = bmod_array_in(arena, rounds[1] * BATCH);
    bmod_run_jobs(count_batches(n), n_workers, weigh_held_batch, fold);
    if (fold->fold == 0 && finds_missed_mode(arena, fold)) return fail_for_missed_mode(error);
    result->error = INFINITY;
    for (int r = 0; r < 2 && result->error > fine_error && rounds[r] * BATCH > fold->n_proposals; r++) {
        bmod_run_jobs(rounds[r] - fold->n_proposals / BATCH, n_workers, weigh_proposed_batch, fold);
        fold->n_proposals = rounds[r] * BATCH;
        *result = solve(arena, fold, (Chains){chains.n_chains, chains.length / 2});
    }
    return true;
}

bool bridge_sample(const Territory *territory, uint64_t seed, Bridged *result, BmodError *error) {
    const BmodInstance *instance = territory->atlas->symmetry->instance;
    const BmodRows *draws = &territory->draws;
    const Chains chains = territory->chains;
    if (draws->count < LEAST_DRAWS_TO_BRIDGE || chains.length < 2)
        return bmod_fail(error, "bridge sampling needs at least %d draws, and two in each chain",
                         LEAST_DRAWS_TO_BRIDGE);
    Bridged halves[2] = {0};
    for (int f = 0; f < 2; f++) {
        Arena *arena = arena_new();
        Fold fold = {instance, seed, f, territory,
                     .coordinates = ARENA_ARRAY(arena, Coordinates, bmod_core_count())};
        const bool ok = bridge_fold(arena, &fold, draws, chains, &halves[f], error);
        for (int w = 0; w < bmod_core_count(); w++) coordinates_free(&fold.coordinates[w]);
        arena_free(arena);
        if (!ok) return false;
    }
    /* A gap between the halves that their errors cannot explain shows that those are too small. */
    const double gap = fabs(halves[0].log_integral - halves[1].log_integral);
    const double error_of_gap = hypot(halves[0].error, halves[1].error);
    *result = (Bridged){(halves[0].log_integral + halves[1].log_integral) / 2,
                        fmax(least_error, (gap > 3 * error_of_gap ? gap : error_of_gap) / 2),
                        fmax(halves[0].greatest_log_ratio, halves[1].greatest_log_ratio)};
    result->log_integral += territory->log_factor;
    result->error = hypot(result->error, territory->error);
    return true;
}
