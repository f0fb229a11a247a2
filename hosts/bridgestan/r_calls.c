/* The interface again, for R's .C, which passes every argument by address and ignores what is returned. The
 * names and signatures are those that BridgeStan's R client calls.
 *
 * R copies the text of `message` after a call. So a failure also leaves its address in `owner`, for
 * bs_free_error_msg_R. */
#include "hosts/bridgestan/bridgestan.h"

/* Only R calls these. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
// NOLINTBEGIN(readability-identifier-naming)

static int hand_over(int status, char **message, void **owner) {
    *owner = status ? *message : NULL;
    return status;
}

void bs_version_R(int *major, int *minor, int *patch) {
    *major = bs_major_version;
    *minor = bs_minor_version;
    *patch = bs_patch_version;
}

void bs_model_construct_R(char **data, const int *seed, BsModel **model, char **message, void **owner) {
    *model = bs_model_construct(*data, (unsigned)*seed, message);
    hand_over(!*model, message, owner);
}

void bs_model_destruct_R(BsModel **model) { bs_model_destruct(*model); }

void bs_free_error_msg_R(void **owner) { bs_free_error_msg(*owner); }

void bs_name_R(BsModel **model, const char **name) { *name = bs_name(*model); }

void bs_model_info_R(BsModel **model, const char **info) { *info = bs_model_info(*model); }

void bs_param_names_R(BsModel **model, const int *with_transformed, const int *with_generated,
                      const char **names) {
    *names = bs_param_names(*model, *with_transformed, *with_generated);
}

void bs_param_unc_names_R(BsModel **model, const char **names) { *names = bs_param_unc_names(*model); }

void bs_param_num_R(BsModel **model, const int *with_transformed, const int *with_generated, int *count) {
    *count = bs_param_num(*model, *with_transformed, *with_generated);
}

void bs_param_unc_num_R(BsModel **model, int *count) { *count = bs_param_unc_num(*model); }

/* Where no generator is needed, the client may pass a single int in its place. */
void bs_param_constrain_R(BsModel **model, const int *with_transformed, const int *with_generated,
                          const double *point, double *values, BsRng **rng, int *status, char **message,
                          void **owner) {
    *status = hand_over(bs_param_constrain(*model, *with_transformed, *with_generated, point, values,
                                           *with_generated ? *rng : NULL, message),
                        message, owner);
}

void bs_param_unconstrain_R(BsModel **model, const double *values, double *point, int *status, char **message,
                            void **owner) {
    *status = hand_over(bs_param_unconstrain(*model, values, point, message), message, owner);
}

void bs_param_unconstrain_json_R(BsModel **model, const char **json, double *point, int *status,
                                 char **message, void **owner) {
    *status = hand_over(bs_param_unconstrain_json(*model, *json, point, message), message, owner);
}

void bs_log_density_R(BsModel **model, const int *propto, const int *jacobian, const double *point,
                      double *log_density, int *status, char **message, void **owner) {
    *status =
        hand_over(bs_log_density(*model, *propto, *jacobian, point, log_density, message), message, owner);
}

void bs_log_density_gradient_R(BsModel **model, const int *propto, const int *jacobian, const double *point,
                               double *log_density, double *gradient, int *status, char **message,
                               void **owner) {
    *status =
        hand_over(bs_log_density_gradient(*model, *propto, *jacobian, point, log_density, gradient, message),
                  message, owner);
}

void bs_log_density_hessian_R(BsModel **model, const int *propto, const int *jacobian, const double *point,
                              double *log_density, double *gradient, double *hessian, int *status,
                              char **message, void **owner) {
    *status = hand_over(
        bs_log_density_hessian(*model, *propto, *jacobian, point, log_density, gradient, hessian, message),
        message, owner);
}

void bs_log_density_hessian_vector_product_R(BsModel **model, const int *propto, const int *jacobian,
                                             const double *point, const double *vector, double *log_density,
                                             double *product, int *status, char **message, void **owner) {
    *status = hand_over(bs_log_density_hessian_vector_product(*model, *propto, *jacobian, point, vector,
                                                              log_density, product, message),
                        message, owner);
}

void bs_rng_construct_R(const int *seed, BsRng **rng, char **message, void **owner) {
    *rng = bs_rng_construct((unsigned)*seed, message);
    hand_over(!*rng, message, owner);
}

void bs_rng_destruct_R(BsRng **rng) { bs_rng_destruct(*rng); }

// NOLINTEND(readability-identifier-naming)
