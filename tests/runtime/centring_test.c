#include "runtime/sampler/centring.h"
#include "runtime/sampler/chain.h"
#include "tests/support/model.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

static const atomic_bool never;
static const BmodSamplerSettings defaults = {.n_warmup = -1, .max_depth = 10, .target_accept = 0.85};

static const char *priors_found(const char *source) {
    const BmodInstance *instance = test_model(source, (TestOptions){0})->instance;
    const char *names = "";
    for (int k = 0; k < instance->priors.count; k++)
        names = arena_printf(test_arena(), "%s%s", names,
                             instance->variables.items[instance->priors.items[k].variable].name);
    return names;
}

TEST(centring_finds_hierarchical_priors_and_orders_them) {
    static const char *const cases[][2] = {
        {"a ~ normal(m, s);", "a"},
        {"for (i in 1:3) a[i] ~ student_t(4, m * i, 2 * s);", "a"},
        {"target += normal_lpdf(m | 0, 1) + logistic_lpdf(b | 0, s) - cauchy_lpdf(a | 0, s);", "b"},
        {"a ~ normal(b, s); b ~ cauchy(m, s); m ~ gumbel(0, s);", "mba"},
        {"to_vector(M) ~ double_exponential(0, s);", "M"},
        {"s ~ lognormal(0, exp(m)); a[2:] ~ normal(0, s);", "sa"},
        {"a ~ normal(b, s); b ~ normal(a, s);", "b"},
        {"a ~ std_normal(); 1 ~ normal(m + s * a, 1);", "a"},
        {"a ~ normal(0, 1); 1 ~ normal(b[{1, 1, 2, 3}] + a[{1, 1, 2, 3}] * s, 1);", "a"},
        {"a ~ std_normal(); 1 ~ normal(s * a + a, 1);", ""},
        {"a ~ std_normal(); 1 ~ normal(a * s * m, 1);", "a"},
        {"a ~ std_normal(); 1 ~ normal(2 * a ./ exp(b) * s, 1);", "a"},
        {"a ~ std_normal(); 1 ~ normal(s ./ a, 1);", ""},
        {"a ~ std_normal(); 1 ~ normal(a[{1, 1, 2}] * s .* b, 1);", ""},
        {"a ~ std_normal(); vector[3] unused = log(m) * a;", ""},
        {"a ~ normal(m, 2);", ""},
        {"s ~ normal(0, exp(m));", ""},
        {"a[2:] ~ normal(a[:2], s);", ""},
        {"2 * a ~ normal(m, s);", ""},
        {"a ~ normal(m, s) T[0, ];", ""},
        {"if (m > 0) a ~ normal(0, s);", ""},
        {"a ~ normal(b[m > 0 ? 1 : 2], s);", ""},
        {"m ~ normal(0, 1); a ~ normal(0, s); b ~ normal(0, exp(target()));", "a"},
        {"target += log_mix(0.5, normal_lpdf(m | 0, s), normal_lpdf(m | 1, s));", ""}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(priors_found(arena_printf(test_arena(),
                                                      "parameters { vector[3] a, b; matrix[2, 2] M; real m; "
                                                      "real<lower=0> s; } model { %s }",
                                                      cases[i][0])),
                            cases[i][1]);
    assert_string_equal(priors_found("parameter a; a ~ normal(m, s); m ~ normal(0, 1); s ~ exponential(1);"),
                        "a");
}

static const char tangled[] =
    "transformed data { array[11] int g = {1, 2, 3, 1, 2, 3, 1, 2, 3, 3, 3}; }"
    "parameters { vector[11] a; real m; vector[3] b; real<lower=0> s; vector<lower=0>[3] w; matrix[2, 3] M;"
    "  vector[3] twice, u, v; }"
    "transformed parameters { vector[3] spread = s * sqrt(w); }"
    "model { a[2:] ~ student_t(3 + s, b[g[2:]], spread[g[2:]]); b ~ normal(m, s); w ~ lognormal(m, s);"
    "  for (i in 1:2) M[i] ~ logistic(b' * i, s); twice[g] ~ normal(a, s);"
    "  u ~ std_normal(); v ~ normal(0, 1); 1 ~ normal(b + spread .* u * m ./ w, 2); 1 ~ normal(s + m * v[g], "
    "2);"
    "  m ~ normal(0, 1); s ~ exponential(1); target += -dot_self(a) / 9; }";

static void release_walker(void *walker) { bmod_walker_free(walker); }

static BmodCentring *arbitrary_centring(BmodWalker *walker, BmodRandom *random) {
    BmodCentring *centring = (BmodCentring *)walker->maps[BMOD_CENTRING];
    centring->map.is_active = true;
    for (BmodLevel *level = centring->levels; level < centring->levels + centring->n_levels; level++) {
        level->is_mapped = true;
        for (int64_t i = 0; i < level->count; i++) {
            level->weight[i] = 0.5 + bmod_random_uniform(random);
            level->precision[i] = 3 * bmod_random_uniform(random);
            level->pull[i] = bmod_random_uniform(random) - 0.5;
            level->drift[i] = bmod_random_uniform(random);
        }
    }
    return centring;
}

/* Of the density and of the map, by central differences. Returns the log of the latter's determinant. */
static double differentiate(BmodWalker *walker, double *point, int n, double *slopes) {
    const double step = 1e-5;
    double *jacobian = bmod_array_in(test_arena(), (int64_t)n * n), *unused = bmod_array_in(test_arena(), n);
    for (int i = 0; i < n; i++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const double was = point[i];
            BmodPoint moved = {point, .gradient = unused};
            point[i] += sign * step;
            assert_int_equal(bmod_evaluate(walker, &moved), BMOD_OK);
            slopes[i] += sign * moved.log_density / (2 * step);
            const double *inner = bmod_model_position(walker, point, &moved.log_density);
            point[i] = was;
            for (int j = 0; j < n; j++) jacobian[i * n + j] += sign * inner[j] / (2 * step);
        }
    }
    gsl_matrix matrix = gsl_matrix_view_array(jacobian, (size_t)n, (size_t)n).matrix;
    gsl_permutation order = {(size_t)n, ARENA_ARRAY(test_arena(), size_t, n)};
    int parity = 0;
    gsl_linalg_LU_decomp(&matrix, &order, &parity);
    return gsl_linalg_LU_lndet(&matrix);
}

