#include "tests/short/density.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

TEST(short_form_has_the_density_of_its_block_form) {
    const char *point = "0.3,-0.2,0.9,0.5,-0.4,0.1,-0.7\n";
    assert_same_density(
        logp_at(
            "y ~ normal(mu, sigma); mu = a[county] + b * (floor == \"up\"); a[county] ~ normal(g * u, tau);"
            "b ~ normal(0, 1); g ~ normal(0, 5); sigma ~ exponential(1); tau ~ normal(0, 2);",
            "county,floor,u,y\nc,up,3,1.5\na,down,1,0.2\nb,up,2,NA\nc,down,3,-1\na,up,1,2\n", point),
        logp_at("data { int N; int J; array[N] int<lower=1, upper=J> county; vector[N] up, y; }"
                "parameters { vector[3] a; real b, g; real<lower=0> sigma, tau; }"
                "model { y ~ normal(a[county] + b * up, sigma); a ~ normal(g * [1, 2, 3]', tau); b ~ "
                "normal(0, 1);"
                "g ~ normal(0, 5); sigma ~ exponential(1); tau ~ normal(0, 2); target += log(2); }",
                "county,up,y\n3,1,1.5\n1,0,0.2\n3,0,-1\n1,1,2\n", point));
}

TEST(short_form_containers_have_the_density_of_their_block_form) {
    const char *point = "0.3,-0.2,0.9,0.5,-0.4\n", *table = "y,X.1,X.2\n3,0.5,1\n0,-1,2\n7,2,0\n";
    assert_same_density(
        logp_at("data matrix X; parameter vector[cols(X)] b; e[row] ~ normal(0, 1); y ~ poisson_log(X * b "
                "+ e[row]);",
                table, point),
        logp_at(
            "data { int N; int K; matrix[N, K] X; array[N] int y; } parameters { vector[K] b; vector[N] e; }"
            "model { e ~ normal(0, 1); y ~ poisson_log(X * b + e); }",
            table, point));
}

TEST(short_form_reductions_skip_missing_outcomes) {
    const Density got = logp_at("a ~ normal(median(y) + median(x), sd(log(x))); y ~ normal(a, 1 / 2);",
                                "y,x\n9,4\nNA,1\n2,2\n1,16\n4,8\n", "5\n");
    const double ys[] = {9, 2, 1, 4};
    double want = log(gsl_ran_gaussian_pdf(5 - (3 + 4), sqrt(2.5) * M_LN2));
    for (int i = 0; i < COUNT_OF(ys); i++) want += log(gsl_ran_gaussian_pdf(ys[i] - 5, 0.5));
    assert_close(got.values[0], want, 1e-12);
}

TEST(short_form_names_the_files_row_of_an_impossible_outcome) {
    const TestRun run = BMOD("run", "models/proportion.bmod", test_file("d.csv", "y,n\nNA,5\n\n2,5\n7,5\n"),
                             "-o", test_path("fit"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "row 5: ");
}

/* Field `column` of the summary's line for `variable`. */
static double summarised(const char *csv, const char *variable, const char *column) {
    const char *heading = strstr(csv, arena_printf(test_arena(), ",%s,", column));
    const char *field = strstr(csv, arena_printf(test_arena(), "\n%s,", variable));
    for (const char *at = csv; heading && field && at <= heading; at++)
        if (*at == ',') field = strchr(field + 1, ',');
    return heading && field ? strtod(field + 1, NULL) : NAN;
}

static void assert_posterior(const char *csv, const char *variable, double mean, double sd) {
    assert_true(summarised(csv, variable, "ess_bulk") > 1000);
    /* Four standard errors at that sample size. */
    assert_true(fabs(summarised(csv, variable, "mean") - mean) < 4 * sd / sqrt(1000));
    assert_true(fabs(summarised(csv, variable, "sd") - sd) < 4 * sd / sqrt(2000));
}

static const char *summary_of(const char *model, const char *data) {
    const TestRun run = BMOD("run", model, data, "--seed", "1", "--threads", "1", "-o", test_path("fit"));
    if (run.status) fail_msg("%s", run.err);
    return BMOD("summary", test_path("fit"), "--csv").out;
}

TEST(short_form_proportion_has_its_beta_posterior) {
    assert_posterior(summary_of("models/proportion.bmod", "models/proportion.csv"), "theta", 76.0 / 317,
                     sqrt(76.0 * 241 / 318) / 317);
}

TEST(short_form_group_rates_have_their_gamma_posteriors) {
    const char *csv =
        summary_of(test_file("m.bmod", "rate[site] ~ gamma(2, 1); n ~ poisson(rate[site] * hours);"
                                       "gap = rate[\"wood\"] - rate[\"field\"];"),
                   test_file("d.csv", "site;hours;n\nwood;1,5;9\nfield;2;3\nwood;2,5;14\nfield;1;\n"));
    assert_posterior(csv, "rate[field]", 5.0 / 3, sqrt(5) / 3);
    assert_posterior(csv, "rate[wood]", 25.0 / 5, sqrt(25) / 5);
    assert_posterior(csv, "gap", 5 - 5.0 / 3, sqrt(1 + 5.0 / 9));
}
