/* The log density and its derivatives. */
#include "hosts/bridgestan/model.h"
#include "runtime/sampler/curvature.h"

#include <stdlib.h>
#include <string.h>

static const double hessian_tolerance = 1e-10;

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

static const double *gradient_at_own_point(void *workspace) {
    BsWorkspace *work = workspace;
    const BmodStatus status =
        bmod_log_density_checked(work->evaluator, work->point, work->gradient, work->log_density);
    return status == BMOD_OK ? work->gradient : NULL;
}

/* Just after an evaluation at the point: the Hessian there, or its product with `vector` if that is not NULL.
 */
static bool differentiate(BsWorkspace *work, const double *point, const double *vector, double *result,
                          BmodError *error) {
    const int64_t n = work->evaluator->instance->dimension;
    double *gradient = memcpy(bmod_array_new(n), work->gradient, (size_t)n * sizeof *gradient);
    const BmodCurvature problem = {gradient_at_own_point, work,           work->point, n, point, gradient,
                                   hessian_tolerance,     work->evaluator};
    work->evaluator->muted = true;
    const bool ok = vector ? bmod_hessian_times(&problem, vector, result) : bmod_hessian(&problem, result);
    work->evaluator->muted = false;
    free(gradient);
    return ok ||
           bmod_fail(error,
                     "there is no Hessian, since the gradient is not finite on either side of the point");
}

int bs_log_density_hessian(const BsModel *model, bool propto, bool jacobian, const double *point,
                           double *log_density, double *gradient, double *hessian, char **message) {
    (void)propto;
    BmodError error;
    BsWorkspace *work = bmod_bs_borrow(model, jacobian, &error);
    const bool ok = work && evaluate(work, point, log_density, gradient, &error) &&
                    differentiate(work, point, NULL, hessian, &error);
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
