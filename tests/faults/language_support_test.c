/* A parameter's support and sign follow from its uses, however they are spelled. */
#include "tests/faults/language.h"
#include "tests/short/density.h"

#include <math.h>
#include <string.h>

static const char PRIORS[] = " a ~ normal(0, 2); b ~ normal(0, 2);";

static const TypedModel *with_priors(const char *text) {
    return analysed(arena_printf(test_arena(), "%s parameter a, b;%s", text, PRIORS));
}

static const char *support_of(const TypedModel *model, const char *name) {
    for (int i = 0; i < model->names.count; i++)
        if (!strcmp(model->names.items[i].name, name)) return model->names.items[i].support;
    return "none";
}

#define ANY "(-inf, inf)"
#define POSITIVE "[0, inf)"
#define BY_DATA "what the data allow"

TEST(support_follows_monotone_and_even_expressions) {
    static const char *const cases[][3] = {
        {"y ~ normal(b, a / sqrt(n));", POSITIVE, ANY},
        {"s = 2 * a; t = s; y ~ normal(b, t);", POSITIVE, ANY},
        {"y ~ normal(0, -2 * a); x ~ exponential(1 / b);", "(-inf, 0]", POSITIVE},
        {"y ~ normal(log(a), 1 / sqrt(b));", POSITIVE, POSITIVE},
        {"y ~ bernoulli_logit(logit(a) + b * x);", "[0, 1]", ANY},
        {"y ~ binomial(n, 1 - a); k ~ bernoulli(b / 2);", "[0, 1]", "[0, 2]"},
        {"y ~ binomial(n, exp(a)); k ~ bernoulli(b^2);", "(-inf, 0]", "[0, 1]"},
        {"y ~ beta(a * b, (1 - a) * b);", "[0, 1]", POSITIVE},
        {"y ~ beta_proportion(a, b^-0.5);", "[0, 1]", POSITIVE},
        {"y ~ gamma(a, a / b);", POSITIVE, POSITIVE},
        {"y ~ gamma(a^2 / b^2, a / b^2);", POSITIVE, POSITIVE},
        {"y ~ student_t(a + 1, 0, b * b);", "[-1, inf)", POSITIVE},
        {"y ~ normal(0, hypot(a, b * x));", POSITIVE, POSITIVE},
        {"y ~ normal(a * exp(-square(x / b)), 1);", ANY, POSITIVE},
        {"y ~ uniform(0, a); x ~ normal(0, abs(b));", POSITIVE, POSITIVE},
        {"y ~ normal(0, w * exp(b * x) * a);", BY_DATA, ANY},
        {"z[g] ~ bernoulli(0.5); y ~ bernoulli(z[g] * a);", "[0, 1]", ANY},
        {"z[g] ~ normal(0, 1); y ~ normal(a * z[g], sqrt(a^2 + 1));", POSITIVE, ANY},
        {"r ~ uniform(-1, 1); [y, x]' ~ multi_normal([0, 0]', [[a^2, r * a * b], [r * a * b, b^2]]);",
         POSITIVE, POSITIVE},
        {"functions { real se(real s, real n) { return s / sqrt(n); }"
         "real half_lpdf(real y, real s) { return normal_lpdf(y | 0, s); } } y ~ normal(0, se(a, n)); x ~ "
         "half(b);",
         POSITIVE, POSITIVE},
        {"y ~ normal(a, sqrt(se^2 + b));", ANY, POSITIVE},
        {"y ~ normal(0, sqrt(a + b / n));", POSITIVE, POSITIVE},
        {"v = vi + 1 / b; y ~ student_t(4, a, v^0.5);", ANY, POSITIVE},
        {"y ~ lognormal(0, sqrt(a^2 + b) / sqrt(n));", POSITIVE, POSITIVE},
        /* A slope, a change or a covariance is no variance. */
        {"y ~ normal(0, sqrt(a + b * x));", ANY, ANY},
        {"y ~ normal(a, sqrt(1 + b));", ANY, "[-1, inf)"},
        {"y ~ normal(0, sqrt(a + 2 * b));", ANY, ANY},
        {"y ~ normal(b, sqrt(a + b));", ANY, ANY},
        /* Another use tells the sign, or no one bound is right. */
        {"y ~ normal(a, sqrt(a^2 + 1));", ANY, ANY},
        {"y ~ normal(0, a + b * x);", ANY, ANY},
        {"y ~ normal(a, b > 0 ? b : 1);", ANY, ANY},
        {"y ~ normal(a > 0 ? log(a) : 0, fmax(b, 0.1));", ANY, ANY},
        {"y ~ normal((a - b)^2, 1); root = sqrt(a);", ANY, ANY},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const TypedModel *model = with_priors(cases[i][0]);
        if (strcmp(support_of(model, "a"), cases[i][1]) || strcmp(support_of(model, "b"), cases[i][2]))
            fail_msg("%s gives %s and %s", cases[i][0], support_of(model, "a"), support_of(model, "b"));
    }
}

