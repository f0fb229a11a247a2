/* Whitening: what it finds in a density, that it is exact, and when warm-up takes it. */
#include "runtime/sampler/whitening/tuned.h"
#include "tests/course/course.h"
#include "tests/support/model.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

#define INPUT(name) ("tests/faults/structure/" name)

static const BmodPlans *plans_of(const char *source) {
    const char *text =
        arena_printf(test_arena(),
                     "transformed data { int T = 20; vector[T] y = sin(linspaced_vector(T, 1, 30));"
                     "  array[T] int n; for (t in 1:T) n[t] = t %% 4; }\n%s",
                     source);
    return bmod_plans_for(TEST_MODEL(text)->instance);
}

/* One of each kind of structure, in the spellings that people use, with how many values it whitens. */
static const struct {
    const char *source;
    int n_whitened;
} structures[] = {
    {"parameters { vector[T] x; real<lower=0> s; }"
     "model { x[1] ~ normal(0, 1); x[2:T] ~ normal(x[1:(T - 1)], s); s ~ normal(0, 1); n ~ poisson_log(x); }",
     20},
    {"parameters { vector[T] z; real<lower=0> s; real<lower=-1, upper=1> r; real m; }"
     "model { vector[T] x = s * z; for (t in 2:T) x[t] += r * x[t - 1];"
     "  z ~ std_normal(); s ~ normal(0, 1); m ~ normal(0, 1); y ~ normal(m + x, 0.3); }",
     21},
    {"parameters { vector[T] x; real<lower=0> s; }"
     "model { target += -dot_self(x[2:T] - x[1:(T - 1)]) / (2 * s^2) - (T - 1) * log(s) - s; y ~ "
     "student_t(4, x, 1); }",
     20},
    {"parameters { array[T] vector[2] b; vector[2] m; cov_matrix[2] S; }"
     "model { b ~ multi_normal(m, S); m ~ normal(0, 1); S ~ wishart(4, identity_matrix(2));"
     "  for (t in 1:T) y[t] ~ normal(b[t, 1] + b[t, 2] * n[t], 1); }",
     42},
    {"parameters { matrix[2, T] z; vector<lower=0>[2] s; cholesky_factor_corr[2] L; }"
     "model { matrix[2, T] b = diag_pre_multiply(s, L) * z; to_vector(z) ~ std_normal(); s ~ normal(0, 1);"
     "  for (t in 1:T) for (k in 1:3) n[t] ~ poisson_log(b[1, t] + b[2, t] * k); }",
     40},
    {"parameters { vector[T] a, b; real m; real<lower=0> s, u; }"
     "model { a ~ normal(0, s); b ~ normal(0, u); [m, s, u] ~ normal(0, 1);"
     "  for (i in 1:T) for (j in 1:T) if ((i * j + i) % 3) n[i] % 2 ~ bernoulli_logit(m + a[i] + b[j]); }",
     41},
};

/* Any that is positive semidefinite would do. */
static BmodApproximation arbitrary_approximation(const BmodStructure *structure, BmodRandom *random) {
    const BmodApproximation approximation = bmod_approximation_in(test_arena(), structure);
    const BmodSparse *learnt = &structure->parts[BMOD_LEARNT_PART];
    bmod_random_normals(random, approximation.means, structure->n);
    for (int i = 0; i < structure->n; i++)
        BMOD_EACH_CELL (cell, learnt, i)
            approximation.cells[cell - learnt->cells] =
                cell->column == structure->n ? bmod_random_uniform(random)
                                             : 0.7 * bmod_usual_value(structure, cell->coefficient);
    return approximation;
}

/* Against central differences: the log Jacobian, and the gradient of that plus `weights` times the outputs.
 */
static void assert_derivatives(BmodRun *run, int n, double *point, const double *weights) {
    const double h = 1e-5;
    double *above = bmod_array_in(test_arena(), n), *below = bmod_array_in(test_arena(), n);
    double *gradient = arena_copy(test_arena(), weights, (size_t)n, sizeof *weights);
    const double log_jacobian = bmod_run_forward(run, point, NULL);
    bmod_run_backward(run, gradient);
    gsl_matrix_view jacobian = gsl_matrix_view_array(bmod_array_in(test_arena(), (int64_t)n * n), n, n);
    for (int j = 0; j < n; j++) {
        const double at = point[j];
        point[j] = at + h;
        double slope = bmod_run_forward(run, point, above) / (2 * h);
        point[j] = at - h;
        slope -= bmod_run_forward(run, point, below) / (2 * h);
        point[j] = at;
        for (int i = 0; i < n; i++) {
            gsl_matrix_set(&jacobian.matrix, i, j, (above[i] - below[i]) / (2 * h));
            slope += weights[i] * (above[i] - below[i]) / (2 * h);
        }
        assert_close(gradient[j], slope, 1e-6);
    }
    gsl_permutation order = {n, ARENA_ARRAY(test_arena(), size_t, n)};
    gsl_linalg_LU_decomp(&jacobian.matrix, &order, &(int){0});
    assert_close(log_jacobian, gsl_linalg_LU_lndet(&jacobian.matrix), 1e-6);
}