static void assert_exact_change_of_variables(TestModel *model) {
    const int n = model->dimension;
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_SAMPLER);
    BmodWalker *walker = bmod_walker_new(model->instance, 1, NULL);
    test_defer(release_walker, walker);
    BmodCentring *centring = arbitrary_centring(walker, &random);
    assert_int_equal(centring->n_levels, 7);
    BmodPoint point = bmod_point_in(test_arena(), n), back = bmod_point_in(test_arena(), n);
    double *slopes = bmod_array_in(test_arena(), n);
    bmod_random_normals(&random, point.position, n);
    double log_determinant = differentiate(walker, point.position, n, slopes);
    assert_int_equal(bmod_evaluate(walker, &point), BMOD_OK);
    assert_int_equal(test_evaluate(model, centring->position), BMOD_OK);
    assert_close(point.log_density, model->log_density + log_determinant, 1e-7);
    for (int i = 0; i < n; i++) assert_close(point.gradient[i], slopes[i], 1e-6);

    bmod_copy_point(&back, &point, n);
    bmod_centring.undo(&centring->map, back.position, back.gradient);
    for (int i = 0; i < n; i++) assert_close(back.gradient[i], model->gradient[i], 1e-10);
    bmod_enter_maps(walker, back.position, back.gradient);
    for (int i = 0; i < n; i++) {
        assert_close(back.position[i], point.position[i], 1e-10);
        assert_close(back.gradient[i], point.gradient[i], 1e-10);
    }
}

TEST(centring_is_an_exact_change_of_variables) {
    assert_exact_change_of_variables(TEST_MODEL(tangled));
    assert_exact_change_of_variables(TEST_MODEL(tangled, .uses_c = true));
    assert_exact_change_of_variables(TEST_MODEL(tangled, .disabled = "all"));
}

static BmodTransition advance(BmodChain *chain) {
    BmodTransition transition;
    BmodError error;
    assert_true(bmod_chain_advance(chain, &transition, &error));
    return transition;
}

static BmodChain *warmed_up(const BmodInstance *instance, BmodSamplerSettings settings, int id) {
    BmodError error;
    settings = bmod_settings_for(instance, &settings);
    BmodChain *chain = bmod_chain_new(instance, &settings, id, &never);
    assert_true(bmod_chain_start(chain, &(BmodStart){.radius = 2}, &error));
    while (!bmod_chain_is_warm(chain)) advance(chain);
    return chain;
}

