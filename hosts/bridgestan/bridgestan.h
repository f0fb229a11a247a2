/* hosts/bridgestan/bridgestan.h: BridgeStan's C interface, as a library from `bmod build --shared` exports
 * it.
 *
 * Any number of threads may use one model at once; a generator serves one at a time. An int that is not a
 * count is 0, or -1 for a failure, when `*message` (unless `message` is NULL) gets a text for
 * bs_free_error_msg. */
#ifndef BMOD_RUNTIME_BRIDGESTAN_BRIDGESTAN_H
#define BMOD_RUNTIME_BRIDGESTAN_BRIDGESTAN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct BsModel BsModel;
typedef struct BsRng BsRng;
typedef void BsPrinter(const char *text, size_t length);

extern const int bs_major_version, bs_minor_version, bs_patch_version;

/* `data` is JSON text, the path of a JSON or CSV file, or empty. NULL on failure. */
BsModel *bs_model_construct(const char *data, unsigned seed, char **message);
void bs_model_destruct(BsModel *model);
void bs_free_error_msg(char *message);

/* The model owns these texts. Names are separated by commas. */
const char *bs_name(const BsModel *model);
const char *bs_model_info(const BsModel *model);
const char *bs_param_names(const BsModel *model, bool with_transformed, bool with_generated);
const char *bs_param_unc_names(const BsModel *model);
int bs_param_num(const BsModel *model, bool with_transformed, bool with_generated);
int bs_param_unc_num(const BsModel *model);

int bs_param_constrain(const BsModel *model, bool with_transformed, bool with_generated, const double *point,
                       double *values, BsRng *rng, char **message);
int bs_param_unconstrain(const BsModel *model, const double *values, double *point, char **message);
int bs_param_unconstrain_json(const BsModel *model, const char *json, double *point, char **message);
/* A point with a finite density and gradient. What `json` leaves out is drawn within `radius` of zero. */
int bs_param_initialize(const BsModel *model, const char *json, BsRng *rng, double radius, int n_tries,
                        bool jacobian, double *point, char **message);

/* Constant terms are included whatever `propto` says. Second derivatives are differences of gradients. */
int bs_log_density(const BsModel *model, bool propto, bool jacobian, const double *point, double *log_density,
                   char **message);
int bs_log_density_gradient(const BsModel *model, bool propto, bool jacobian, const double *point,
                            double *log_density, double *gradient, char **message);
int bs_log_density_hessian(const BsModel *model, bool propto, bool jacobian, const double *point,
                           double *log_density, double *gradient, double *hessian, char **message);
int bs_log_density_hessian_vector_product(const BsModel *model, bool propto, bool jacobian,
                                          const double *point, const double *vector, double *log_density,
                                          double *product, char **message);

BsRng *bs_rng_construct(unsigned seed, char **message);
void bs_rng_destruct(BsRng *rng);

/* Takes what every model of this library prints; NULL gives it back to standard output. */
int bs_set_print_callback(BsPrinter *callback, char **message);

#endif