static void assert_exact(const BmodPlans *plans, const BmodPlan *plan, BmodRandom *random) {
    const int n = plans->structure->n;
    const BmodApproximation approximation = arbitrary_approximation(plans->structure, random);
    BmodTuned tuned = bmod_tuned_in(test_arena(), plan);
    bmod_tune(&tuned, &approximation);
    double *point = bmod_array_in(test_arena(), n), *weights = bmod_array_in(test_arena(), n),
           *there = bmod_array_in(test_arena(), n);
    bmod_random_normals(random, point, n);
    bmod_random_normals(random, weights, n);
    assert_derivatives(&tuned.inwards, n, point, weights);
    assert_derivatives(&tuned.outwards, n, point, weights);
    bmod_run_forward(&tuned.inwards, point, there);
    bmod_run_forward(&tuned.outwards, there, there);
    for (int i = 0; i < n; i++) assert_close(there[i], point[i], 1e-9);
}

TEST(whitening_finds_each_structure_and_is_an_exact_change_of_variables) {
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_SAMPLER);
    for (int s = 0; s < COUNT_OF(structures); s++) {
        const BmodPlans *plans = plans_of(structures[s].source);
        if (!plans) {
            fail_msg("no plan for %s", structures[s].source);
            return;
        }
        for (int p = 0; p < plans->n_plans; p++) {
            assert_int_equal(plans->plans[p].n_whitened, structures[s].n_whitened);
            assert_exact(plans, &plans->plans[p], &random);
        }
    }
}

TEST(whitening_has_no_plan_where_no_prior_follows_a_scale) {
    assert_null(plans_of("parameters { vector[T] x; real<lower=0> s; }"
                         "model { x ~ normal(0, 1); s ~ normal(0, 1); y ~ normal(x, s); }"));
}

static const json_t *manifest(void) {
    return printed_json((TestRun){.out = test_read(test_path("fit/fit.json"))});
}

#define RUN(seed, ...) \
    BMOD_JSON("run", __VA_ARGS__, "--seed", arena_printf(test_arena(), "%d", seed), "-o", test_path("fit"), \
              "--force")

/* The right value is from a Kalman filter of the same model. */
TEST(whitening_keeps_a_random_walk_out_of_its_neck) {
    for (int seed = 1; seed <= 4; seed++) {
        const json_t *summary = RUN(seed, INPUT("nile.stan"), INPUT("nile.csv"));
        assert_within(statistic_of(summary, "tau", "q2.5"), 18, 2);
        assert_true(statistic_of(summary, "tau", "rhat") < 1.01);
    }
}

TEST(whitening_is_taken_by_every_chain_that_would_crawl_without_it) {
    RUN(6, INPUT("gas.stan"), INPUT("gas.csv"), "--draws", "10");
    for (int chain = 0; chain < 4; chain++)
        assert_int_equal(number_at(manifest(), arena_printf(test_arena(), "chains/%d/whitened", chain)),
                         3 * 108);
}

static double draws_for_a_gradient(const json_t *summary, const char *variable) {
    return fmin(statistic_of(summary, variable, "ess_bulk"), statistic_of(summary, variable, "ess_tail")) /
           number_at(manifest(), "gradient_evaluations");
}

TEST(maps_are_left_off_the_shocks_of_a_series_where_they_would_not_pay) {
    RUN(1, INPUT("volatility.stan"), INPUT("volatility.json"), "--chains", "2", "--draws", "10");
    assert_int_equal(
        number_at(manifest(), "chains/0/recentred") + number_at(manifest(), "chains/1/recentred"), 0);
}

TEST(maps_serve_a_collinear_basis_no_worse_than_as_written) {
    const json_t *summary = RUN(4, INPUT("basis.stan"), INPUT("basis.json"));
    assert_true(statistic_of(summary, "l2", "rhat") < 1.01);
    const double by_default = draws_for_a_gradient(summary, "l2");
    assert_true(by_default >
                draws_for_a_gradient(RUN(4, INPUT("basis.stan"), INPUT("basis.json"), "--as-written"), "l2"));
}

static const char trend[] =
    "transformed data { int T = 150; vector[T] y = 30 * sin(linspaced_vector(T, 0, 6)) + "
    "sin(linspaced_vector(T, 0, 99)); }"
    "parameters { vector[T] z; real<lower=0> s; }"
    "model { z ~ std_normal(); s ~ normal(0, 1); y ~ normal(cumulative_sum(cumulative_sum(s * z)), 1); }";

TEST(whitening_is_taken_where_it_pays_and_is_resumed_exactly) {
    const char *model = test_file("trend.stan", trend);
    const double whole = statistic_of(RUN(1, model, "--chains", "1", "--draws", "80"), "s", "mean");
    assert_int_equal(number_at(manifest(), "chains/0/whitened"), 150);
    RUN(1, model, "--chains", "1", "--draws", "30");
    const TestRun resumed = BMOD("run", "--resume", test_path("fit"), "--draws", "80", "--json");
    assert_null(strstr(resumed.err, "warmed up again"));
    assert_true(statistic_of(printed_json(resumed), "s", "mean") == whole);
}
