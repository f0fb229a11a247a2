/* The course's analyses of distributions, likelihoods and proportions. */
#include "tests/course/rows.h"

#define DIST(path, ...) number_at(BMOD_JSON("dist", __VA_ARGS__), path)
/* To the digits given. */
#define assert_digits(got, want) assert_close((got) / (want), 1, 5e-8)

TEST(course_distribution_calculations) {
    assert_digits(DIST("sd", "normal(100, 15 / sqrt(30))"), 2.738612788);
    assert_digits(DIST("at/0/below", "binomial(315, 0.5)", "--at", "75"), 1.397657442e-21);
    const json_t *poisson = BMOD_JSON("dist", "poisson(3)", "--at", "4,2");
    assert_digits(number_at(poisson, "at/0/density"), 0.1680313557);
    assert_digits(number_at(poisson, "at/1/above"), 0.5768099189);
    const json_t *normal =
        BMOD_JSON("dist", "normal(180, 40)", "--at", "200", "--between", "140,220", "--quantiles", "0.95");
    assert_digits(number_at(normal, "at/0/below"), 0.6914624613);
    assert_digits(number_at(normal, "between/probability"), 0.6826894921);
    assert_digits(number_at(normal, "quantiles/0/x"), 245.7941451);
    const json_t *flat =
        BMOD_JSON("dist", "beta(1, 1)", "--at", "0.5,1.2", "--between", "0.5,0.8", "--quantiles", "0.8");
    assert_digits(number_at(flat, "at/0/density"), 1);
    assert_close(number_at(flat, "at/1/density"), 0, 0);
    assert_digits(number_at(flat, "between/probability"), 0.3);
    assert_digits(number_at(flat, "quantiles/0/x"), 0.8);
    assert_digits(DIST("between/probability", "beta(2, 10)", "--between", "0.1,0.3"), 0.5843667806);
    assert_digits(DIST("between/outside", "normal(0, 1)", "--between", "-10,10"), 1.523970605e-23);
    assert_digits(DIST("between/outside", "normal(0, 5)", "--between", "-10,10"), 0.0455002639);
    assert_digits(DIST("between/outside", "normal(0, 50)", "--between", "-10,10"), 0.8414805811);
}

TEST(course_coins_and_dice) {
    const json_t *coins = BMOD_JSON("hypothesis", FIT("run", COURSE("coins.bmod")), "heads == 1",
                                    "changes == 1", "heads == 1 && changes == 1");
    assert_digits(number_at(coins, "0/probability"), 0.375);
    assert_digits(number_at(coins, "2/probability") / number_at(coins, "0/probability"), 2.0 / 3);
    assert_digits(number_at(coins, "2/probability") / number_at(coins, "1/probability"), 0.5);
    const json_t *dice =
        BMOD_JSON("hypothesis", FIT("run", COURSE("dice.bmod")), "first == 3 && second == 5", "first == 3");
    assert_digits(number_at(dice, "0/probability"), 0.02777777778);
    assert_digits(number_at(dice, "0/probability") / number_at(dice, "1/probability"), 0.1666666667);
}

TEST(course_maximum_likelihood) {
    const char *data = COURSE("five_points.csv");
    assert_digits(
        number_at(BMOD_JSON("logp", "models/course/five_points.bmod", data, "--at", test_file("at", "10\n")),
                  "0/log_density"),
        -9.002018207);
    const json_t *mean = BMOD_JSON("optimize", "models/course/five_points.bmod", data);
    assert_digits(statistic_of(mean, "mu", "estimate"), 10.1);
    assert_digits(number_at(mean, "log_density"), -8.990907095);
    assert_digits(
        statistic_of(BMOD_JSON("optimize", "models/course/five_points_free.bmod", data), "sigma", "estimate"),
        1.46013698);
    const json_t *survey = BMOD_JSON("optimize", COURSE("proportion_likelihood.bmod"), COURSE("survey.csv"));
    assert_digits(statistic_of(survey, "theta", "estimate"), 0.2380952381);
    assert_digits(number_at(survey, "log_density"), -2.942909509);
}

static const char *fit_proportion(const char *data) {
    return FIT("run", "models/course/proportion_beta.bmod", data, "--set", "a=1", "--set", "b=1");
}

