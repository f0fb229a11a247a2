/* The log density and its derivatives. */
#include "runtime/bridgestan/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Relative to a coordinate's size, or to 1. It balances rounding against the error of a fourth-order rule. */
static const double difference_step = 2e-4;

static bool evaluate_own_point(BsWorkspace *work, BmodError *error) {
    return bmod_log_density(work->evaluator, work->point, work->gradient, work->log_density) == BMOD_OK ||
           bmod_explain(work->evaluator, work->point, error);
}

/* `gradient` may be NULL. */
static bool evaluate(BsWorkspace *work, const double *point, double *log_density, double *gradient,
                     BmodError *error) {
    const int64_t n = work->evaluator->instance->dimension;
    if (n) memcpy(work->point, point, (size_t)n * sizeof *point);
    if (!evaluate_own_point(work, error)) return false;
    *log_density = *work->log_density;
    if (n && gradient) memcpy(gradient, work->gradient, (size_t)n * sizeof *gradient);
    return true;
}

int bs_log_density_gradient(const BsModel *model, bool propto, bool jacobian, const double *point,
                            double *log_density, double *gradient, char **message) {
    (void)propto;
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, jacobian, &error);
    return bmod_bs_finish(model, work, work && evaluate(work, point, log_density, gradient, &error), &error,
                          message);
}

int bs_log_density(const BsModel *model, bool propto, bool jacobian, const double *point, double *log_density,
                   char **message) {
    return bs_log_density_gradient(model, propto, jacobian, point, log_density, NULL, message);
}

/* The gradient's rate of change along `direction`: (8 (g(h) - g(-h)) - (g(2h) - g(-2h))) / 12h. */
static bool differentiate(BsWorkspace *work, const double *point, const double *direction, double *rate,
                          BmodError *error) {
    static const double offsets[] = {-2, -1, 1, 2}, weights[] = {1, -8, 8, -1};
    const int64_t n = work->evaluator->instance->dimension;
    double reach = 0;
    for (int64_t i = 0; i < n; i++) {
        reach = fmax(reach, fabs(direction[i]) / fmax(1, fabs(point[i])));
        rate[i] = 0;
    }
    const double step = difference_step / (reach > 0 ? reach : 1);
    bool ok = true;
    work->evaluator->muted = true;
    for (int k = 0; ok && reach > 0 && k < COUNT_OF(offsets); k++) {
        for (int64_t i = 0; i < n; i++) work->point[i] = point[i] + offsets[k] * step * direction[i];
        ok = evaluate_own_point(work, error);
        for (int64_t i = 0; i < n; i++) rate[i] += weights[k] * work->gradient[i] / (12 * step);
    }
    work->evaluator->muted = false;
    return ok;
}

static bool find_hessian(BsWorkspace *work, const double *point, double *hessian, BmodError *error) {
    const int64_t n = work->evaluator->instance->dimension;
    double *axis = bmod_array_new(n);
    bool ok = true;
    for (int64_t i = 0; ok && i < n; i++) {
        axis[i] = 1;
        ok = differentiate(work, point, axis, hessian + i * n, error);
        axis[i] = 0;
        for (int64_t j = 0; j < i; j++)
            hessian[i * n + j] = hessian[j * n + i] = (hessian[i * n + j] + hessian[j * n + i]) / 2;
    }
    free(axis);
    return ok;
}

int bs_log_density_hessian(const BsModel *model, bool propto, bool jacobian, const double *point,
                           double *log_density, double *gradient, double *hessian, char **message) {
    (void)propto;
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, jacobian, &error);
    const bool ok = work && evaluate(work, point, log_density, gradient, &error) &&
                    find_hessian(work, point, hessian, &error);
    return bmod_bs_finish(model, work, ok, &error, message);
}

int bs_log_density_hessian_vector_product(const BsModel *model, bool propto, bool jacobian,
                                          const double *point, const double *vector, double *log_density,
                                          double *product, char **message) {
    (void)propto;
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, jacobian, &error);
    const bool ok = work && evaluate(work, point, log_density, NULL, &error) &&
                    differentiate(work, point, vector, product, &error);
    return bmod_bs_finish(model, work, ok, &error, message);
}
