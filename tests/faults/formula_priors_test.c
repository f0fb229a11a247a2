/* The default priors of a formula leave data of any scale to speak for themselves. */
#include "tests/formula/formulas.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static const char scales[] = "tests/faults/formula/scales.csv";

TEST(formula_intercept_reaches_large_counts) {
    const FormulaRun fitted =
        FIT_FORMULA("n ~ 1 + (1 | sex) + (1 | month)", "tests/faults/formula/ld.csv", "--family=negbinomial");
    assert_within(MEAN(fitted, "b_Intercept"), 6.8, 0.12);
    assert_within(statistic_of(fitted.summary, "b_Intercept", "q2.5"), 5.1, 0.4);
    assert_within(statistic_of(fitted.summary, "b_Intercept", "q97.5"), 8.5, 0.4);
}

typedef LIST(const char *) Names;

/* In R's order: the intercept or the cutpoints, and then the other coefficients. */
static Names coefficients_of(const json_t *summary) {
    const json_t *rows = json_object_get(summary, "variables");
    Names names = {0};
    for (int wants_slopes = 0; wants_slopes <= 1; wants_slopes++) {
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const char *name = json_string_value(json_object_get(json_array_get(rows, i), "variable"));
            const bool is_intercept = !strcmp(name, "b_Intercept") || strstr(name, "cutpoints[");
            if (wants_slopes ? !is_intercept && !strncmp(name, "b_", 2) : is_intercept)
                LIST_PUSH(test_arena(), names, name);
        }
    }
    return names;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* With a dozen groups the posterior is up to a quarter wider than maximum likelihood has it. */
static void check_against(const json_t *reference) {
    const char *formula = text_at(reference, "formula");
    const FormulaRun fitted = FIT_FORMULA(formula, scales, "--family", text_at(reference, "family"), "--link",
                                          text_at(reference, "link"), "--chains=2");
    const Names names = coefficients_of(fitted.summary);
    assert_int_equal(names.count, json_array_size(json_object_get(reference, "se")));
    for (int i = 0; i < names.count; i++) {
        const double estimate = number_at(reference, arena_printf(test_arena(), "estimate/%d", i));
        const double se = number_at(reference, arena_printf(test_arena(), "se/%d", i));
        const double mean = MEAN(fitted, names.items[i]),
                     sd = statistic_of(fitted.summary, names.items[i], "sd");
        if (!(fabs(mean - estimate) < 0.3 * se && sd > 0.85 * se && sd < 1.3 * se))
            fail_msg("%s: %s is %g with sd %g, but R has %g and %g", formula, names.items[i], mean, sd,
                     estimate, se);
    }
}

TEST(formula_defaults_agree_with_r_at_extreme_scales) {
    const json_t *references =
        printed_json((TestRun){.out = test_read("tests/faults/formula/references.json")});
    assert_int_equal(json_array_size(references), 15);
    for (size_t i = 0; i < json_array_size(references); i++) check_against(json_array_get(references, i));
}

TEST(formula_unit_of_exposure_moves_only_the_intercept) {
    static const char *const lefts[] = {"claims ~ x", "claims ~ 0 + h"}, *const names[] = {"b_Intercept",
                                                                                           "b_hq"};
    for (int i = 0; i < COUNT_OF(lefts); i++) {
        const FormulaRun small =
            FIT_FORMULA(arena_printf(test_arena(), "%s + (1 | g) + offset(log(time))", lefts[i]), scales,
                        "--family=poisson");
        const FormulaRun large =
            FIT_FORMULA(arena_printf(test_arena(), "%s + (1 | g) + offset(log(time / 1e9))", lefts[i]),
                        scales, "--family=poisson");
        assert_within(MEAN(large, names[i]) - MEAN(small, names[i]), log(1e9), 0.04);
        const json_t *evidence = BMOD_JSON("evidence", small.fit, large.fit);
        assert_within(number_at(evidence, "0/log_evidence"), number_at(evidence, "1/log_evidence"), 0.1);
    }
}

TEST(formula_takes_events_that_never_or_always_happen) {
    const char *data =
        test_file("data.csv", "none,all,n\n0,1000,1000\n0,2000,2000\n0,500,500\n0,1500,1500\n");
    const double most = log(3.0 / 5000); /* the rule of three */
    assert_true(MEAN(FIT_FORMULA("none ~ offset(log(n))", data, "--family=poisson"), "b_Intercept") < most);
    assert_true(MEAN(FIT_FORMULA("none | trials(n) ~ 1", data), "b_Intercept") < most);
    assert_true(MEAN(FIT_FORMULA("all | trials(n) ~ 1", data), "b_Intercept") > -most);
}
