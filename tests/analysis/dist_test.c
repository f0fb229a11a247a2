#include "analysis/dist/law.h"
#include "tests/course/course.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void release_family(void *family) { family_close(family); }

static DistFamily *open_family(const char *text) {
    Diags diags = {.arena = test_arena()};
    DistFamily *family = family_open(&diags, text, 1);
    diags_print(&diags, stderr);
    assert_non_null(family);
    test_defer(release_family, family);
    return family;
}

static const Law *open_law(const char *text) {
    Law *law = ARENA_NEW(test_arena(), Law);
    DistFamily *family = open_family(text);
    if (!law_settle(law, family, test_arena())) fail_msg("%s: %s", text, family->error.text);
    return law;
}

/* Valid arguments from the parameters' declarations, with shapes large enough for four moments. */
static const char *example_of(const Distribution *distribution) {
    const char *text = arena_printf(test_arena(), "%s(", distribution->name);
    for (int i = 0; i < distribution->parameters.count; i++) {
        const Variable *parameter = distribution->parameters.items[i];
        const char *domain = parameter->domain ? parameter->domain : "";
        const char *value = strcmp(parameter->name, "shares") == 0 ? "[0.1, 0.2, 0.4, 0.2, 0.1]"
                            : type_rank(parameter->type)           ? "[0.1, 0.3, 0.6]"
                            : strcmp(domain, "binary") == 0        ? "1"
                            : parameter->type.base == BASE_INT ? arena_printf(test_arena(), "%d", 8 + 3 * i)
                            : strncmp(domain, "pro", 3) == 0   ? "0.3"
                            : strcmp(domain, "positive") != 0  ? arena_printf(test_arena(), "%g", 0.4 + i)
                            : strstr(distribution->name, "lognormal")
                                ? "0.4"
                                : arena_printf(test_arena(), "%g", 12.5 + i);
        text = arena_printf(test_arena(), "%s%s%s", text, i ? ", " : "", value);
    }
    return arena_printf(test_arena(), "%s)", text);
}

