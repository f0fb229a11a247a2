/* Parameters that are the end of an outcome's support, and so are bounded by the outcomes. */
#include "tests/course/course.h"

#include <math.h>

static const char uniform[] = "y ~ uniform(0, theta); theta ~ pareto(1, 1);";

static const char *rows(void) {
    return test_file("d.csv", "y,x,g\n4,1,a\n10,2,a\n7,4,a\n3,1,b\n5,1,b\n2,2,b\n");
}

static const char *fit_of(const char *model) {
    const char *fit = FIT("run", test_file("m.bmod", model), rows(), "--seed", "1");
    assert_contains(BMOD("summary", fit).out, "; 0 divergent");
    return fit;
}

/* With n outcomes, the posterior is pareto(max(y), n + 1), and the evidence is max(y)^-(n + 1) / (n + 1). */
TEST(outcome_bound_keeps_the_normaliser_of_the_prior) {
    const char *fit = fit_of(uniform);
    assert_within(statistic_of(BMOD_JSON("summary", fit), "theta", "mean"), 10 * 7.0 / 6, 0.15);
    assert_within(number_at(BMOD_JSON("evidence", fit), "0/log_evidence"), -7 * log(10) - log(7), 0.02);
    assert_within(number_at(BMOD_JSON("predict", fit, test_file("new.csv", "y\n50\n"), "--mean"), "0/mean"),
                  5 * 7.0 / 6, 0.08);
}

TEST(outcome_bound_is_no_part_of_the_prior) {
    const char *model = test_file("m.bmod", "y ~ uniform(0, theta); theta ~ pareto(1, 3);");
    assert_within(statistic_of(BMOD_JSON("summary", FIT("run", model, rows(), "--prior", "--draws", "10000")),
                               "theta", "median"),
                  cbrt(2), 0.02);
    const json_t *result = BMOD_JSON("calibrate", model, rows(), "--seed", "1", "--simulations", "1000");
    assert_close(number_at(result, "failed"), 0, 0);
    assert_string_equal(json_string_value(json_object_get(result, "verdict")), "passes");
}

TEST(outcome_bound_follows_each_kind_of_end) {
    const struct {
        const char *model, *name;
        double mean;
    } cases[] = {
        {"y ~ uniform(-theta, theta); theta ~ pareto(1, 1);", "theta", 10 * 7.0 / 6},
        {"y ~ uniform(0, theta * x); theta ~ pareto(1, 1);", "theta", 5 * 7.0 / 6},
        {"log(y) ~ uniform(0, theta); theta ~ pareto(1, 1);", "theta", log(10) * 7 / 6},
        {"y ~ uniform(0, theta[g]); theta[g] ~ pareto(1, 4);", "theta[b]", 5 * 7.0 / 6},
        {"y ~ uniform(0, top); top = exp(l); l ~ exponential(1);", "top", 10 * 7.0 / 6},
        {"y ~ uniform(mu - 5, mu + 5); mu ~ uniform(0, 100);", "mu", 6},
        {"y ~ pareto(least, 1); least ~ uniform(0, 50);", "least", 2 * 7.0 / 8},
        {"y ~ uniform(a, b); parameter a; parameter b;", "b", 10 + 8.0 / 3},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        print_message("%s\n", cases[i].model);
        assert_close(statistic_of(BMOD_JSON("summary", fit_of(cases[i].model)), cases[i].name, "mean"),
                     cases[i].mean, 0.03);
    }
}
