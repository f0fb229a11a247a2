#include "tests/course/course.h"

#include <math.h>
#include <string.h>

static const char *fit_of(const char *model, const char *data) {
    return FIT("run", test_file("m.bmod", model), test_file("d.csv", data));
}

static const char rows[] = "y,x,g,u\n1,1,a,0\n2.1,2,a,0\n7.9,3,c,1\n9,4,c,1\nNA,5,c,1\n";

static void assert_refused(TestRun run, const char *reason) {
    assert_int_equal(run.status, 1);
    assert_contains(run.err, reason);
}

TEST(predict_keeps_the_fits_reductions_and_levels) {
    const char *fit = fit_of(
        "y ~ normal(a[g] + b * (x - mean(x)) / sd(x), 0.1); a[g] ~ normal(mean(y), 10); b ~ normal(0, 10);",
        rows);
    const json_t *fitted = BMOD_JSON("predict", fit, "--mean");
    const json_t *again = BMOD_JSON("predict", fit, test_file("new.csv", "G;X\nc;5\nc;3\n"), "--mean");
    assert_close(number_at(again, "0/mean"), number_at(fitted, "4/mean"), 1e-14);
    assert_close(number_at(again, "1/upper"), number_at(fitted, "2/upper"), 1e-14);
    assert_close(number_at(BMOD_JSON("predict", fit, "--set", "x=2", "--set", "g=a", "--mean"), "0/mean"),
                 number_at(fitted, "1/mean"), 1e-14);
    assert_close(number_at(BMOD_JSON("predict", fit, "--set", "x=2", "--mean"), "0/mean"),
                 number_at(fitted, "1/mean"), 1e-14);

    const json_t *missing = BMOD_JSON("predict", fit, "--missing");
    assert_int_equal(json_array_size(missing), 1);
    assert_close(number_at(missing, "0/row"), 5, 0);
    assert_within(number_at(missing, "0/mean"), 10.1, 0.03);

    const json_t *effect = BMOD_JSON("predict", fit, "--along", "x");
    assert_close(number_at(effect, "49/at"), 5, 0);
    assert_close(number_at(effect, "0/mean"), number_at(fitted, "0/mean"), 1e-14);
    assert_refused(BMOD("predict", fit, "--along", "y"), "not a predictor");
    assert_refused(BMOD("predict", fit, test_file("new.csv", "g\nc\n")), "no column 'x'");
    assert_refused(BMOD("predict", fit, test_file("new.csv", "g,x\nc,NA\n")), "row 2");
}

TEST(predict_draws_new_levels_only_when_asked) {
    const char *fit =
        fit_of("y ~ normal(a[g] + x, 0.1); a[g] = 5 * u + 2 * z[g]; z[g] ~ normal(0, 1);", rows);
    const char *more = test_file("new.csv", "g,x,u\nb,0,10\nc,3,1\nb,1,10\n");
    assert_refused(BMOD("predict", fit, more), "did not occur in the fitted data. With --new-levels");
    const json_t *means = BMOD_JSON("predict", fit, more, "--new-levels", "--mean");
    assert_within(number_at(means, "0/mean"), 50, 0.13);
    assert_within(number_at(means, "0/sd"), 2, 0.09);
    assert_close(number_at(means, "2/mean"), number_at(means, "0/mean") + 1, 1e-13);
    assert_close(number_at(means, "1/mean"), number_at(BMOD_JSON("predict", fit, "--mean"), "2/mean"), 1e-13);

    const char *coded = fit_of("y ~ normal(b * (g == \"c\"), 1); b ~ normal(0, 10);", rows);
    assert_close(number_at(BMOD_JSON("predict", coded, test_file("one.csv", "g\na\n"), "--mean"), "0/mean"),
                 0, 0);
    assert_refused(BMOD("predict", coded, more, "--new-levels"), "did not occur in the fitted data");
    coded = fit_of("y ~ normal(e[g], 1); e[g] = b * (g == \"c\"); b ~ normal(0, 10);", rows);
    assert_refused(BMOD("predict", coded, more, "--new-levels"), "did not occur in the fitted data");
}

TEST(predict_draws_the_latent_values_of_new_rows) {
    const char *fit = fit_of(
        "y ~ normal(e[row] + 10 * k, 0.1); e[row] ~ normal(0, 3); k[row] ~ bernoulli(0.5);", "y\n1\n2\n");
    const json_t *fresh = BMOD_JSON("predict", fit, test_file("new.csv", "id\n1\n2\n"));
    assert_within(number_at(fresh, "1/mean"), 5, 0.37);
    assert_within(number_at(fresh, "1/sd"), sqrt(34.01), 0.2);
    assert_within(number_at(BMOD_JSON("predict", fit, "--mean"), "1/mean"), 2, 0.02);
}

#define BLOCKS(transformed, predictor) \
    "data { int N; int J; vector[N] x; vector<lower=0>[N] y; array[N] int<lower=1, upper=J> g; " \
    "}" transformed "parameters { vector[J] a; real b; } model { a ~ normal(0, 9); b ~ normal(0, 9); y ~ " \
    "normal(a[g] + b * " predictor ", 0.1); }"