TEST(support_of_a_square_respects_levels_priors_and_declarations) {
    static const Case cases[] = {
        {"t[g] ~ normal(0, 1); y ~ normal(0, sqrt(t[g]^2 + 1));", POSITIVE},
        {"t[g] ~ normal(0, 1); y ~ normal((t[g] - t[h])^2, 1);", ANY},
        {"t ~ normal(0.5, 1); y ~ normal(0, sqrt(t^2 + se^2));", POSITIVE},
        {"t ~ normal(0.5, 1); y ~ normal(t^2, 1);", ANY},
        {"parameter real t; t ~ normal(0, 1); y ~ normal(t^2, 1);", ANY},
        {"t[g] ~ cauchy(0, 1); y ~ normal(0, sqrt(se^2 + t[g]));", POSITIVE},
        {"v ~ gamma(1, 1); t[g] ~ normal(0, 1); y ~ normal(0, sqrt(v + t[g]));", ANY},
        {"parameter real t; t ~ normal(0, 1); y ~ normal(0, sqrt(se^2 + t));", BY_DATA},
        {"t ~ uniform(-1, 1); y ~ normal(0, sqrt(se^2 + t));", "[-1, 1]"},
        {"t ~ gamma(1, 1); y ~ poisson(t * exposure);", POSITIVE},
        {"parameter vector[2] t; y ~ normal(0, t[1]); x ~ normal(0, t[2] + 1);", "[-1, inf)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(support_of(analysed(cases[i].text), "t"), cases[i].expected);
    assert_contains(complaints("z[g] ~ normal(0, 1); t ~ normal(0, 1); s = t / 2; y ~ normal(s * z[g], 1);"),
                    "cannot tell the sign of 't'");
}

static Density with_scale(const char *scale) {
    return logp_at(arena_printf(test_arena(), "y ~ normal(0, %s); s ~ normal(0, 2);", scale),
                   "y,one,minus,x\n0.5,1,-1,-0.5\n-1,1,-1,0.25\n", "0.3\n");
}

TEST(support_gives_every_spelling_one_density) {
    static const char *const spellings[] = {
        "s / sqrt(one)", "s * one",     "-s * minus",  "sqrt(s^2)",
        "1 / (one / s)", "exp(log(s))", "hypot(s, 0)", "x < 0 ? -2 * s * x : 4 * s * x"};
    const Density bare = with_scale("s");
    for (int i = 0; i < COUNT_OF(spellings); i++) assert_same_density(with_scale(spellings[i]), bare);
    assert_close(with_scale("s * minus").values[0], bare.values[0], 1e-12);
}

TEST(support_takes_its_ends_from_the_data) {
    assert_same_density(
        with_scale("1 + s * x"),
        logp_at("y ~ normal(0, 1 + s * x); s ~ normal(0, 2) T[-4, 2];", "y,x\n0.5,-0.5\n-1,0.25\n", "0.3\n"));
    const TestRun mixed = BMOD("run", test_file("m.bmod", "cnt ~ poisson(rate * x); rate ~ normal(0, 1);"),
                               LANGUAGE_INPUT("rows.csv"), "-o", test_path("fit"));
    assert_int_equal(mixed.status, 1);
    assert_contains(mixed.err, "no value does so in every row");
}

TEST(support_tells_stored_fits_whether_their_draws_still_hold) {
    assert_null(with_priors("y ~ normal(b, 2 * a); x ~ normal(0, a);")->revision.what);
    assert_true(with_priors("y ~ normal(b, 2 * a);")->revision.keeps_posterior);
    static const char *const changed[] = {"y ~ normal(b, abs(a));",
                                          "y ~ normal(b, sqrt(v + a));",
                                          "y ~ normal(b, a / size(x));",
                                          "s[g] ~ normal(a, 1); y ~ normal(b, 2 * s[g]);",
                                          "y ~ normal(a + b * (0 < x < 1), 1);",
                                          "m[g] = mean(x); y ~ normal(a + b * m[g], 1);"};
    for (int i = 0; i < COUNT_OF(changed); i++) {
        const Revision revision = with_priors(changed[i])->revision;
        assert_true(revision.what && !revision.keeps_posterior);
    }
}

TEST(support_keeps_a_squared_standard_deviation_positive) {
    const json_t *summary = FITTED("fit", LANGUAGE_INPUT("meta_analysis.bmod"), LANGUAGE_INPUT("trials.csv"));
    assert_close(statistic_of(summary, "tau", "mean"), 0.62, 0.02);
}

TEST(support_gives_a_model_a_bayes_factor_of_one_against_itself) {
    FITTED("bare", LANGUAGE_INPUT("bare.bmod"), LANGUAGE_INPUT("rows.csv"));
    FITTED("scaled", LANGUAGE_INPUT("scaled.bmod"), LANGUAGE_INPUT("rows.csv"), "--set", "one=1");
    const json_t *bare = printed_json(BMOD("evidence", test_path("bare"), "--json"));
    const json_t *scaled = printed_json(BMOD("evidence", test_path("scaled"), "--json"));
    assert_close(exp(number_at(bare, "0/log_evidence") - number_at(scaled, "0/log_evidence")), 1, 0.02);
}
