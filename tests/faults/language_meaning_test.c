/* Text that has an everyday meaning gets it, or a message that gives the right spelling. */
#include "tests/faults/language.h"
#include "tests/short/density.h"
#include "tests/support/model.h"

#include <string.h>

TEST(meaning_of_a_chain_is_both_comparisons) {
    const json_t *summary = FITTED("fit", LANGUAGE_INPUT("chained.bmod"), LANGUAGE_INPUT("rows.csv"));
    assert_close(statistic_of(summary, "inside", "mean"), 0.92, 0.02);
    assert_close(statistic_of(summary, "inside", "mean"), statistic_of(summary, "right", "mean"), 0);
    summary = FITTED("slope", LANGUAGE_INPUT("chained_slope.bmod"), LANGUAGE_INPUT("rows.csv"));
    assert_close(statistic_of(summary, "b", "mean"), 0.34, 0.04);
}

TEST(meaning_of_comparisons_follows_their_parentheses) {
    static const Case cases[] = {
        {"0 < m <= 1 < 2 * m", "0 < m && m <= 1 && 1 < 2 * m"},
        {"3 > m > 2", "3 > m && m > 2"},
        {"m == 1 == 2", "m == 1 && 1 == 2"},
        {"!m == 2", "!(m == 2)"},
        {"(0 < m) < 1", "(0 < m) < 1"},
        {"m > 0 == m > 1", "= m > 0 == m > 1"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            arena_printf(test_arena(), "y ~ normal(m, 1); m ~ normal(0, 1); v = %s;", cases[i].text);
        assert_contains(printed_model(analysed(text)), cases[i].expected);
    }
    assert_contains(complaints("parameters { real m; } generated quantities { int v = 2 < m < 3; }"),
                    "warning: as in Stan, this compares the 0 or 1");
    assert_contains(complaints("data { int k; } transformed data { int v = k == 1 || 2; }"),
                    "warning: each side");
}

TEST(meaning_that_is_in_doubt_gets_the_right_spelling) {
    static const Case cases[] = {
        {"y ~ normal(k == 1 || 2, 1);", "write 'k == 1 || k == 2'"},
        {"y ~ normal(k != (1 || 2), 1);", "write 'k != 1 && k != 2'"},
        {"y ~ normal(g == \"a\" || \"b\", 1);", "write 'g == \"a\" || g == \"b\"'"},
        {"y ~ normal(0, 1); v = 0 < normal_rng(0, 1) < 1;", "draw its middle term twice"},
        {"y ~ normal(1 + b * k == 2, 1); b ~ normal(0, 1);", "write '(k == 2)'"},
        {"y ~ normal(0, 1); n = sum(1);", "write size(y)"},
        {"y ~ normal(0, 1); n = size(2 * y);", "the bare name of a column"},
        {"y ~ normal(y, 1);", "an earlier value is written as y[row - 1]"},
        {"x = x - mean(x); y ~ normal(x, 1);", "a name of its own"},
        {"a[\"c\"] = 0; a[g] ~ normal(0, 1); y ~ normal(a[g], 1);", "multiply by an indicator"},
        {"logit(p) = x; y ~ bernoulli(p);", "p = inv_logit("},
        {"a[g] ~ normal(0, 1); y ~ normal(a[g], 1); v[g] = mean(y) - a[g];", "'m[g] = mean(y);'"},
        {"a[g] ~ normal(1 + b * mean(x), 1); b ~ normal(0, 1); y ~ normal(a[g], 1);", "'m[g] = mean(x);'"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(meaning_of_size_is_the_count_of_rows_or_levels) {
    const json_t *summary =
        FITTED("fit", LANGUAGE_INPUT("sizes.bmod"), test_file("d.csv", "g,y\na,1\na,2\nb,4\nb,NA\nb,3\n"));
    assert_close(statistic_of(summary, "n", "mean"), 4, 0);
    assert_close(statistic_of(summary, "n_groups", "mean"), 2, 0);
    assert_close(statistic_of(summary, "n_each[a]", "mean"), 2, 0);
    assert_close(statistic_of(summary, "n_weights", "mean"), 3, 0);
}

TEST(meaning_of_a_group_mean_is_each_levels_own) {
    const json_t *summary = FITTED("fit", LANGUAGE_INPUT("group_mean.bmod"), LANGUAGE_INPUT("groups.csv"));
    assert_close(statistic_of(summary, "within", "mean"), -1.03, 0.01);
    /* With y = a + within * (x - xbar) + between * xbar, a fitted level keeps its xbar, and e has 21. */
    const json_t *predicted =
        printed_json(BMOD("predict", test_path("fit"), test_file("new.csv", "g,x\nb,10\ne,20\ne,22\n"),
                          "--mean", "--new-levels", "--json"));
    const double a = statistic_of(summary, "a", "mean"), within = statistic_of(summary, "within", "mean"),
                 between = statistic_of(summary, "between", "mean"),
                 xbar = statistic_of(summary, "xbar[b]", "mean");
    assert_close(number_at(predicted, "0/mean"), a + within * (10 - xbar) + between * xbar, 1e-6);
    assert_close(number_at(predicted, "1/mean"), a - within + between * 21, 1e-6);
}

/* Each definition of v[g] must equal the column beside it. */
TEST(meaning_of_reductions_in_per_level_definitions) {
    static const char table[] = "y,g,h,x,u,mean_x,sd_x,median_x,sum_x,n,cell_x\n"
                                "1,a,p,1,2,3,2,3,9,3,2\n0,b,p,8,6,8,1,8,24,3,8\n2,a,q,5,2,3,2,3,9,3,5\n"
                                "1,a,p,3,2,3,2,3,9,3,2\n4,b,q,7,6,8,1,8,24,3,8\n4,b,q,9,6,8,1,8,24,3,8\n";
    static const Case cases[] = {
        {"v[g] = mean(x);", "mean_x"},
        {"v[g] = sd(x) / sqrt(sum(1));", "sd_x / sqrt(n)"},
        {"v[g] = median(x) + max(x) - min(x);", "median_x + 2 * sd_x"},
        {"v[g] = sum(square(x - mean(x)));", "2 * sd_x^2"},
        {"v[g, h] = mean(x);", "cell_x"},
        {"t[g] = sum(x); v[g] = t[g] / sum(x);", "sum_x / 33"},
        {"m[g] = mean(x); v[g] = variance(x - m[g]);", "sd_x^2"},
        {"fit = b + x; v[g] = mean(fit);", "b + mean_x"},
        {"c[g, h] = mean(x); v[g] = max(c[g, h]);", "(g == \"a\" ? 5 : 8)"},
        {"v[g] = u - mean(u);", "(u - 4)"},
        {"v[g] = mean(y) + b * u;", "(2 + b * u)"},
        {"m[g] = mean(x); v[g] = m[g] - mean(m);", "(mean_x - 5.5)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *format = "b ~ normal(0, 1); y ~ normal(b * (%s), 1); %s";
        assert_same_density(
            logp_at(arena_printf(test_arena(), format, "v", cases[i].text), table, "0.3\n"),
            logp_at(arena_printf(test_arena(), format, cases[i].expected, ""), table, "0.3\n"));
    }
    assert_same_density(logp_at("a[g] ~ normal(mean(y), 1); y ~ normal(a[g], 1);", table, "0.3,1\n"),
                        logp_at("a[g] ~ normal(2, 1); y ~ normal(a[g], 1);", table, "0.3,1\n"));
}

TEST(meaning_of_a_latent_value_without_rows_is_noted) {
    const TestRun run =
        BMOD("run", LANGUAGE_INPUT("no_row.bmod"), LANGUAGE_INPUT("rows.csv"), "-o", test_path("a"));
    assert_contains(run.err, "`xt[row] ~ ...`");
    const json_t *summary = FITTED("fit", LANGUAGE_INPUT("with_row.bmod"), LANGUAGE_INPUT("rows.csv"));
    assert_close(statistic_of(summary, "b", "mean"), 0.68, 0.03);

    static const Case cases[] = {
        {"y ~ normal(t, se); t ~ normal(a, b);", "t[row]"},
        {"y ~ poisson_log(a + t); t ~ normal(0, b);", "t[row]"},
        {"y ~ binomial(n, t); t ~ beta(a, b);", "t[row]"},
        {"y ~ normal(t ? 0 : a, 1); t ~ bernoulli(b);", "t[row]"},
        {"y ~ normal(a + t * x, 1); t ~ normal(0, b);", NULL},
        {"y ~ normal(t, 1); x ~ normal(a * t, b); t ~ normal(3, 1);", NULL},
        {"y ~ normal(t, se); t ~ normal(a, b); parameter t;", NULL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const BmodSchema *schema =
            analysed(arena_printf(test_arena(), "%s a ~ normal(1, 1); b ~ beta(1, 1);", cases[i].text))
                ->schema;
        assert_int_equal(strstr(bmod_join(test_arena(), &schema->notes, " "), "t[row]") != NULL,
                         cases[i].expected != NULL);
    }
}

TEST(meaning_of_a_mediator_needs_its_declaration) {
    const TestRun run =
        BMOD("run", LANGUAGE_INPUT("mediation.bmod"), LANGUAGE_INPUT("mtcars.csv"), "-o", test_path("fit"));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "Add `data wt;`");
    assert_contains(complaints("x ~ normal(0, 1); y ~ normal(b * x, 1); b ~ normal(0, 1);"), "add 'data x;'");
}

TEST(meaning_of_a_prior_on_a_transform_needs_a_name) {
    const TestRun run = BMOD("run", test_file("m.bmod", "log(sigma) ~ normal(0, 1); y ~ normal(0, sigma);"),
                             LANGUAGE_INPUT("rows.csv"), "-o", test_path("fit"));
    assert_contains(run.err, "sigma = exp(log_value);");
}

static TestModel *with_unset_ints(const char *statements) {
    return test_try_model(arena_printf(test_arena(),
                                       "transformed data { int n; array[3] int k; k[1] = 1; vector[3] v = "
                                       "[1, 2, 3]'; real r; %s }",
                                       statements),
                          (TestOptions){0});
}

TEST(meaning_of_an_unset_int_is_an_error_that_names_it) {
    static const Case cases[] = {
        {"int m = 2 - n;", "'n' is used here, but was never set"},
        {"n += 1;", "'n' is used"},
        {"r = v[n];", "'n' is used"},
        {"vector[n] w;", "'n' is used"},
        {"for (i in 1:n) r = i;", "'n' is used"},
        {"if (v[1] > 5) n = 1; if (n < 0) r = 1;", "'n' is used"},
        {"r = n;", "'n' is used"},
        {"k[2] += 1;", "an element of 'k' is used"},
        {"r = sum(k);", "an element of 'k' is used"},
        {"v = v[k];", "an element of 'k' is used"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const TestModel *model = with_unset_ints(cases[i].text);
        assert_null(model->instance);
        assert_contains(model->error.text, cases[i].expected);
    }
    assert_non_null(with_unset_ints("k[2] = k[3]; r = sum(head(k, 1)) + sum(k[1:1]) + size(k);")->instance);
}