TEST(predict_takes_new_rows_for_the_block_form_unless_it_would_recentre) {
    const char *complete = "y,x,g\n1,1,a\n2.1,2,a\n7.9,3,c\n9,4,c\n",
               *more = test_file("new.csv", "x,g\n4,c\n");
    const char *fit = fit_of(BLOCKS("transformed data { vector[N] z = 2 * log(x); }", "z"), complete);
    assert_close(number_at(BMOD_JSON("predict", fit, more, "--mean"), "0/mean"),
                 number_at(BMOD_JSON("predict", fit, "--mean"), "3/mean"), 1e-14);
    assert_refused(BMOD("predict", fit, test_file("odd.csv", "x,g\n4,b\n")), "did not occur");
    const char *glm = fit_of("data { int N; vector[N] x; vector[N] y; } parameters { vector[1] b; }"
                             "model { y ~ normal_id_glm(to_matrix(x), 0, b, 1); }",
                             complete);
    assert_close(number_at(BMOD_JSON("predict", glm, more, "--mean"), "0/mean"),
                 number_at(BMOD_JSON("predict", glm, "--mean"), "3/mean"), 1e-14);
    static const char *const centred[] = {
        BLOCKS("", "(x - mean(x))"),
        BLOCKS("", "(x - x[1])"),
        BLOCKS("", "x / N"),
        BLOCKS("", "x / (x' * x)"),
        BLOCKS("", "x / dot_product(x, x)"),
        BLOCKS("transformed data { vector[N] z; { real s = 0; for (n in 1:N) s += x[n]; z = x - s; } }", "z"),
        BLOCKS("transformed data { real s = 0; for (n in 1:N) s += x[n]; }", "(x - s)")};
    for (int i = 0; i < COUNT_OF(centred); i++)
        assert_refused(BMOD("predict", fit_of(centred[i], complete), more), "all the rows together");
}

TEST(predict_from_the_prior_needs_no_outcome) {
    static const char *const models[] = {
        "y ~ normal(b * x, 4); b ~ normal(1, 1);",
        "data { int N; vector[N] x; vector[N] y; } parameters { real b; }"
        "model { target += normal_lpdf(y | b * x, 4) + normal_lpdf(b | 1, 1); }"};
    for (int i = 0; i < COUNT_OF(models); i++) {
        const char *fit = FIT("run", test_file("m.bmod", models[i]),
                              test_file("d.csv", i ? "x,y\n1,90\n3,90\n" : "x\n1\n3\n"), "--prior");
        const json_t *predicted = BMOD_JSON("predict", fit);
        assert_within(number_at(predicted, "1/mean"), 3, 0.45);
        assert_within(number_at(predicted, "1/sd"), 5, 0.3);
    }
    const char *rowless = test_file("m.bmod", "9 ~ binomial(9, p); p ~ beta(1, 1);");
    assert_within(statistic_of(BMOD_JSON("summary", FIT("run", rowless, "--prior")), "p", "mean"), 0.5,
                  0.037);
}

TEST(predict_keeps_names_and_levels_as_text) {
    const char *fit =
        fit_of("`a,\"b` ~ normal(m[g], 1); m[g] ~ normal(0, 1);", "\"a,\"\"b\",g\n1,\"x,y\"\n2,z\n");
    assert_contains(BMOD("predict", fit, "--along", "g", "--csv").out,
                    "outcome,g,mean,lower,upper\n\"a,\"\"b\",\"x,y\",");
    assert_contains(BMOD("predict", fit, "--draws").out, "chain,draw,\"a,\"\"b[1]\",\"a,\"\"b[2]\"\n1,1,");
}

TEST(predict_never_uses_a_stand_in_for_a_missing_value) {
    const json_t *gain =
        BMOD_JSON("predict", fit_of("x - y ~ normal(m, 1); m ~ normal(0, 1);", rows), "--missing");
    assert_close(number_at(gain, "0/row"), 5, 0);
    const char *fit = fit_of("y - x ~ normal(b * x, 1); b ~ normal(0, 1);", rows);
    assert_refused(BMOD("predict", fit, test_file("new.csv", "g\na\n")), "x is a predictor too");
    fit = fit_of("data { int N; vector[N] x; array[N] int y; } parameters { real b; }"
                 "model { y ~ multinomial_logit(b * x); }",
                 "x,y\n1,5\n2,7\n");
    assert_refused(BMOD("predict", fit, test_file("new.csv", "x\n1\n3\n")), "number of trials");
}

TEST(predict_takes_the_trials_from_cases_and_controls) {
    const char *fit = fit_of("(cases + 0) ~ binomial(cases + controls, p); p ~ discrete([0.25]);",
                             "cases,controls\n1,7\n30,10\n");
    const json_t *predicted = BMOD_JSON("predict", fit);
    assert_within(number_at(predicted, "0/mean"), 2, 0.04);
    assert_within(number_at(predicted, "1/mean"), 10, 0.08);
    assert_refused(BMOD("predict", fit, test_file("new.csv", "controls\n5\n")), "number of trials");
}