/* The shares of draws whose first coordinate is below the true 1%, 5%, 50% and 95% quantiles, each to within
 * four standard errors at an effective sample size of a quarter of the draws. */
static void assert_marginal(TestModel *model, double cdf(double)) {
    enum { N_CHAINS = 20, N_DRAWS = 1000 };
    static const double levels[] = {0.01, 0.05, 0.5, 0.95}, total = N_CHAINS * N_DRAWS;
    double shares[COUNT_OF(levels)] = {0};
    int n_divergent = 0;
    for (int id = 1; id <= N_CHAINS; id++) {
        BmodChain *chain = warmed_up(model->instance, defaults, id);
        for (int i = 0; i < N_DRAWS; i++) {
            BmodTransition transition = advance(chain);
            n_divergent += transition.divergent;
            double level = cdf(*chain->position);
            for (int k = 0; k < COUNT_OF(levels); k++) shares[k] += (level < levels[k]) / total;
            if (i % 100) continue;
            test_evaluate(model, chain->position);
            assert_close(transition.log_density, model->log_density, 1e-10);
        }
        bmod_chain_free(chain);
    }
    assert_true(n_divergent <= total / 1000);
    for (int k = 0; k < COUNT_OF(levels); k++)
        assert_close(shares[k], levels[k], 4 * sqrt(levels[k] * (1 - levels[k]) * 4 / total));
}

static double funnel_cdf(double v) { return gsl_cdf_gaussian_P(v, 3); }

TEST(centring_samples_neals_funnel) {
    assert_marginal(TEST_MODEL("parameters { real v; vector[9] x; }"
                               "model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); }"),
                    funnel_cdf);
}

static const char schools[] =
    "data { vector[8] y, sigma; } parameters { real<lower=0> tau; real mu; vector[8] theta; }"
    "model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); theta ~ normal(mu, tau); y ~ normal(theta, sigma); }";

/* Of log tau, up to a constant, with theta and mu integrated out. */
static double schools_density(double log_tau) {
    static const double y[] = {28, 8, -3, 7, -1, 1, 18, 12}, sigma[] = {15, 10, 16, 11, 9, 11, 10, 18};
    double tau = exp(log_tau), precision = 1.0 / 25, pull = 0, sum = 0;
    for (int j = 0; j < COUNT_OF(y); j++) {
        double variance = sigma[j] * sigma[j] + tau * tau;
        precision += 1 / variance;
        pull += y[j] / variance;
        sum += y[j] * y[j] / variance + log(variance);
    }
    return tau / (25 + tau * tau) * exp((pull * pull / precision - log(precision) - sum) / 2);
}

static double schools_cdf(double log_tau) {
    enum { N_CELLS = 4000, CELLS_PER_UNIT = 200, LOWEST = -14 };
    static double sums[N_CELLS + 1];
    for (int i = 0; i < N_CELLS && sums[N_CELLS] == 0; i++)
        sums[i + 1] = sums[i] + schools_density(LOWEST + (i + 0.5) / CELLS_PER_UNIT);
    return sums[lround(fmax(0, fmin(N_CELLS, (log_tau - LOWEST) * CELLS_PER_UNIT)))] / sums[N_CELLS];
}

TEST(centring_samples_eight_schools_as_written_centred) {
    assert_marginal(TEST_MODEL(schools, .data = "{\"y\": [28, 8, -3, 7, -1, 1, 18, 12],"
                                                " \"sigma\": [15, 10, 16, 11, 9, 11, 10, 18]}"),
                    schools_cdf);
}

static int64_t count_mapped(const BmodModel *compiled, double sigma, BmodSamplerSettings settings) {
    const char *data = arena_printf(test_arena(), "{\"sigma\": %g}", sigma);
    BmodChain *chain = warmed_up(test_instantiate(compiled, data)->instance, settings, 1);
    int64_t count = bmod_centring_count(chain->walker->maps[BMOD_CENTRING]);
    assert_int_equal(chain->walker->maps[BMOD_CENTRING]->is_active, count > 0);
    bmod_chain_free(chain);
    return count;
}

TEST(centring_is_dropped_for_strong_data_or_on_request) {
    const BmodModel *compiled = test_compile(
        "data { real sigma; } parameters { real<lower=0> tau; vector[30] a; } model {"
        "tau ~ normal(0, 1); a ~ normal(0, tau); for (j in 1:30) sin(j) ~ normal(a[j], sigma); }",
        (TestOptions){0});
    BmodSamplerSettings as_written = defaults;
    as_written.as_written = true;
    assert_int_equal(count_mapped(compiled, 1, defaults), 30);
    assert_int_equal(count_mapped(compiled, 0.02, defaults), 0);
    assert_int_equal(count_mapped(compiled, 1, as_written), 0);
}

