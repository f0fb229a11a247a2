#include "tests/frontend/analyse.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* The diagnostics, then the model in the block form and its names. Runs of spaces become one. */
static const char *described(const char *text, bool as_json) {
    Diags *diags = new_diags();
    const TypedModel *model = sema_analyse(test_arena(), source_named("m.bmod", text), diags);
    char *printed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&printed, &size);
    diags_print(diags, out);
    if (model && !as_json) sema_print_model(model, out);
    json_t *names = model && as_json ? sema_names_json(model) : NULL;
    if (names)
        json_dumpf(names, out, JSON_INDENT(2));
    else if (model)
        sema_print_names(model, out);
    json_decref(names);
    fclose(out);
    char *result = arena_alloc(test_arena(), size + 1, 1);
    for (size_t i = 0, n = 0; i < size; i++)
        if (printed[i] != ' ' || !n || result[n - 1] != ' ') result[n++] = printed[i];
    free(printed);
    return result;
}

static const char *expanded(const char *text) { return described(text, false); }

#define PRIORS "a ~ normal(0, 1); b ~ normal(0, 1); "

TEST(short_two_lines_become_a_plain_loop) {
    const char *text = expanded("theta ~ beta(1, 1); y ~ binomial(n, theta);");
    assert_contains(text, "array[N] int y;\n array[N] int n;");
    assert_contains(text, "real<lower=0, upper=1> theta;");
    assert_contains(text, "for (row in 1:N) {\n y[row] ~ binomial(n[row], theta);");
    assert_contains(text, "y outcome column\nn data column\ntheta parameter real [0, 1]\n");
}

TEST(short_groups_derived_values_and_any_order) {
    const char *text = expanded("y ~ normal(mu, s); mu = a[county] + b * x; a[county] ~ normal(g * u, tau);"
                                "b ~ normal(0, 1); g ~ normal(0, 1); s ~ exponential(1); tau ~ normal(0, 1);"
                                "ratio = tau / s; twice = 2 * a;");
    assert_contains(text, "y[row] ~ normal(a[county[row]] + b * x[row], s);");
    assert_contains(text, "a[county_level] ~ normal(g * u[county_level], tau);");
    assert_contains(text, "tau ~ normal(0, 1) T[0, ];");
    assert_contains(text, "s ~ exponential(1);");
    assert_contains(text, "mu derived real per row is saved only with --save\nratio derived real\n"
                          "twice derived real per level of county\n");
}

