/* The course's evidences, Bayes factors, cross-validation, sensitivity and recovery. */
#include "tests/course/course.h"

#include <math.h>
#include <string.h>

TEST(course_evidence_of_a_normal_mean) {
    const json_t *result =
        BMOD_JSON("evidence", FIT("run", COURSE("cognitive_known_sd.bmod"), COURSE("cognitive.csv")),
                  FIT("run", COURSE("cognitive_unknown_sd.bmod"), COURSE("cognitive.csv")));
    assert_within(number_at(result, "0/log_evidence"), -43.3331943, 0.001);
    assert_within(number_at(result, "1/log_evidence"), -44.6216, 0.01);
}

TEST(course_compare_three_groups_with_none) {
    const json_t *result =
        BMOD_JSON("compare", FIT("run", COURSE("reinforcement.bmod"), COURSE("reinforcement.csv")),
                  FIT("run", COURSE("reinforcement_null.bmod"), COURSE("reinforcement.csv")));
    assert_within(number_at(result, "0/elpd_loo"), -121.881, 0.43);
    assert_within(number_at(result, "0/se_elpd_loo"), 5.6685, 0.18);
    assert_within(number_at(result, "0/p_loo"), 3.82111, 0.43);
    assert_within(number_at(result, "1/elpd_loo"), -135.225, 0.24);
    assert_within(number_at(result, "1/se_elpd_loo"), 5.21274, 0.15);
    assert_within(number_at(result, "1/p_loo"), 1.81816, 0.24);
    assert_within(number_at(result, "1/elpd_diff"), -13.3443, 0.51);
    assert_within(number_at(result, "1/se_elpd_diff"), 4.54698, 0.16);
}

TEST(course_evidence_for_a_fair_proportion) {
    static const struct {
        const char *data;
        double factor;
    } cases[] = {{"successes,trials\n2,9\n", 0.703125},
                 {"successes,trials\n45,90\n", 7.632272192},
                 {"successes,trials\n75,315\n", 3.052676382e-19}};
    const char *uniform = COURSE("proportion_beta.bmod");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *data = test_file("counts.csv", cases[i].data);
        const json_t *result = BMOD_JSON("evidence", FIT("run", COURSE("proportion_half.bmod"), data),
                                         FIT("run", uniform, data, "--set", "a=1", "--set", "b=1"));
        assert_within(number_at(result, "0/bayes_factor") / cases[i].factor, 1, 0.005);
    }
}

static void assert_meditation(const char *data, double of_effect, double of_null, double factor,
                              double null_probability) {
    const json_t *result = BMOD_JSON("evidence", FIT("run", COURSE("meditation_effect.bmod"), data),
                                     FIT("run", COURSE("meditation_null.bmod"), data));
    assert_within(number_at(result, "0/log_evidence"), of_effect, 0.03);
    assert_within(number_at(result, "1/log_evidence"), of_null, 0.03);
    assert_within(number_at(result, "0/bayes_factor") / factor, 1, 0.05);
    assert_within(number_at(result, "1/probability"), null_probability, 0.04);
}

TEST(course_evidence_for_the_meditation_effect) {
    assert_meditation(COURSE("meditation.csv"), -249.495, -249.2948, 0.8185605, 0.5498855);
    assert_meditation(COURSE("meditation_exact_moments.csv"), -241.8864, -242.1693, 1.326998, 0.4297381);
}

TEST(course_sensitivity_to_three_priors) {
    static const char *const statistics[] = {"mean", "sd", "q2.5", "q50", "q97.5"};
    static const double want[3][5][2] = {
        {{-0.2461, 0.13}, {0.9667, 0.087}, {-2.1401, 0.33}, {-0.2464, 0.16}, {1.6492, 0.33}},
        {{-2.338, 0.39}, {3.006, 0.28}, {-8.212, 1.1}, {-2.347, 0.48}, {3.588, 1.1}},
        {{-3.634, 0.48}, {3.775, 0.35}, {-11.057, 1.4}, {-3.635, 0.6}, {3.790, 1.4}}};
    static const double falls[3][2] = {{0.600592, 0.062}, {0.78294, 0.053}, {0.834368, 0.048}};
    static const double factors[3] = {0.998665, 0.81856, 0.120934};
    const char *data = COURSE("meditation.csv");
    const json_t *refits =
        BMOD_JSON("sensitivity", FIT("run", COURSE("meditation_effect.bmod"), data), "--vary", "c=1,5,50");
    const double of_null =
        number_at(BMOD_JSON("evidence", FIT("run", COURSE("meditation_null.bmod"), data)), "0/log_evidence");
    for (size_t c = 0; c < 3; c++) {
        const json_t *refit = json_array_get(refits, c);
        for (int s = 0; s < COUNT_OF(statistics); s++)
            assert_within(statistic_of(refit, "delta", statistics[s]), want[c][s][0], want[c][s][1]);
        assert_within(statistic_of(refit, "stress_falls", "mean"), falls[c][0], falls[c][1]);
        assert_within(exp(number_at(refit, "log_evidence") - of_null) / factors[c], 1, 0.05);
    }
}