static const char *fit_counts(int a, int successes, int trials) {
    Arena *arena = test_arena();
    return FIT("run", "models/course/proportion_beta.bmod", "--set", arena_printf(arena, "a=%d", a), "--set",
               arena_printf(arena, "b=%d", a), "--set", arena_printf(arena, "successes=%d", successes),
               "--set", arena_printf(arena, "trials=%d", trials));
}

/* Each is held exactly by `dist` and within its tolerance by `summary`. The mode has that of the HDI's ends.
 */
TEST(course_beta_binomial_summaries) {
    static const char *const in_dist[] = {"mode",          "median",        "mean",      "sd",
                                          "quantiles/0/x", "quantiles/2/x", "hdi/lower", "hdi/upper"};
    static const struct {
        const char *data, *posterior, *mass, *ends[4];
        double right[8], tolerance[8];
    } cases[] = {
        {NULL,
         "beta(3, 8)",
         "0.9",
         {"q5", "q95", "hdi90_lower", "hdi90_upper"},
         {0.22222222, 0.25857472, 0.27272727, 0.12856487, 0.087264434, 0.5069013, 0.063750449, 0.47139013},
         {0.041, 0.022, 0.017, 0.012, 0.02, 0.043, 0.041, 0.05}},
        {COURSE("survey.csv"),
         "beta(76, 241)",
         "0.95",
         {"q2.5", "q97.5", "hdi95_lower", "hdi95_upper"},
         {0.23809524, 0.23919977, 0.23974763, 0.023941011, 0.19442959, 0.28817557, 0.19338434, 0.28703167},
         {0.012, 0.0039, 0.0031, 0.0022, 0.0074, 0.0088, 0.012, 0.012}},
        {COURSE("accuracy.csv"),
         "beta(12, 4)",
         "0.95",
         {"q2.5", "q97.5", "hdi95_lower", "hdi95_upper"},
         {0.78571429, 0.76060661, 0.75, 0.10502101, 0.51910887, 0.92212845, 0.54410446, 0.93814456},
         {0.037, 0.018, 0.014, 0.0096, 0.045, 0.019, 0.048, 0.037}},
        {COURSE("happiness.csv"),
         "beta(119, 12)",
         "0.95",
         {"q2.5", "q97.5", "hdi95_lower", "hdi95_upper"},
         {0.91472868, 0.91047372, 0.90839695, 0.025107637, 0.85364345, 0.95138913, 0.8584066, 0.9547795},
         {0.011, 0.004, 0.0032, 0.0025, 0.012, 0.0058, 0.012, 0.011}}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const char *fit = cases[c].data ? fit_proportion(cases[c].data)
                                        : FIT("run", COURSE("kiwi_beta.bmod"), COURSE("kiwi.csv"));
        const json_t *exact = BMOD_JSON("dist", cases[c].posterior, "--interval", cases[c].mass),
                     *summary = BMOD_JSON("summary", fit);
        for (int s = 0; s < COUNT_OF(in_dist); s++) {
            assert_close(number_at(exact, in_dist[s]) / cases[c].right[s], 1, 1e-7);
            assert_within(statistic_of(summary, "theta", s < 4 ? in_dist[s] : cases[c].ends[s - 4]),
                          cases[c].right[s], cases[c].tolerance[s]);
        }
    }
}

TEST(course_beta_binomial_tails) {
    const json_t *kiwi = BMOD_JSON("hypothesis", fit_counts(1, 2, 9), "theta < 0.5", "theta > 0.5");
    assert_within(number_at(kiwi, "0/probability"), 0.9453125, 0.029);
    assert_within(number_at(kiwi, "1/probability"), 0.0546875, 0.029);
    const json_t *survey =
        BMOD_JSON("hypothesis", fit_proportion(COURSE("survey.csv")), "theta < 0.3", "theta >= 0.5");
    assert_within(number_at(survey, "0/probability"), 0.99207818, 0.012);
    assert_within(number_at(survey, "1/probability"), 0, 0.005);
    assert_digits(DIST("at/0/above", "beta(76, 241)", "--at", "0.5"), 9.1463903e-22);
    /* Clopper and Pearson's interval. */
    assert_digits(DIST("quantiles/0/x", "beta(75, 241)"), 0.19213213);
    assert_digits(DIST("quantiles/2/x", "beta(76, 240)"), 0.28905926);
}

