/* The course's analyses of one, two and three normal means. */
#include "tests/course/rows.h"

TEST(course_normal_mean) {
    const json_t *known =
        BMOD_JSON("hypothesis", FIT("run", COURSE("cognitive_known_sd.bmod"), COURSE("cognitive.csv")), "mu",
                  "mu < 90");
    assert_within(number_at(known, "0/mean"), 85.0612245, 0.55);
    assert_within(number_at(known, "0/sd"), 4.28571429, 0.39);
    assert_within(number_at(known, "1/probability"), 0.875417718, 0.042);

    const char *fit = FIT("run", COURSE("cognitive_unknown_sd.bmod"), COURSE("cognitive.csv"));
    CHECK_FIT(fit, {"mu", {{86.383, 0.69}, {5.379, 0.55}, {76.656, 1.7}, {86.052, 0.81}, {97.993, 2.5}}},
              {"sigma", {{18.616, 0.66}, {5.172, 0.6}, {11.296, 0.75}, {17.633, 0.75}, {31.703, 3.2}}});
    const json_t *unknown = BMOD_JSON("hypothesis", fit, "mu < 90", "!(65 <= mu <= 110)");
    assert_within(number_at(unknown, "0/probability"), 0.768348, 0.054);
    assert_within(number_at(unknown, "1/probability"), 0.000317711, 0.005);
    const json_t *mode = BMOD_JSON("optimize", COURSE("cognitive_unknown_sd.bmod"), COURSE("cognitive.csv"));
    assert_within(statistic_of(mode, "mu", "estimate"), 85.1209, 1e-4);
    assert_within(statistic_of(mode, "sigma", "estimate"), 15.1629, 1e-4);
}

TEST(course_two_groups) {
    const char *fit = FIT("run", COURSE("gambling.bmod"), COURSE("gambling.csv"));
    const json_t *summary = BMOD_JSON("summary", fit, "--quantiles", "0.1,0.9", "--interval", "0.89");
    CHECK_ROWS(summary, "q10", "q90",
               {"female_mean", {{8.205, 0.18}, {1.377, 0.14}, {6.487, 0.31}, {8.203, 0.21}, {9.924, 0.31}}},
               {"delta", {{3.191, 0.25}, {1.947, 0.2}, {0.759, 0.44}, {3.193, 0.3}, {5.619, 0.44}}},
               {"sigma", {{3.8417, 0.098}, {0.7689, 0.099}, {2.9771, 0.11}, {3.7287, 0.12}, {4.8441, 0.24}}});
    assert_within(statistic_of(summary, "delta", "hdi89_lower"), 0.11223, 0.86);
    assert_within(statistic_of(summary, "delta", "hdi89_upper"), 6.271, 0.87);
    assert_within(statistic_of(summary, "delta", "q5.5"), 0.10748, 0.55);
    assert_within(statistic_of(summary, "delta", "q94.5"), 6.2663, 0.55);
    assert_within(statistic_of(summary, "female_mean", "q5.5"), 6.0287, 0.39);
    assert_within(statistic_of(summary, "female_mean", "q94.5"), 10.384, 0.39);
    assert_within(statistic_of(summary, "sigma", "q5.5"), 2.8297, 0.12);
    assert_within(statistic_of(summary, "sigma", "q94.5"), 5.201, 0.31);
    const json_t *answers =
        BMOD_JSON("hypothesis", fit, "delta > 0", "delta > 2", "2 < delta < 4", "delta > 5", "sigma > 4");
    assert_within(number_at(answers, "0/probability"), 0.95042, 0.028);
    assert_within(number_at(answers, "1/probability"), 0.73968, 0.056);
    assert_within(number_at(answers, "2/probability"), 0.40852, 0.063);
    assert_within(number_at(answers, "3/probability"), 0.16702, 0.048);
    assert_within(number_at(answers, "4/probability"), 0.35806, 0.061);

    fit = FIT("run", COURSE("gambling_flat.bmod"), COURSE("gambling.csv"));
    CHECK_FIT(fit,
              {"female_mean", {{8.022, 0.17}, {1.292, 0.13}, {5.445, 0.5}, {8.028, 0.2}, {10.565, 0.49}}},
              {"delta", {{3.225, 0.24}, {1.895, 0.19}, {-0.534, 0.74}, {3.225, 0.29}, {6.984, 0.74}}},
              {"sigma", {{3.7236, 0.09}, {0.7083, 0.089}, {2.6331, 0.14}, {3.6245, 0.11}, {5.3853, 0.42}}});
    answers = BMOD_JSON("hypothesis", fit, "delta > 0", "delta");
    assert_within(number_at(answers, "0/probability"), 0.95615, 0.026);
    assert_within(number_at(answers, "1/q5"), 0.12931, 0.55);
    assert_within(number_at(answers, "1/q95"), 6.3207, 0.55);
}