#define assert_that(holds) \
    if (!(holds)) fail_msg("%s: %s", text, #holds)

static void check_quantiles(const char *text, const Law *law) {
    static const double levels[] = {1e-9, 0.1, 0.5, 0.97};
    for (int i = 0; i < COUNT_OF(levels); i++) {
        double x = law_quantile(law, levels[i]), below = exp(law_log_tail(law, x, false));
        assert_that(fabs(below + exp(law_log_tail(law, x, true)) - 1) < 1e-10);
        if (law_has_masses(law)) {
            assert_that(below >= levels[i] * (1 - 1e-9) && below - exp(law_log_density(law, x)) < levels[i]);
        } else {
            assert_that(fabs(below / levels[i] - 1) < 1e-4 && fabs(below - levels[i]) < 1e-10);
        }
    }
}

static void check_peak(const char *text, const Law *law, const Description *description) {
    const double *hdi = description->hdi, width = hdi[1] - hdi[0];
    assert_that(fabs(exp(law_log_between(law, hdi[0], hdi[1])) - description->hdi_mass) < 1e-9);
    assert_that(description->hdi_mass >= 0.8 &&
                width <= (law_quantile(law, 0.9) - law_quantile(law, 0.1)) * (1 + 1e-9));
    if (description->is_flat) return;
    double mode = description->modes[0], step = law->family->is_discrete ? 1 : width / 1000;
    assert_that(mode >= hdi[0] && mode <= hdi[1]);
    assert_that(law_log_density(law, mode) + 1e-11 >=
                fmax(law_log_density(law, mode - step), law_log_density(law, mode + step)));
}

/* The generator is a route that shares nothing with the density and the tails. */
static void check_against_draws(const char *text, const Law *law, const Description *description) {
    enum { COUNT = 2000 };
    const double *moments = description->moments, cut = law_quantile(law, 0.3),
                 share = exp(law_log_tail(law, cut, false));
    double shift = 0, spread = 0, n_below = 0;
    for (int i = 0; i < COUNT; i++) {
        double x = law_draw(law), z = (x - moments[MOMENT_MEAN]) / sqrt(moments[MOMENT_VARIANCE]);
        assert_that(x >= law->lower && x <= law->upper);
        shift += z / COUNT, spread += z * z / COUNT, n_below += x <= cut;
    }
    assert_that(fabs(n_below / COUNT - share) <= 4 * sqrt(share * (1 - share) / COUNT) + 1e-9);
    if (description->is_undefined[MOMENT_MEAN]) return;
    assert_that(fabs(shift) < 4 / sqrt(COUNT));
    assert_that(fabs(spread - 1) < 4 * sqrt((moments[MOMENT_EXCESS_KURTOSIS] + 2) / COUNT) + 1e-9);
}

TEST(dist_describes_every_univariate_distribution) {
    DistributionList all = univariate_distributions(test_arena());
    assert_true(all.count > 40);
    for (int d = 0; d < all.count; d++) {
        const char *text = example_of(all.items[d]);
        const Law *law = open_law(text);
        Description description = law_describe(law, 0.8);
        assert_that(description.is_undefined[MOMENT_MEAN] == (strcmp(all.items[d]->name, "cauchy") == 0));
        check_quantiles(text, law);
        check_peak(text, law, &description);
        check_against_draws(text, law, &description);
    }
}

TEST(dist_truncates_even_far_out) {
    static const char *const texts[] = {"normal(0, 1) T[30, ]",  "cauchy(0, 1) T[-1, 40]",
                                        "gamma(2, 1) T[, 0.01]", "poisson(3) T[1, 6]",
                                        "poisson(3) T[39.5, ]",  "wiener(1.5, 0.3, 0.4, 1, 0.5) T[1, ]"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const Law *law = open_law(texts[i]);
        Description description = law_describe(law, 0.8);
        check_peak(texts[i], law, &description);
        check_against_draws(texts[i], law, &description);
    }
    assert_close(law_describe(open_law("normal(0, 5) T[0, ]"), 0.9).moments[MOMENT_MEAN], 5 * sqrt(2 / M_PI),
                 1e-10);
    assert_close(law_describe(open_law("poisson(3) T[1, ]"), 0.9).moments[MOMENT_MEAN], 3 / -expm1(-3),
                 1e-12);
}

TEST(dist_moments_are_right_or_said_not_to_exist) {
    const double undefined = NAN, e = M_E;
    const struct {
        const char *text;
        double moments[N_MOMENTS];
    } cases[] = {
        {"cauchy(1, 2)", {undefined, undefined, undefined, undefined}},
        {"cauchy(0, 1) T[, 0]", {-INFINITY, undefined, undefined, undefined}},
        {"student_t(2, 1, 3)", {1, INFINITY, undefined, undefined}},
        {"student_t(2.001, 0, 1)", {0, 2001, undefined, INFINITY}},
        {"student_t(4.1, 0, 1)", {0, 4.1 / 2.1, 0, 60}},
        {"inv_gamma(3, 2)", {1, 1, INFINITY, INFINITY}},
        {"inv_gamma(0.001, 0.001)", {INFINITY, undefined, undefined, undefined}},
        {"gamma(0.001, 0.001)", {1, 1000, 2 / sqrt(0.001), 6000}},
        {"beta(0.1, 0.1)", {0.5, 0.25 / 1.2, 0, -6 / 3.2}},
        {"lognormal(0, 1)", {sqrt(e), e * (e - 1), (e + 2) * sqrt(e - 1), e * e * (e * e + 2 * e + 3) - 6}},
        {"normal(1e6, 0.5)", {1e6, 0.25, 0, 0}},
        {"poisson(0)", {0, 0, undefined, undefined}},
        {"yule_simon(1)", {INFINITY, undefined, undefined, undefined}},
        {"yule_simon(2.2)", {2.2 / 1.2, 2.2 * 2.2 / (1.2 * 1.2 * 0.2), INFINITY, INFINITY}},
        {"discrete_range(1, 1e7)", {5e6 + 0.5, 1e14 / 12, 0, -1.2}},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        Description description = law_describe(open_law(cases[c].text), 0.9);
        for (int m = 0; m < N_MOMENTS; m++) {
            const double wanted = cases[c].moments[m];
            assert_int_equal(description.is_undefined[m], isnan(wanted) != 0);
            if (!isnan(wanted))
                test_close(description.moments[m], wanted, 1e-7, cases[c].text, __FILE__, __LINE__);
        }
    }
    assert_contains(BMOD("dist", "student_t(2, 0, 1)").out, "sd               infinite");
    assert_contains(BMOD("dist", "lognormal(0, 30)").out, "variance         cannot be computed");
}

TEST(dist_keeps_small_probabilities) {
    const Law *normal = open_law("normal(0, 1)");
    assert_close(law_log_between(normal, 20, 21), log(gsl_cdf_ugaussian_Q(20) - gsl_cdf_ugaussian_Q(21)),
                 1e-12);
    assert_close(law_log_between(normal, 1, 1 + 0x1p-40), log(0x1p-40 * gsl_ran_ugaussian_pdf(1)), 1e-12);
    assert_close(law_quantile(normal, 1e-22), gsl_cdf_ugaussian_Pinv(1e-22), 1e-12);
    assert_close(law_log_tail(open_law("categorical_logit([0, -60])"), 1, true), -60, 1e-12);
    assert_contains(BMOD("dist", "normal(0, 1)", "--at", "50").out, "1.0806e-545");
    /* The chance of reaching the upper boundary first has a closed form. */
    assert_close(exp(open_law("wiener(1.5, 0.3, 0.4, 1)")->log_total),
                 expm1(-2 * 1.5 * 0.4) / expm1(-2 * 1.5), 1e-10);
}

TEST(dist_counts_follow_their_stated_convention) {
    const Law *coins = open_law("binomial(3, 1 / 2)");
    assert_close(law_quantile(coins, 0.5), 1, 0);
    assert_close(exp(law_log_between(coins, 1, 2)), 0.75, 1e-14);
    assert_close(exp(law_log_tail(coins, 1.5, true)), 0.5, 1e-14);
    assert_close(law_log_density(coins, 1.5), -INFINITY, 0);
    assert_close(law_log_density(coins, 4), -INFINITY, 0);
    const Law *listed = open_law("discrete([0.75, 0.25, 0.5, 0.25]) T[, 0.6]");
    assert_close(exp(law_log_tail(listed, 0.25, true)), 1.0 / 3, 1e-14);
    assert_close(law_describe(listed, 0.9).moments[MOMENT_MEAN], 1.0 / 3, 1e-14);
    assert_contains(BMOD("dist", "poisson(3)").out, "mode             2 and 3");
    assert_contains(BMOD("dist", "gamma(2, 3)").out, "beta a rate");
}

TEST(dist_finds_parameters_from_their_own_quantiles) {
    static const struct {
        const char *known, *unknown;
        double values[2];
    } cases[] = {{"normal(-3e4, 20)", "normal", {-3e4, 20}},
                 {"beta(400, 0.7)", "beta", {400, 0.7}},
                 {"gamma(90, 1e-3)", "gamma", {90, 1e-3}},
                 {"inv_gamma(4.6, 22)", "inv_gamma", {4.6, 22}},
                 {"lognormal(-9, 2)", "lognormal", {-9, 2}},
                 {"weibull(0.5, 300)", "weibull", {0.5, 300}},
                 {"uniform(-2, 7)", "uniform", {-2, 7}},
                 {"pareto(3, 1.5)", "pareto", {3, 1.5}},
                 {"student_t(3, 1, 2) T[0, ]", "student_t(3, m, s) T[0, ]", {1, 2}},
                 {"beta(6, 14)", "beta(m * k, (1 - m) * k)", {0.3, 20}}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const Law *known = open_law(cases[c].known);
        const double levels[] = {0.05, 0.9},
                     quantiles[] = {law_quantile(known, 0.05), law_quantile(known, 0.9)};
        DistFamily *family = open_family(cases[c].unknown);
        const char *warning = NULL;
        BmodError error;
        if (!match_quantiles(family, levels, quantiles, &warning, &error) || warning)
            fail_msg("%s", cases[c].known);
        for (int i = 0; i < 2; i++) assert_close(family->unknown_values[i] / cases[c].values[i], 1, 1e-7);
    }
}

TEST(dist_draws_follow_the_seed_and_plots_are_saved) {
    TestRun first = BMOD("dist", "poisson(1e6)", "--draws", "3", "--seed", "5");
    assert_string_equal(first.out, BMOD("dist", "poisson(1e6)", "--draws", "3", "--seed", "5").out);
    const TestRun reseeded = BMOD("dist", "poisson(1e6)", "--draws", "3", "--seed", "6");
    assert_int_equal(reseeded.status, 0);
    assert_true(strtod(reseeded.out, NULL) != strtod(first.out, NULL));
    assert_close(strtod(first.out, NULL),
                 number_at(BMOD_JSON("dist", "poisson(1e6)", "--draws", "3", "--seed", "5"), "draws/0"), 0);
    assert_int_equal(BMOD("dist", "beta(2, 10)", "--between", "0.1,0.3", "--plot", test_path("p.svg")).status,
                     0);
    assert_contains(test_read(test_path("p.svg")), "= 0.5844");
}

TEST(dist_names_the_fault_in_bad_input) {
    static const struct {
        const char *text, *matches, *message;
        int status;
    } cases[] = {{"normal(0, -1)", "", "sigma must be positive", 1},
                 {"normal(0, 1", "", "1:12: error: expected ')', but found the end", 1},
                 {"nromal(0, 1)", "", "did you mean 'normal'?", 1},
                 {"dirichlet([1, 2])", "", "not a univariate distribution", 1},
                 {"normal(0)", "", "takes 2 arguments", 1},
                 {"normal([1, 2], 1)", "", "must be real", 1},
                 {"normal(sqrt(-1), 1)", "", "not a number", 1},
                 {"normal(positive_infinity(), 1)", "", "finite", 1},
                 {"normal(0, 1) T[3, 2]", "", "no probability", 1},
                 {"binomial(n, 0.5)", "0.5=3", "only a real can be unknown", 1},
                 {"beta(a, b)", "0.5=0.2,0.9=3", "found no beta distribution", 1},
                 {"beta(a, b)", "0.5=0.6,0.9=0.5", "cannot both hold", 2},
                 {"beta(a, b)", "", "needs 2 quantiles", 2}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        TestRun run = BMOD("dist", cases[c].text, "--match", cases[c].matches);
        assert_contains(run.err, cases[c].message);
        assert_int_equal(run.status, cases[c].status);
        assert_string_equal(run.out, "");
    }
}
