/* Models with discrete parameters against the same models summed out by hand. */
#include "sema/sema.h"
#include "tests/course/course.h"
#include "tests/short/density.h"

#include <stdlib.h>
#include <string.h>

static const char table[] =
    "g,x,y,y2,k,seen\n"
    "b,0.1,1.2,0.3,1,0\na,0.5,NA,1,2,1\nb,1,2.5,NA,0,0\nc,2,NA,NA,3,0\na,-1,0.4,2,0,0\n";

static void assert_sums_to(const char *model, const char *blocks, const char *point) {
    assert_same_density(logp_at(model, table, point), logp_at(blocks, table, point));
}

static void assert_example_sums_to(const char *name, const char *blocks, const char *point) {
    const char *data = test_read(arena_printf(test_arena(), "models/%s.csv", name));
    assert_same_density(logp_at(test_read(arena_printf(test_arena(), "models/%s.bmod", name)), data, point),
                        logp_at(blocks, data, point));
}

TEST(discrete_mixture_example_matches_log_mix) {
    assert_example_sums_to(
        "mixture",
        "data { int N; vector[N] y; } parameters { ordered[2] mu; vector<lower=0>[2] s; simplex[2] w; }"
        "model { mu ~ normal(0, 5); s ~ exponential(1); w ~ dirichlet([2, 2]'); for (n in 1:N)"
        "target += log_mix(w[1], normal_lpdf(y[n] | mu[1], s[1]), normal_lpdf(y[n] | mu[2], s[2])); }",
        "-0.7,0.9,-0.2,0.3,0.4\n");
}

TEST(discrete_change_point_example_matches_a_pass_for_each_year) {
    assert_example_sums_to(
        "change_point",
        "data { int N; array[N] int year, count; } parameters { real<lower=0> a, b; }"
        "model { a ~ exponential(0.2); b ~ exponential(0.2); vector[N - 1] lp = rep_vector(-log(N - 1), N - "
        "1);"
        "for (s in 2:N) for (n in 1:N) lp[s - 1] += poisson_lpmf(count[n] | year[n] < year[s] ? a : b);"
        "target += log_sum_exp(lp); }",
        "1.2,0.6\n");
}

TEST(discrete_occupancy_example_matches_its_sites_by_hand) {
    assert_example_sums_to(
        "occupancy",
        "data { int N, J; array[N] int<lower=1, upper=J> site; array[N] int seen; vector[N] forest; }"
        "parameters { real<lower=0, upper=1> p; real a, b; }"
        "model { p ~ beta(2, 2); a ~ normal(0, 1.5); b ~ normal(0, 1); for (j in 1:J) {"
        "real lp = 0, psi; int found = 0; for (n in 1:N) if (site[n] == j) {"
        "lp += bernoulli_lpmf(seen[n] | p); found += seen[n]; psi = inv_logit(a + b * forest[n]); }"
        "target += log(psi * exp(lp) + (found ? 0 : 1 - psi)); } }",
        "-0.3,0.5,0.8\n");
}

TEST(discrete_change_points_hold_for_every_comparison) {
    const char *comparisons[] = {"x < t", "x <= t", "x > t", "x >= t", "t < x", "t <= x", "t > x", "t >= x"};
    const char *model = "t ~ discrete_range(-2, 3); r ~ exponential(1); k ~ poisson(%s ? r : 2);";
    for (int i = 0; i < COUNT_OF(comparisons); i++) {
        const char *roundabout = arena_printf(test_arena(), "%s + 0 * t", comparisons[i]);
        assert_same_density(logp_at(arena_printf(test_arena(), model, comparisons[i]), table, "0.3\n"),
                            logp_at(arena_printf(test_arena(), model, roundabout), table, "0.3\n"));
    }
}