TEST(course_sequential_updating) {
    static const int males[] = {0, 0, 0, 0, 1, 0, 1, 0, 0};
    static const double chances[] = {0.5, 0.6666667, 0.75, 0.8, 0.1666667, 0.7142857, 0.25, 0.6666667, 0.7};
    double evidence = 1;
    for (int bird = 0, a = 1, b = 1; bird < COUNT_OF(males); a += males[bird], b += !males[bird], bird++) {
        double chance = DIST("at/0/density", arena_printf(test_arena(), "beta_binomial(1, %d, %d)", a, b),
                             "--at", males[bird] ? "1" : "0");
        assert_within(chance, chances[bird], 1e-7);
        evidence *= chance;
    }
    assert_digits(evidence, 1.0 / 360);
}

TEST(course_prior_weight_against_sample_size) {
    CHECK_FIT(
        fit_counts(1, 2, 9),
        {"theta", {{0.2727, 0.017}, {0.1286, 0.012}, {0.0667, 0.02}, {0.2586, 0.022}, {0.5561, 0.053}}});
    CHECK_FIT(fit_counts(10, 2, 9),
              {"theta",
               {{0.41379, 0.012}, {0.08992, 0.0078}, {0.24462, 0.026}, {0.41178, 0.015}, {0.59423, 0.031}}});
    CHECK_FIT(
        fit_counts(50, 2, 9),
        {"theta",
         {{0.47706, 0.0061}, {0.04762, 0.0043}, {0.38431, 0.016}, {0.47692, 0.0077}, {0.57062, 0.016}}});
    CHECK_FIT(
        fit_counts(10, 20, 90),
        {"theta",
         {{0.27273, 0.0054}, {0.04227, 0.0038}, {0.19402, 0.013}, {0.27135, 0.0068}, {0.35926, 0.016}}});
    CHECK_FIT(
        fit_counts(10, 200, 900),
        {"theta",
         {{0.22826, 0.0018}, {0.01383, 0.0013}, {0.20172, 0.0045}, {0.22806, 0.0022}, {0.25592, 0.005}}});
}

TEST(course_choosing_a_beta_prior) {
    const json_t *found = BMOD_JSON("dist", "beta(a, b)", "--match", "0.5=0.25,0.9=0.5");
    assert_digits(number_at(found, "solved/a"), 1.8381156);
    assert_digits(number_at(found, "solved/b"), 4.8851016);
    assert_digits(number_at(found, "mean"), 0.27339821);
    assert_digits(number_at(found, "mode"), 0.17744591);
    const json_t *rounded = BMOD_JSON("dist", "beta(1.84, 4.89)", "--quantiles", "0.9");
    assert_within(number_at(rounded, "median"), 0.2500292, 1e-7);
    assert_digits(number_at(rounded, "quantiles/0/x"), 0.49989137);
    assert_digits(DIST("mean", "beta(10, 20)"), 0.33333333);
    assert_digits(DIST("mode", "beta(10, 20)"), 0.32142857);
}

TEST(course_savage_dickey_for_a_proportion) {
    assert_close(number_at(BMOD_JSON("hypothesis", fit_counts(1, 2, 9), "theta == 0.5"), "0/bayes_factor") /
                     0.703125,
                 1, 0.15);
    assert_close(
        number_at(BMOD_JSON("hypothesis", fit_counts(1, 45, 90), "theta == 1 / 2"), "0/bayes_factor") /
            7.632272192,
        1, 0.15);
    assert_close(
        number_at(BMOD_JSON("hypothesis", fit_counts(1, 75, 315), "theta == 0.5"), "0/bayes_factor") /
            3.052676382e-19,
        1, 0.05);
    assert_digits(DIST("at/0/density", "beta(3, 8)", "--at", "0.5"), 0.703125);
    assert_digits(DIST("at/0/density", "beta(46, 46)", "--at", "0.5"), 7.632272192);
    assert_digits(DIST("at/0/density", "beta(76, 241)", "--at", "0.5"), 3.052676382e-19);
}
