#include "analysis/density/gradient_check.h"

#include "runtime/owned.h"
#include "runtime/sampler/start.h"

#include <float.h>
#include <math.h>

enum { MOST_COORDINATES_A_VARIABLE = 100, N_STEP_SIZES = 7 };
static const double tolerance = 1e-5;

static double density_at_offset(GradientCheck *check, int64_t coordinate, double offset) {
    double centre = check->point[coordinate], log_density[1 + BMOD_PADDING] = {0};
    check->point[coordinate] += offset;
    BmodStatus status = bmod_log_density(check->evaluator, check->point, check->scratch, log_density);
    check->point[coordinate] = centre;
    return status == BMOD_OK ? log_density[0] : NAN;
}

/* A solver, a near-singular matrix or cancellation makes a density noisier than its size suggests. The step
 * whose estimate is nearest to both its neighbours' shows how well differences can tell the gradient. */
static bool is_within_noise(const double *estimates, double partial) {
    double least_spread = INFINITY, best = NAN;
    for (int k = 1; k + 1 < N_STEP_SIZES; k++) {
        double spread = fabs(estimates[k] - estimates[k - 1]) + fabs(estimates[k] - estimates[k + 1]);
        if (spread < least_spread) least_spread = spread, best = estimates[k];
    }
    return fabs(best - partial) <= 3 * least_spread;
}

/* Five-point differences. No one step suits every scale, so the best of several counts, less the error that
 * rounding of the density alone would cause. */
static void check_coordinate(GradientCheck *check, int64_t i) {
    double least = INFINITY, best = NAN, estimates[N_STEP_SIZES] = {0};
    for (int k = 0; k < N_STEP_SIZES && least > tolerance / 100; k++) {
        double h = pow(10, -2 - k);
        double near = density_at_offset(check, i, h) - density_at_offset(check, i, -h);
        double far = density_at_offset(check, i, 2 * h) - density_at_offset(check, i, -2 * h);
        double estimate = (8 * near - far) / (12 * h), scale = fmax(1, fabs(check->gradient[i]));
        double rounding = 8 * DBL_EPSILON * fabs(check->log_density[0]) / h;
        estimates[k] = estimate;
        if (!isfinite(estimate) || (isfinite(least) && rounding > tolerance * scale)) continue;
        double error = fmax(0, fabs(estimate - check->gradient[i]) - rounding) / scale;
        if (error < least) least = error, best = estimate;
    }
    if (isinf(least)) return; /* at the edge of the model's domain */
    if (least > tolerance && is_within_noise(estimates, check->gradient[i])) return;
    check->n_checked++;
    if (least > check->worst_error)
        check->worst_error = least, check->worst = i, check->worst_estimate = best;
}

bool check_gradient(Arena *arena, const BmodInstance *instance, GradientCheck *check, BmodError *error) {
    *check = (GradientCheck){.evaluator = bmod_own_evaluator(arena, bmod_evaluator_new(instance, 1))};
    check->point = bmod_array_in(arena, instance->dimension);
    check->gradient = bmod_array_in(arena, instance->dimension);
    check->scratch = bmod_array_in(arena, instance->dimension);
    BmodRandom random = bmod_random_new(instance->seed, 1, BMOD_STREAM_SAMPLER);
    int64_t n_gradients = 0;
    if (!bmod_start_find(check->evaluator, &random, &(BmodStart){.radius = 1}, check->point, &n_gradients,
                         error))
        return false;
    check->evaluator->muted = true;
    bmod_log_density(check->evaluator, check->point, check->gradient, check->log_density);
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        int64_t stride = 1 + (variable->n_free - 1) / MOST_COORDINATES_A_VARIABLE;
        for (int64_t i = 0; i < variable->n_free; i += stride)
            check_coordinate(check, variable->free_offset + i);
    }
    check->agrees = check->worst_error <= tolerance;
    return check->agrees ||
           bmod_fail(error,
                     "the gradient with respect to %s is %.8g, but finite differences give %.8g.\n"
                     "Unless the density has a jump or a corner there, or loses digits to cancellation as "
                     "log(1 - Phi(x)) does, this is a fault in bmod.",
                     bmod_coordinate_name(arena, instance, check->worst), check->gradient[check->worst],
                     check->worst_estimate);
}