TEST(short_rules_each_give_their_expansion) {
    static const char *const cases[][2] = {
        {PRIORS "y ~ normal(a + b * (1 / 2) + (k > 0) / (m > 0), 1);",
         "(1.0 / 2) + 1.0 * (k[row] > 0) / (m[row] > 0)"},
        {"a ~ normal(mean(y), 2.5 * sd(y)); y ~ normal(a, 1);", "y outcome column"},
        {"l = log(y); a ~ normal(median(l), 1); y ~ normal(a, 1);", "y outcome column"},
        {"a ~ normal(mean(y), 1); y ~ normal(a, 1);", "transformed data {\n real mean_y = mean(y"},
        {PRIORS "(smoker == \"yes\") ~ bernoulli_logit(a + b * (sex != \"m\"));",
         "smoker_equals[row] ~ bernoulli_logit(a + b * (1 - sex_equals[row]))"},
        {"data vector v; a ~ normal(median(v), 1); y ~ normal(a, 1);", "normal(median(v), 1)"},
        {"a[g, h] ~ normal(0, 1); y ~ normal(a[g, h], 1);", "array[n_g, n_h] real a;"},
        {"a ~ normal(0, 1); y ~ normal(a[g], 1);", "a parameter real per level of g"},
        {"s[home] ~ normal(0, 1); y ~ normal(s[home] - s[away], 1); d = s[home] - s[away];",
         "d derived real per row"},
        {"a[g] ~ normal(s[state], 1); s[state] ~ normal(0, 1); y ~ normal(a[g], 1);",
         "normal(s[state[g_level]], 1)"},
        {"a[g] ~ normal(0, 1); y ~ normal(a[g] - mean(a), 1);",
         "transformed parameters {\n real mean_a = mean(a);"},
        {"z[row] ~ normal(0, 1); y ~ normal(z[row], 1);", "normal(z[position[row]], 1)"},
        {"parameter vector[2] u[subject]; y ~ normal(u[subject][1], 1);", "array[n_subject] vector[2] u;"},
        {"parameter vector[2] u[s]; parameter matrix[3, 2] M; v[s] = M * u[s]; y ~ normal(v[s][1], 1);",
         "array[n_s] vector[3] v;"},
        {"data matrix X; parameter vector[cols(X)] b; y ~ normal(X * b, 1);", "normal(X_2[row] * b, 1)"},
        {"data vector y; parameter m; y ~ normal(m, 1);", "model {\n y ~ normal(m, 1);"},
        {"parameter vector[3] m; y ~ normal(m[k], 1);", "array[N] int k;"},
        {"data x; x ~ normal(a, 1); a ~ normal(0, 1); y ~ normal(x, 1);", "x outcome column"},
        {"p ~ beta(1, 1); y ~ binomial(hits + misses, p);", "array[N] int misses;"},
        {"p ~ beta(1, 1); 75 ~ binomial(315, p);", "model {\n p ~ beta(1, 1);\n 75 ~ binomial(315, p);"},
        {"p ~ beta(1, 1); y ~ bernoulli(p); next = bernoulli_rng(p);", "generated quantities {\n int next ="},
        {"data row; a[row] ~ normal(0, 1); y ~ normal(a[row] + N, 1);",
         "y[row_2] ~ normal(a[row[row_2]] + N[row_2], 1)"},
        {"functions { real f(real x, int k) { return x * k; } } parameter a; y ~ normal(f(a, k), 1);",
         "array[N] int k;"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) assert_contains(expanded(cases[i][0]), cases[i][1]);
}

TEST(short_support_follows_prior_truncation_and_use) {
    static const char *const cases[][2] = {
        {"p ~ normal(0.5, 1); y ~ bernoulli(p);", "p ~ normal(0.5, 1) T[0, 1];"},
        {"p ~ exponential(1); y ~ bernoulli(p);", "p ~ exponential(1) T[, 1];"},
        {"s ~ uniform(-5, 5); y ~ normal(0, s);", "real<lower=0, upper=5> s;"},
        {"s ~ normal(0, 1) T[2, ]; y ~ normal(0, s);", "s parameter real [2, inf)\n"},
        {"s ~ uniform(low, 9); y ~ normal(0, s);", "real<lower=fmax(low, 0), upper=9> s;"},
        {PRIORS "alias = x > 0 ? a : b; y ~ normal(0, alias);", "real<lower=0> a;\n real<lower=0> b;"},
        {"s[g] ~ cauchy(0, 1); y ~ normal(0, s[g]);", "vector<lower=0>[n_g] s;"},
        {"s ~ normal(0, 1); y ~ normal(0, exp(s));", "real s;"},
        {"parameter s; y ~ normal(0, s);", "real<lower=0> s;"},
        {"parameter real<upper=3> a; a ~ normal(0, 1); y ~ normal(a, 1);", "a ~ normal(0, 1) T[, 3];"},
        {"parameter vector[2] t; y ~ normal(t[1], exp(t[2])); z ~ normal(0, t[2]);", " vector[2] t;"},
        {"parameter vector[2] t; y ~ normal(0, t[1]); z ~ normal(0, t[2]);", "vector<lower=0>[2] t;"},
        {"a ~ uniform(0, top); top ~ exponential(1); y ~ normal(a, 1);",
         "top;\n real<lower=0, upper=top> a;"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) assert_contains(expanded(cases[i][0]), cases[i][1]);
}

TEST(short_refuses_a_sign_that_nothing_identifies) {
    const char *base = "z[g] ~ normal(0, 1); y ~ normal(tau * z[g], 1); ";
    const char *refused = expanded(arena_printf(test_arena(), "%s tau ~ normal(0, 1);", base));
    assert_contains(refused, "cannot tell the sign of 'tau', which only multiplies the zero-centred 'z'");
    assert_null(strstr(refused, "sign of 'z'"));
    static const char *const cures[] = {
        "tau ~ normal(0, 1) T[0, ];", "tau ~ exponential(1);", "parameter real tau; tau ~ normal(0, 1);",
        "tau ~ normal(0, 1); w ~ normal(z[g], 1);", "tau ~ normal(0, 1); w ~ normal(tau, 1);"};
    for (int i = 0; i < COUNT_OF(cures); i++)
        assert_contains(expanded(arena_printf(test_arena(), "%s%s", base, cures[i])), "tau parameter");
    assert_contains(expanded("parameter vector[2] tau, z[g]; parameter cholesky_factor_corr[2] L;"
                             "u[g] = diag_pre_multiply(tau, L) * z[g]; y ~ normal(u[g][1], 1);"),
                    "which only scales the correlations 'L'");
}

TEST(short_errors_point_at_the_cause) {
    static const char *const cases[][2] = {
        {"a = b + 1;\nb = c;\nc = a;\ny ~ normal(a, 1);",
         "3:5: error: 'a' is defined in terms of itself: a -> b -> c -> a"},
        {"a ~ normal(b, 1); b ~ normal(a, 1);", "a -> b -> a"},
        {"a ~ normal(0, 1);\na ~ normal(0, 2);", "2:1: error: 'a' is already defined, on line 1"},
        {"k ~ poisson(3); y ~ normal(k, 1);",
         "'k' would be a discrete parameter with infinitely many values"},
        {"parameter a; log(a) ~ normal(0, 1);", "may use only data, but 'a' is a parameter"},
        {"parameter a; for (i in 1:2) y ~ normal(a, 1);", "needs the block form"},
        {"real a; y ~ normal(a, 1);", "starts with 'data' or 'parameter'"},
        {"y ~ normal(a[g], 1);", "'a' is a column, which takes no index"},
        {"a[g] ~ normal(0, 1); y ~ normal(a[g + 1], 1);", "this index must be a column"},
        {"a[g, h] ~ normal(0, 1); y ~ normal(a[g], 1);", "'a' has 2 factors"},
        {"z[row] ~ normal(0, 1); a ~ normal(z[row], 1); y ~ normal(a, 1);",
         "'z[row]' has a value for each row"},
        {"parameter vector[3] m; y ~ normal(m, 1);", "the left of '~' is a single number"},
        {"parameter vector[3] m; m[1] ~ normal(0, 1); y ~ normal(m[1], 1);", "it is defined as a whole"},
        {"parameter a; y ~ normal(a + \"m\", 1);", "text is compared with a column"},
        {"r = normal_rng(0, 1); y ~ normal(r, 1);", "'r' is a random draw"},
        {"s ~ uniform(-2, -1); y ~ normal(0, s);", "'s' can take no value"},
        {"parameter a; y ~ nromal(a, 1);", "normal"},
        {"parameter vector[3] m; y ~ normal(v[1], 1); v = m[1:2];", "its sizes must be given"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text = expanded(cases[i][0]);
        assert_contains(text, "error: ");
        assert_contains(text, cases[i][1]);
    }
    const char *once = expanded("parameter a; m = exq(a * x); y ~ normal(m, 1); z ~ normal(m, 1);");
    assert_null(strstr(strstr(once, "error: ") + 1, "error: "));
}

TEST(short_refuses_definitions_that_grow_without_bound) {
    const char *text = "parameter a; m0 = a * x; y ~ normal(m60, 1);";
    for (int i = 1; i <= 60; i++)
        text = arena_printf(test_arena(), "%s m%d = m%d + m%d;", text, i, i - 1, i - 1);
    assert_contains(expanded(text), "too large");
}

TEST(short_and_block_forms_both_describe_their_names) {
    const char *blocks =
        "data { int<lower=0> N; array[N] int y; } parameters { simplex[3] w; real<upper=1> u; }"
        "model { for (i in 1:N) y[i] ~ poisson(exp(u)); }";
    assert_contains(expanded(blocks), "N data int [0, inf)\ny outcome array[N] int\nw parameter vector[3] "
                                      "simplex\nu parameter real (-inf, 1]\n");
    json_t *names = json_loads(described("p ~ beta(1, 1); y ~ bernoulli(p);", true), 0, NULL);
    assert_int_equal(json_array_size(names), 2);
    assert_string_equal(json_string_value(json_object_get(json_array_get(names, 1), "support")), "[0, 1]");
    json_decref(names);
}

TEST(short_names_are_listed_as_text_and_in_line) {
    const char *text =
        "`gr\u00f6\u00dfe\033[2J` ~ normal(mu, 1); `\u9ad8\u3055` ~ normal(mu, 1); mu ~ normal(0, 1);";
    const TypedModel *model = sema_analyse(test_arena(), source_named("m.bmod", text), new_diags());
    char printed[512] = {0};
    FILE *out = fmemopen(printed, sizeof printed - 1, "w");
    sema_print_names(model, out);
    fclose(out);
    assert_contains(printed, "name       role");
    assert_contains(printed, "gr\u00f6\u00dfe?[2J  outcome");
    assert_contains(printed, "\u9ad8\u3055       outcome");
}