TEST(course_region_of_practical_equivalence) {
    const char *fit = FIT("run", COURSE("meditation_rope.bmod"), COURSE("meditation.csv"));
    CHECK_FIT(
        fit,
        {"control_mean", {{80.739, 0.31}, {2.407, 0.22}, {75.992, 0.85}, {80.745, 0.38}, {85.451, 0.83}}},
        {"delta", {{-2.342, 0.38}, {3.001, 0.28}, {-8.207, 1.1}, {-2.351, 0.48}, {3.576, 1.1}}},
        {"sigma", {{14.533, 0.18}, {1.364, 0.14}, {12.159, 0.34}, {14.430, 0.22}, {17.496, 0.62}}});
    const json_t *answer = BMOD_JSON("hypothesis", fit, "delta", "--rope", "-5,0");
    assert_within(number_at(answer, "0/rope/below/probability"), 0.18714, 0.05);
    assert_within(number_at(answer, "0/rope/inside/probability"), 0.59651, 0.063);
    assert_within(number_at(answer, "0/rope/above/probability"), 0.21634, 0.053);

    fit = FIT("run", COURSE("meditation_rope.bmod"), COURSE("meditation_exact_moments.csv"));
    CHECK_FIT(
        fit, {"control_mean", {{80.012, 0.28}, {2.155, 0.2}, {75.754, 0.76}, {80.020, 0.34}, {84.224, 0.74}}},
        {"delta", {{-3.624, 0.35}, {2.760, 0.26}, {-9.006, 0.94}, {-3.637, 0.44}, {1.832, 0.97}}},
        {"sigma", {{12.782, 0.16}, {1.202, 0.12}, {10.690, 0.3}, {12.691, 0.19}, {15.395, 0.55}}});
    answer = BMOD_JSON("hypothesis", fit, "delta", "--rope", "-5,0");
    assert_within(number_at(answer, "0/rope/below/probability"), 0.30932, 0.059);
    assert_within(number_at(answer, "0/probability"), 0.59611, 0.063);
    assert_within(number_at(answer, "0/rope/above/probability"), 0.094568, 0.038);
}

TEST(course_contrasts_and_r_squared) {
    const char *fit = FIT("run", COURSE("reinforcement.bmod"), COURSE("reinforcement.csv"));
    CHECK_FIT(
        fit,
        {"control_mean", {{5.9685, 0.051}, {0.3955, 0.037}, {5.1939, 0.14}, {5.9674, 0.062}, {6.7495, 0.14}}},
        {"b_negative", {{1.0051, 0.071}, {0.5573, 0.052}, {-0.0952, 0.2}, {1.0066, 0.088}, {2.0966, 0.2}}},
        {"b_positive", {{3.2643, 0.071}, {0.5576, 0.052}, {2.1615, 0.2}, {3.2665, 0.088}, {4.3545, 0.2}}},
        {"sigma", {{1.7938, 0.022}, {0.1710, 0.017}, {1.4969, 0.043}, {1.7807, 0.027}, {2.1660, 0.078}}});
    CHECK_ROWS(
        BMOD_JSON("summary", fit, "--r-squared"), "q5", "q95",
        {"R2", {{0.378, 0.012}, {0.087, 0.0076}, {0.228, 0.026}, {0.381, 0.015}, {0.515, 0.02}}},
        {"R2_residual", {{0.381, 0.0098}, {0.077, 0.0071}, {0.243, 0.026}, {0.388, 0.013}, {0.496, 0.015}}});
    const json_t *answers = BMOD_JSON("hypothesis", fit, "b_positive - b_negative", "b_positive > b_negative",
                                      "b_positive - b_negative > 1");
    assert_within(number_at(answers, "0/mean"), 2.2593, 0.072);
    assert_within(number_at(answers, "0/sd"), 0.5646, 0.052);
    assert_within(number_at(answers, "0/q5"), 1.3306, 0.16);
    assert_within(number_at(answers, "0/median"), 2.26, 0.089);
    assert_within(number_at(answers, "0/q95"), 3.1855, 0.16);
    assert_within(number_at(answers, "1/probability"), 0.999925, 0.005);
    assert_within(number_at(answers, "2/probability"), 0.986373, 0.015);
    CHECK_FIT(
        FIT("run", COURSE("reinforcement_informed.bmod"), COURSE("reinforcement.csv")),
        {"control_mean", {{5.8598, 0.05}, {0.3921, 0.036}, {5.0870, 0.14}, {5.8604, 0.062}, {6.6290, 0.14}}},
        {"b_negative", {{1.1554, 0.071}, {0.5545, 0.051}, {0.0676, 0.2}, {1.1545, 0.087}, {2.2481, 0.2}}},
        {"b_positive", {{3.4678, 0.071}, {0.5545, 0.051}, {2.3805, 0.2}, {3.4667, 0.087}, {4.5612, 0.2}}},
        {"sigma", {{1.7929, 0.022}, {0.1708, 0.017}, {1.4964, 0.043}, {1.7798, 0.027}, {2.1645, 0.078}}});
}

static void assert_null_factor(const char *data, double factor, double tolerance, double probability) {
    const char *fit = FIT("run", "models/course/meditation_effect.bmod", data);
    const json_t *answer = BMOD_JSON("hypothesis", fit, "delta == 0");
    assert_within(number_at(answer, "0/bayes_factor"), factor, tolerance);
    assert_within(number_at(answer, "0/probability"), probability, 0.04);
}

TEST(course_savage_dickey_for_the_meditation_effect) {
    assert_null_factor(COURSE("meditation.csv"), 1.221657, 0.19, 0.5498855);
    assert_null_factor(COURSE("meditation_exact_moments.csv"), 0.7535804, 0.12, 0.4297381);
}
