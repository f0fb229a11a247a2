/* Models that were pasted from a handout, or written for BUGS. */
#include "tests/frontend/analyse.h"

#include <string.h>

TEST(pasted_invisible_characters_change_nothing) {
    static const char *const texts[] = {
        "\ufeffy ~ normal(mu, 1);\r\nmu ~ normal(0, 1);\r\n",
        "y\u00a0~\u202fnormal(mu,\u20091);\u200b\rmu\u3000~ normal(0,\u2060 1);",
    };
    const char *clean = printed_model(analysed("y ~ normal(mu, 1);\nmu ~ normal(0, 1);\n"));
    for (int i = 0; i < COUNT_OF(texts); i++) assert_string_equal(printed_model(analysed(texts[i])), clean);
}

TEST(pasted_typography_is_named) {
    static const Case cases[] = {
        {"y ~ normal(−1, 1);", "m.bmod:1:12: error: '−' is a typographic dash"},
        {"y ~ normal(g == “a”, 1);", "m.bmod:1:17: error: curly quotes"},
        {"y ~ normal(x ≥ 1, 1);", "'≥' is a typographic sign; type '<=', '>=' or '!='"},
        {"model { target += √2; }", "unexpected character '√' (U+221A)"},
        {"`et\xe0` ~ normal(0, 1);", "this name is not UTF-8"},
        {"model { print(e\"\\q\"); }", "the escapes of JSON"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(pasted_names_and_levels_can_hold_any_character) {
    const char *schema = analysed("`a``b` ~ normal(`eta\u0300` + (g == e\"say \\\"hi\\\"\\n\"), 1);")->schema;
    assert_contains(schema, "\"name\":\"a`b\"");
    assert_contains(schema, "\"name\":\"et\u00e0\"");
    assert_contains(schema, "\"text\":\"say \\\"hi\\\"\\n\"");
}

TEST(pasted_bugs_distributions_are_translated) {
    static const Case cases[] = {
        {"y ~ dnorm(0, 0.01);", "for dnorm(mu, tau) of BUGS and JAGS, write normal(mu, 1 / sqrt(tau))"},
        {"data { int y; } model { y ~ dbin(0.5, 3); }", "write binomial(n, p)"},
        {"model {\n  y ~ dt(0, 1, 3)\n}", "m.bmod:2:7: note: for dt(mu, tau, k) of BUGS and JAGS"},
        {"y ~ wiener(1, 0.1, 0.5, 0, 0, 0, 0);", "non-decision time is not supported"},
        {"model { target += wiener_lpdf(1 | 1, 0.1, 0.5, 0, 0, 0, 0, 1e-4); }", "wiener: variation"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(pasted_precisions_get_a_warning) {
    static const char *const suspect[] = {
        "y ~ normal(mu, 1); mu ~ normal(0, 1.0E-6);",
        "y ~ normal(0, tau); tau ~ gamma(1, 1); sigma = 1 / sqrt(tau);",
        "y ~ normal(0, tau); tau = pow(sigma, -2); sigma ~ uniform(0, 9);",
        "parameters { real y, s; } model { real tau; tau = 1 / (s * s); y ~ lognormal(0, tau); }",
        "parameters { real y, s; } model { y ~ normal(0, 1 / s^2); }",
    };
    static const char *const sound[] = {
        "y ~ normal(0, sigma); tau ~ gamma(1, 1); sigma = 1 / sqrt(tau);",
        "y ~ normal(0, sigma); tau = pow(sigma, -2); sigma ~ uniform(0, 9);",
        "parameters { vector[3] a; } model { sum(a) ~ normal(0, 0.001); }",
    };
    for (int i = 0; i < COUNT_OF(suspect); i++)
        assert_contains(complaints(suspect[i]), "warning: this looks like a precision");
    for (int i = 0; i < COUNT_OF(sound); i++) assert_null(strstr(complaints(sound[i]), "precision"));
}