/* Simulation-based calibration (Talts and others, arXiv:1804.06788). Each model draws its own truth and data
 * from the seed, and says in `below` which of three quantities a draw underestimates. */
static void assert_uniform_ranks(const char *source) {
    enum { N_FITS = 300, N_RANKS = 10, THINNING = 10, N_QUANTITIES = 3 };
    const BmodModel *compiled = test_compile(source, (TestOptions){0});
    double counts[N_QUANTITIES][N_RANKS] = {0}, values[64];
    for (int seed = 1; seed <= N_FITS; seed++) {
        BmodError error;
        BmodInstance *instance = bmod_instance_new(compiled, NULL, (uint64_t)seed, &error);
        BmodChain *chain = warmed_up(instance, defaults, 1);
        int ranks[N_QUANTITIES] = {0};
        for (int i = 1; i < N_RANKS; i++) {
            for (int skipped = 0; skipped < THINNING; skipped++) advance(chain);
            assert_int_equal(bmod_generate(chain->walker->evaluator, chain->position, values, &error), 0);
            const double *below = values + bmod_instance_find(instance, "below")->offset;
            for (int k = 0; k < N_QUANTITIES; k++) ranks[k] += (int)below[k];
        }
        for (int k = 0; k < N_QUANTITIES; k++) counts[k][ranks[k]]++;
        bmod_chain_free(chain);
        bmod_instance_free(instance);
    }
    for (int k = 0; k < N_QUANTITIES; k++) {
        double expected = (double)N_FITS / N_RANKS, chi_square = 0;
        for (int rank = 0; rank < N_RANKS; rank++)
            chi_square += pow(counts[k][rank] - expected, 2) / expected;
        assert_true(gsl_cdf_chisq_Q(chi_square, N_RANKS - 1) > 1e-4);
    }
}

TEST(calibration_of_a_conjugate_model) {
    assert_uniform_ranks(
        "transformed data { real v0 = inv_gamma_rng(3, 2); real m0 = normal_rng(0, sqrt(v0));"
        "  array[5] real y = normal_rng(rep_vector(m0, 5), sqrt(v0)); }"
        "parameters { real m; real<lower=0> v; }"
        "model { v ~ inv_gamma(3, 2); m ~ normal(0, sqrt(v)); y ~ normal(m, sqrt(v)); }"
        "generated quantities { array[3] int below = {m < m0, v < v0,"
        "  normal_lpdf(y | m, sqrt(v)) < normal_lpdf(y | m0, sqrt(v0))}; }");
}

TEST(calibration_of_a_logistic_regression) {
    assert_uniform_ranks(
        "transformed data { real a0 = normal_rng(0, 2), b0 = normal_rng(0, 2);"
        "  vector[20] x = linspaced_vector(20, -1, 2); array[20] int y = bernoulli_logit_rng(a0 + b0 * x); }"
        "parameters { real a, b; }"
        "model { a ~ normal(0, 2); b ~ normal(0, 2); y ~ bernoulli_logit(a + b * x); }"
        "generated quantities { array[3] int below = {a < a0, b < b0,"
        "  bernoulli_logit_lpmf(y | a + b * x) < bernoulli_logit_lpmf(y | a0 + b0 * x)}; }");
}

TEST(calibration_of_a_hierarchy_with_two_levels) {
    assert_uniform_ranks(
        "transformed data { array[9] int g = {1, 1, 1, 2, 2, 2, 3, 3, 3};"
        "  real s0 = abs(normal_rng(0, 1)), t0 = abs(normal_rng(0, 1));"
        "  array[3] real b0 = normal_rng(rep_vector(0, 3), t0); array[9] real a0 = normal_rng(b0[g], s0);"
        "  array[9] int y = binomial_rng(12, inv_logit(a0)); }"
        "parameters { real<lower=0> s, t; vector[3] b; vector[9] a; }"
        "model { s ~ normal(0, 1); t ~ normal(0, 1); b ~ normal(0, t); a ~ normal(b[g], s);"
        "  y ~ binomial_logit(12, a); }"
        "generated quantities { array[3] int below = {s < s0, t < t0, a[1] < a0[1]}; }");
}