TEST(discrete_states_of_probability_zero_leave_finite_gradients) {
    assert_sums_to(
        "z[row] ~ bernoulli(0.4); r ~ exponential(1); k ~ poisson(z * r);",
        "data { int N; array[N] int k; } parameters { real<lower=0> r; } model { r ~ exponential(1);"
        "for (n in 1:N) target += log(0.4 * exp(poisson_lpmf(k[n] | r)) + 0.6 * (k[n] == 0)); }",
        "0.2\n");
    assert_sums_to(
        "t ~ discrete([0, 0.5, 1, 0.7], [1, 2, 1, 0]); p ~ beta(1, 1); seen ~ bernoulli(t * p);",
        "data { int N; array[N] int seen; } parameters { real<lower=0, upper=1> p; } model {"
        "target += log(0.5 * exp(bernoulli_lpmf(seen | p / 2)) + 0.25 * exp(bernoulli_lpmf(seen | p))); }",
        "0.2\n");
    assert_sums_to("z[row] ~ bernoulli(p * (x > 0)); p ~ beta(1, 1); k ~ poisson(1 + z);",
                   "data { int N; array[N] int k; vector[N] x; } parameters { real<lower=0, upper=1> p; }"
                   "model { for (n in 1:N) target += x[n] > 0 ? log_mix(p, poisson_lpmf(k[n] | 2),"
                   "poisson_lpmf(k[n] | 1)) : poisson_lpmf(k[n] | 1); }",
                   "0.2\n");
}

TEST(discrete_counts_may_be_the_trials_of_an_outcome) {
    assert_sums_to(
        "m[g] ~ poisson(r) T[, 6]; k ~ binomial(m[g], 0.6); r ~ gamma(4, 1);",
        "data { int N, J; array[N] int<lower=1, upper=J> g; array[N] int k; } parameters { real<lower=0> r; }"
        "model { r ~ gamma(4, 1); for (j in 1:J) { real total = 0; for (m in 0:6) {"
        "real p = exp(poisson_lpmf(m | r) - poisson_lcdf(6 | r));"
        "for (n in 1:N) if (g[n] == j) p *= k[n] > m ? 0 : exp(binomial_lpmf(k[n] | m, 0.6));"
        "total += p; } target += log(total); } }",
        "1.1\n");
}

TEST(discrete_parameters_may_choose_the_prior_of_a_continuous_one) {
    assert_sums_to("wide ~ bernoulli(0.3); s ~ normal(1, wide ? 3 : 0.5); k ~ poisson(s);",
                   "data { int N; array[N] int k; } parameters { real<lower=0> s; } model { k ~ poisson(s);"
                   "target += log_mix(0.3, normal_lpdf(s | 1, 3) - normal_lccdf(0 | 1, 3),"
                   "normal_lpdf(s | 1, 0.5) - normal_lccdf(0 | 1, 0.5)); }",
                   "0.4\n");
}

TEST(discrete_draws_are_joint_and_follow_their_probabilities) {
    const char *model =
        test_file("m.bmod", "a ~ bernoulli(0.5); b ~ categorical([0.2, 0.3, 0.5]); u ~ normal(0, 1);"
                            "z[g] ~ bernoulli(a ? 0.9 : 0.2); w[row] ~ bernoulli(z[g]);"
                            "y ~ normal(u + w - b, 1); k ~ poisson(a == (b == 1) ? 1 : 0);"
                            "agree = a == (b == 1); differing = sum(w != z[g]);");
    const json_t *summary = BMOD_JSON("summary", FIT("run", model, test_file("d.csv", table)));
    assert_close(statistic_of(summary, "agree", "mean"), 1, 0);
    assert_close(statistic_of(summary, "differing", "mean"), 0, 0);
    assert_within(statistic_of(summary, "a", "mean"), statistic_of(summary, "a_prob", "mean"), 0.03);
    assert_within(statistic_of(summary, "z[b]", "mean"), statistic_of(summary, "z_prob[b]", "mean"), 0.03);
    assert_within(number_at(summary, "discrete/b/2/probability"), statistic_of(summary, "b_prob[3]", "mean"),
                  0.03);
}