/* `factors` are for each value after the first, which is the null. */
static void assert_jzs(const char *model, const char *data, const char *values, size_t count,
                       const double *factors) {
    const json_t *refits = BMOD_JSON("sensitivity", FIT("run", model, data), "--vary", values);
    for (size_t v = 1; v <= count; v++)
        assert_within(number_at(json_array_get(refits, v), "bayes_factor") / factors[v - 1], 1, 0.01);
}

TEST(course_evidence_by_default_jzs_priors) {
    const char *scales = "r=0,0.70710678,1,1.41421356", *sides = "r=0,0.70710678,-0.70710678";
    assert_jzs(COURSE("gambling_jzs.bmod"), COURSE("gambling.csv"), scales, 3,
               (double[]){1.155165, 1.05354, 0.9077981});
    assert_jzs(COURSE("gambling_jzs_one_sided.bmod"), COURSE("gambling.csv"), sides, 2,
               (double[]){2.111786, 0.1985442});
    const char *both = COURSE("meditation_jzs.bmod"), *one = COURSE("meditation_jzs_one_sided.bmod");
    assert_jzs(both, COURSE("meditation.csv"), scales, 3, (double[]){0.3940714, 0.3016221, 0.2239382});
    assert_jzs(one, COURSE("meditation.csv"), sides, 2, (double[]){0.6420808, 0.1460621});
    assert_jzs(both, COURSE("meditation_exact_moments.csv"), scales, 3,
               (double[]){0.7569041, 0.6077276, 0.4661728});
    assert_jzs(one, COURSE("meditation_exact_moments.csv"), sides, 2, (double[]){1.401421, 0.1123872});
}

typedef struct {
    const char *variable;
    double mean, mean_tolerance, sd, sd_tolerance, below;
} Recovered;

static void assert_recovered(const char *setting, const Recovered *want) {
    const char *model = COURSE("depression_recovery.bmod"), *data = COURSE("depression.csv");
    const json_t *result =
        BMOD_JSON("calibrate", model, data, "--set", setting, "--observed", "--true",
                  "intercept=0.3,b_group=0.3,b_age=0.01,b_anxiety=0.5,sigma=1", "--seed", "1");
    for (const Recovered *row = want; row < want + 5; row++) {
        assert_within(statistic_of(result, row->variable, "mean"), row->mean, row->mean_tolerance);
        assert_within(statistic_of(result, row->variable, "sd"), row->sd, row->sd_tolerance);
        assert_within(statistic_of(result, row->variable, "probability_below"), row->below,
                      4 * sqrt(row->below * (1 - row->below) / 1000));
    }
    for (size_t v = 0; v < 5; v++) {
        const json_t *row = json_array_get(json_object_get(result, "variables"), v);
        const char *name = json_string_value(json_object_get(row, "variable"));
        const Recovered *own = want;
        while (strcmp(own->variable, name)) own++;
        assert_true(json_is_true(json_object_get(row, "inside_95")));
        assert_int_equal(json_is_true(json_object_get(row, "inside_80")), fabs(own->below - 0.5) < 0.4);
    }
}

TEST(course_calibrate_places_the_true_values) {
    assert_recovered("slope_scale=0.5", (Recovered[]){{"intercept", 0.0069, 0.024, 0.1837, 0.017, 0.944},
                                                      {"b_group", 0.5462, 0.031, 0.2415, 0.022, 0.153},
                                                      {"b_age", 0.01446, 0.006, 0.04704, 0.0043, 0.462},
                                                      {"b_anxiety", 0.6526, 0.017, 0.1343, 0.013, 0.127},
                                                      {"sigma", 1.1415, 0.013, 0.1009, 0.0099, 0.066}});
    assert_recovered("slope_scale=0.25", (Recovered[]){{"intercept", 0.1397, 0.022, 0.1695, 0.016, 0.829},
                                                       {"b_group", 0.3080, 0.024, 0.1886, 0.017, 0.480},
                                                       {"b_age", 0.01695, 0.006, 0.04713, 0.0043, 0.441},
                                                       {"b_anxiety", 0.5249, 0.016, 0.1252, 0.012, 0.416},
                                                       {"sigma", 1.1642, 0.014, 0.1048, 0.011, 0.043}});
}
