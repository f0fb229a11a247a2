#include "runtime/sampler/chain.h"
#include "tests/support/model.h"

#include <math.h>

/* Two observations of three values, of which the first two can stand in for each other. Their scales are not
 * alike, so that no term of the acceptance cancels. */
enum { N_VALUES = 3 };
static const double design[2][N_VALUES] = {{1, 0.9, 0.2}, {0, 0.1, 1}}, observed[2] = {3, 0.5}, noise = 0.25;
static const double widths[N_VALUES] = {0.03, 0.06, 0.1};

static const char *horseshoe(bool is_centred) {
    return arena_printf(test_arena(),
                        "transformed data { vector[3] w = [0.03, 0.06, 0.1]'; }"
                        "parameters { vector<lower=0>[3] lambda; vector[3] x; }"
                        "model { lambda ~ cauchy(0, 1); %s"
                        "  [3, 0.5]' ~ normal([[1, 0.9, 0.2], [0, 0.1, 1]] * b, 0.25); }",
                        is_centred ? "x ~ normal(0, w .* lambda); vector[3] b = x;"
                                   : "x ~ std_normal(); vector[3] b = x .* w .* lambda;");
}

static bool is_large(double log_lambda, int i) { return widths[i] * exp(log_lambda) > 0.5; }

/* Of the logs of lambda, with the values integrated out. */
static double marginal_density(const double *log_lambda) {
    double a = noise * noise, b = 0, d = noise * noise, prior = 1;
    for (int i = 0; i < N_VALUES; i++) {
        const double variance = pow(widths[i] * exp(log_lambda[i]), 2);
        a += variance * design[0][i] * design[0][i];
        b += variance * design[0][i] * design[1][i];
        d += variance * design[1][i] * design[1][i];
        prior /= cosh(log_lambda[i]);
    }
    const double x = observed[0], y = observed[1], determinant = a * d - b * b;
    return prior * exp(-(d * x * x - 2 * b * x * y + a * y * y) / determinant / 2) / sqrt(determinant);
}

/* By the midpoint rule, on cells that meet where a scale becomes large. */
static void find_chances_of_large(double *chances) {
    enum { N_BELOW = 32, N_CELLS = 52 };
    const double width = 0.3;
    double total = 0;
    for (int cell = 0; cell < N_CELLS * N_CELLS * N_CELLS; cell++) {
        double log_lambda[N_VALUES];
        for (int i = 0, rest = cell; i < N_VALUES; i++, rest /= N_CELLS)
            log_lambda[i] = log(0.5 / widths[i]) + width * (rest % N_CELLS - N_BELOW + 0.5);
        const double density = marginal_density(log_lambda);
        total += density;
        for (int i = 0; i < N_VALUES; i++) chances[i] += density * is_large(log_lambda[i], i);
    }
    for (int i = 0; i < N_VALUES; i++) chances[i] /= total;
}

static void advance(BmodChain *chain) {
    BmodTransition transition;
    BmodError error;
    assert_true(bmod_chain_advance(chain, &transition, &error));
}

TEST(handovers_switch_a_horseshoe_between_its_modes_at_their_weights) {
    enum { N_DRAWS = 40000 };
    double chances[N_VALUES] = {0};
    find_chances_of_large(chances);
    for (int is_centred = 0; is_centred < 2; is_centred++) {
        const BmodInstance *instance = TEST_MODEL(horseshoe(is_centred))->instance;
        BmodSamplerSettings settings = bmod_default_settings();
        settings.n_warmup = 500;
        BmodChain *chain = bmod_chain_new(instance, &settings, 1, NULL);
        BmodError error;
        assert_true(bmod_chain_start(chain, &(BmodStart){.radius = 2}, &error));
        while (!bmod_chain_is_warm(chain)) advance(chain);
        assert_true(chain->tuning.n_handovers > 0);
        double shares[N_VALUES] = {0}, n_switches = 0;
        for (int draw = 0; draw < N_DRAWS; draw++) {
            const bool was_large = is_large(chain->position[0], 0);
            advance(chain);
            n_switches += is_large(chain->position[0], 0) != was_large;
            for (int i = 0; i < N_VALUES; i++) shares[i] += is_large(chain->position[i], i) / (double)N_DRAWS;
        }
        /* Trajectories alone switch a hundred times less often than independent draws would. */
        assert_true(n_switches > 0.3 * 2 * chances[0] * (1 - chances[0]) * N_DRAWS);
        for (int i = 0; i < N_VALUES; i++) assert_close(shares[i], chances[i], 0.015);
        bmod_chain_free(chain);
    }
}

TEST(a_chain_that_hands_over_is_resumed_exactly) {
    const char *model = test_file("model.stan", horseshoe(false));
    const char *whole = test_path("whole"), *part = test_path("part");
    assert_int_equal(BMOD("run", model, "--seed", "1", "--draws", "200", "-o", whole).status, 0);
    assert_int_equal(BMOD("run", model, "--seed", "1", "--draws", "100", "-o", part).status, 0);
    assert_int_equal(BMOD("run", "--resume", part, "--draws", "200").status, 0);
    assert_string_equal(BMOD("summary", part).out, BMOD("summary", whole).out);
}