TEST(discrete_models_give_their_prior_under_the_option) {
    const char *data = test_file("d.csv", table);
    const json_t *exact = BMOD_JSON(
        "summary",
        FIT("run", test_file("a.bmod", "t ~ discrete([1, 2], [1, 3]); y ~ normal(t, 1);"), data, "--prior"));
    assert_close(number_at(exact, "states/1/posterior"), 0.75, 1e-15);
    const json_t *drawn = BMOD_JSON(
        "summary",
        FIT("run", test_file("b.bmod", "z[row] ~ bernoulli(p); p ~ beta(1, 3); y ~ normal(2 * z, 0.1);"),
            data, "--prior"));
    assert_within(statistic_of(drawn, "z[3]", "mean"), 0.25, 0.04);
}

static const TypedModel *analysed(const char *text, Summing summing) {
    const Source source = {.name = "m.bmod", .text = text, .length = strlen(text)};
    Diags diags = {.arena = test_arena()};
    const TypedModel *model = sema_analyse_summing(
        test_arena(), arena_copy(test_arena(), &source, 1, sizeof source), summing, &diags);
    assert_non_null(model);
    return model;
}

static const char *blocks_of(const TypedModel *model) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    sema_print_model(model, out);
    fclose(out);
    test_defer(free, text);
    return text;
}

TEST(discrete_parameters_may_be_left_unsummed) {
    const char *text =
        "t ~ discrete([0.2, 0.6]); z[row] ~ bernoulli(t); y ~ normal(z + u, 1); u ~ normal(0, 1);";
    const char *none = blocks_of(analysed(text, SUM_NONE));
    assert_contains(none, "parameters {\n  real t;\n  vector[N] z;\n  real u;\n}");
    assert_contains(none, "to_int(z[row]) ~ bernoulli(t);");

    const TypedModel *rows = analysed(text, SUM_ROWS);
    assert_contains(blocks_of(rows), "parameters {\n  real t;\n  real u;\n}");
    const StmtList terms = rows->blocks[BLOCK_MODEL], sum = terms.items[terms.count - 1]->body->statements;
    const ExprList outcomes = sum.items[sum.count - 1]->outcomes;
    assert_int_equal(outcomes.count, 1);
    assert_string_equal(outcomes.items[0]->args.items[0]->text, "y");
}

TEST(discrete_models_that_cannot_be_summed_are_refused) {
    static const char *const cases[][2] = {
        {"a ~ discrete_range(1, 2000); b ~ discrete_range(1, 501); y ~ normal(a + b, 1);",
         "takes 1002000 states, and the limit is 1000000"},
        {"a ~ discrete_range(1, 1000000 * max(k)); y ~ normal(a, 1);", "takes 3000000 states"},
        {"z[g] ~ bernoulli(0.5); y ~ normal(z[\"a\"], 1);", "only with its own index"},
        {"z[g] ~ bernoulli(0.5); y ~ normal(sum(z[g]), 1);", "this sum depends on a discrete parameter"},
        {"z[g] ~ bernoulli(0.5); w[k] ~ bernoulli(0.5); y ~ normal(z[g] + w[k], 1);",
         "over different factors"},
        {"a ~ discrete([1, 2]); u ~ uniform(0, a); y ~ normal(u, 1);",
         "cannot depend on a discrete parameter"},
        {"a ~ discrete([1, 2], [1, 2, 3]); y ~ normal(a, 1);", "2 values but 3 weights"},
        {"a ~ discrete([1, 2], [1, -1]); y ~ normal(a, 1);", "not negative"},
        {"a ~ discrete(1, 2); y ~ normal(a, 1);", "takes lists"},
        {"a ~ discrete([4, 4.5]); k ~ binomial(a, 0.5);", "one of the listed values is 4.5"},
        {"a ~ discrete([0, 1]); seen ~ bernoulli(a);", "gives these data probability 0"},
        {"z[g] ~ bernoulli(0.5); k ~ bernoulli(0.5 * z[g]);", "must be 0 or 1, but is 2"},
        {"parameter int a; y ~ normal(a, 1);", "needs a prior or both bounds"},
        {"parameters { int a; } model { }", "the short form has discrete parameters"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const TestRun run =
            BMOD("run", test_file("m.bmod", cases[i][0]), test_file("d.csv", table), "-o", test_path("fit"));
        assert_int_equal(run.status, 1);
        assert_contains(run.err, cases[i][1]);
    }
}
