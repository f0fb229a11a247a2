/* A library from `bmod build --shared`, loaded and called from C. */
#include "hosts/bridgestan/bridgestan.h"
#include "support/parallel.h"
#include "tests/runtime/fits.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

static const char text[] =
    "data { real y; }\n"
    "parameters { real mu; real<lower=0> s; }\n"
    "transformed parameters { real v = s^2; }\n"
    "model { if (mu > 50) reject(\"too far\"); if (mu == 7) print(\"seven\"); y ~ normal(mu, s); }\n"
    "generated quantities { array[2] real z = {normal_rng(mu, s), 3}; if (mu < 0) reject(\"below\"); }\n";

static void *library;
#define BS(name) ((__typeof__(bs_##name) *)dlsym(library, "bs_" #name))

static BsModel *open_model(const char *source, const char *data) {
    library = dlopen(build_from(source, "model.so", "--shared"), RTLD_NOW);
    if (!library) fail_msg("%s", dlerror());
    char *message = NULL;
    BsModel *model = BS(model_construct)(data, 1, &message);
    if (!model) fail_msg("%s", message);
    test_defer((void (*)(void *))BS(model_destruct), model);
    return model;
}

static void assert_fails(int status, char **message, const char *part) {
    assert_int_equal(status, -1);
    assert_contains(*message, part);
    BS(free_error_msg)(*message);
}

static char printed[16];
static void keep_print(const char *line, size_t length) { memcpy(printed, line, length); }

TEST(bridgestan_gives_the_density_and_its_derivatives) {
    BsModel *model = open_model(text, " {\"y\": 3}");
    assert_null(dlsym(library, "bmod_model"));
    const double point[] = {1, log(2)}, direction[] = {3, -1}, expected = -0.5 - log(2) - log(2 * M_PI) / 2;
    double log_density = 0, gradient[2], hessian[4], product[2];
    for (int jacobian = 0; jacobian < 2; jacobian++) {
        assert_int_equal(
            BS(log_density_hessian)(model, false, jacobian, point, &log_density, gradient, hessian, NULL), 0);
        assert_close(log_density, expected + jacobian * log(2), 1e-14);
        assert_close(gradient[0], 0.5, 1e-14);
        assert_close(gradient[1], jacobian, 1e-14);
        for (int i = 0; i < 4; i++) assert_close(hessian[i], ((double[]){-0.25, -1, -1, -2})[i], 1e-10);
    }
    BS(log_density_hessian_vector_product)(model, true, true, point, direction, &log_density, product, NULL);
    assert_close(product[0], 0.25, 1e-10);
    assert_close(product[1], -1, 1e-10);

    char *message = NULL;
    assert_fails(BS(log_density)(model, true, true, (double[]){51, 0}, &log_density, &message), &message,
                 "too far");
    BS(set_print_callback)(keep_print, NULL);
    BS(log_density)(model, true, true, (double[]){7, 0}, &log_density, NULL);
    assert_string_equal(printed, "seven\n");
    assert_fails(BS(model_construct)("{\"y\": ", 1, &message) ? 0 : -1, &message,
                 "the JSON text: invalid JSON");
}

TEST(bridgestan_constrains_and_unconstrains) {
    BsModel *model = open_model(text, test_file("d.json", "{\"y\": 3}"));
    assert_string_equal(BS(param_names)(model, false, true), "mu,s,z.1,z.2");
    assert_string_equal(BS(param_unc_names)(model), "mu,s");
    assert_int_equal(BS(param_num)(model, true, false), 3);
    BsRng *rng = BS(rng_construct)(1, NULL);
    test_defer((void (*)(void *))BS(rng_destruct), rng);
    double values[4], again[4], point[2];
    char *message = NULL;
    assert_int_equal(BS(param_unconstrain_json)(model, "{\"mu\": 1, \"s\": 2}", point, NULL), 0);
    assert_close(point[1], log(2), 1e-15);
    assert_int_equal(BS(param_constrain)(model, false, true, point, values, rng, NULL), 0);
    assert_int_equal(BS(param_constrain)(model, false, true, point, again, rng, NULL), 0);
    assert_true(values[2] != again[2] && values[3] == 3);

    assert_int_equal(BS(param_unconstrain)(model, (double[]){-1, 3}, point, NULL), 0);
    assert_fails(BS(param_constrain)(model, false, true, point, values, rng, &message), &message, "below");
    assert_int_equal(BS(param_constrain)(model, true, false, point, values, NULL, NULL), 0);
    assert_close(values[2], 9, 1e-14);
    assert_fails(BS(param_unconstrain)(model, (double[]){1, -3}, point, &message), &message, "s is -3");
    assert_fails(BS(param_unconstrain_json)(model, "{\"mu\": 1}", point, &message), &message,
                 "'s' has no value");

    assert_int_equal(BS(param_initialize)(model, "{\"mu\": 9}", rng, 0.5, 3, true, point, NULL), 0);
    assert_true(point[0] == 9 && fabs(point[1]) < 0.5 && point[1] != 0);
    assert_fails(BS(param_initialize)(model, "{\"mu\": 99}", rng, 2, 3, true, point, &message), &message,
                 "too far");
}

enum { N_CALLS = 400, SIZE = 40 };

typedef struct {
    const BsModel *model;
    __typeof__(bs_log_density_gradient) *evaluate;
    double results[N_CALLS][2];
} Calls;

static void call(void *shared, int64_t job, int worker) {
    (void)worker;
    Calls *calls = shared;
    const double point = (double)job / N_CALLS;
    calls->evaluate(calls->model, true, job % 2, &point, &calls->results[job][0], &calls->results[job][1],
                    NULL);
}

TEST(bridgestan_serves_many_threads_at_once) {
    const char *source =
        "parameters { real<lower=0> s; }\n"
        "model { target += log_determinant(cholesky_decompose(add_diag(rep_matrix(1, 40, 40), s))); }\n";
    Calls *calls = ARENA_NEW(test_arena(), Calls);
    calls->model = open_model(source, NULL);
    calls->evaluate = BS(log_density_gradient);
    bmod_run_jobs(N_CALLS, 4, call, calls);
    for (int job = 0; job < N_CALLS; job++) {
        const double u = (double)job / N_CALLS, s = exp(u);
        assert_close(calls->results[job][0], ((SIZE - 1) * u + log(SIZE + s)) / 2 + (job % 2) * u, 1e-12);
        assert_close(calls->results[job][1], (SIZE - 1 + s / (SIZE + s)) / 2 + job % 2, 1e-12);
    }
}
