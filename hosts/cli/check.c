/* The part of `check` that runs the model. */
#include "hosts/common/load.h"
#include "runtime/sampler/start.h"
#include "support/terminal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_COORDINATES_A_VARIABLE = 100, N_STEP_SIZES = 7 };
static const double tolerance = 1e-5;

typedef struct {
    BmodEvaluator *evaluator;
    double *point, *gradient, *scratch, log_density[1 + BMOD_PADDING];
    int64_t n_checked, worst;
    double worst_error, worst_estimate;
} Check;

static double density_at_offset(Check *check, int64_t coordinate, double offset) {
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
static void check_coordinate(Check *check, int64_t i) {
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

static bool check_gradient(Check *check, BmodInstance *instance, BmodError *error) {
    check->point = bmod_array_in(instance->arena, instance->dimension);
    check->gradient = bmod_array_in(instance->arena, instance->dimension);
    check->scratch = bmod_array_in(instance->arena, instance->dimension);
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
    return check->worst_error <= tolerance ||
           bmod_fail(error,
                     "the gradient with respect to %s is %.8g, but finite differences give %.8g.\n"
                     "Unless the density has a jump or a corner there, or loses digits to cancellation as "
                     "log(1 - Phi(x)) does, this is a fault in bmod.",
                     bmod_coordinate_name(instance->arena, instance, check->worst),
                     check->gradient[check->worst], check->worst_estimate);
}

static void print_sizes(const BmodInstance *instance) {
    printf("With these data, there %s %" PRId64 " unconstrained parameter%s.\n",
           instance->dimension == 1 ? "is" : "are", instance->dimension, instance->dimension == 1 ? "" : "s");
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (bmod_data_is_internal(instance->data, variable->name)) continue;
        int width = printf("  %s", variable->name);
        for (int d = 0; d < variable->rank; d++)
            width += printf("%s%" PRId64 "%s", d ? ", " : "[", variable->sizes[d],
                            d + 1 == variable->rank ? "]" : "");
        printf("%*s  %s\n", width < 24 ? 24 - width : 0, "", bmod_role_name(variable->role));
    }
}

static void report_sizes(const BmodInstance *instance, json_t *report) {
    json_t *all = json_object();
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (bmod_data_is_internal(instance->data, variable->name)) continue;
        json_t *sizes = json_array();
        for (int d = 0; d < variable->rank; d++)
            json_array_append_new(sizes, json_integer(variable->sizes[d]));
        json_object_set_new(all, variable->name, sizes);
    }
    json_object_set_new(report, "dimension", json_integer(instance->dimension));
    json_object_set_new(report, "sizes", all);
}

int bmod_command_check(const BmodModel *model, const BmodDataOptions *data, json_t *report) {
    BmodInstance *instance = bmod_load(model, data, 1);
    if (!instance) return BMOD_EXIT_FAULT;
    bmod_data_print_notes(instance->data, stderr);
    Check check = {.evaluator = bmod_evaluator_new(instance, 1)};
    BmodError error;
    bool ok = check_gradient(&check, instance, &error);
    if (report) {
        report_sizes(instance, report);
        json_object_set_new(report, "gradient",
                            json_pack("{sb sI sf}", "ok", ok, "checked", (json_int_t)check.n_checked,
                                      "largest_error", check.worst_error));
    } else {
        print_sizes(instance);
        if (ok && check.n_checked)
            printf("The gradient agrees with finite differences (%" PRId64 " of %" PRId64
                   " components checked).\n",
                   check.n_checked, instance->dimension);
        else if (ok && instance->dimension)
            puts("Finite differences are too uncertain at this point to check the gradient.");
    }
    bmod_evaluator_free(check.evaluator);
    bmod_unload(instance);
    int status = bmod_finish_output(BMOD_EXIT_DONE);
    return ok ? status : bmod_print_error(&error);
}
