/* The analyses with discrete priors. Nothing is sampled, so each matches to the digits given. */
#include "tests/course/course.h"

#include <math.h>

/* To within one in the last of that many significant digits. */
#define assert_digits(got, want, digits) \
    assert_within(got, want, (want) == 0 ? 0 : pow(10, floor(log10(fabs(want))) + 1 - (digits)))

static double state_number(const json_t *summary, size_t state, const char *path) {
    return number_at(json_array_get(json_object_get(summary, "states"), state), path);
}

static size_t likeliest_state(const json_t *summary) {
    size_t best = 0;
    for (size_t s = 0; s < json_array_size(json_object_get(summary, "states")); s++)
        if (state_number(summary, s, "posterior") > state_number(summary, best, "posterior")) best = s;
    return best;
}

static void check_share(const json_t *summary, double evidence, double mode, double mean, double variance) {
    assert_digits(exp(number_at(summary, "log_evidence")), evidence, 10);
    assert_digits(statistic_of(summary, "share", "mode"), mode, 10);
    assert_digits(statistic_of(summary, "share", "mean"), mean, 10);
    assert_digits(pow(statistic_of(summary, "share", "sd"), 2), variance, 10);
}

static void check_table(const json_t *summary, const double *posterior, size_t count) {
    assert_int_equal(json_array_size(json_object_get(summary, "states")), count);
    for (size_t s = 0; s < count; s++) assert_digits(state_number(summary, s, "posterior"), posterior[s], 10);
}

TEST(course_diagnostic_test_follows_bayes_rule) {
    const char *model = COURSE("diagnosis.bmod");
    const char *settings[] = {"prevalence=0.02", "prevalence=0.2"};
    const double positive[] = {0.0484, 0.214}, healthy[] = {0.6074380165, 0.1121495327};
    for (int i = 0; i < 2; i++) {
        const json_t *summary =
            BMOD_JSON("summary", FIT("run", model, "--set", settings[i], "--set", "positive=1"));
        assert_digits(exp(number_at(summary, "log_evidence")), positive[i], 10);
        assert_digits(statistic_of(summary, "healthy", "mean"), healthy[i], 10);
    }
}

TEST(course_kiwi_discrete_prior) {
    const double posterior[] = {0.6791925466, 0.3180124224, 0.002795031056};
    const json_t *birds = BMOD_JSON(
        "summary", FIT("run", COURSE("kiwi_discrete.bmod"), COURSE("kiwi.csv"), COURSE("kiwi_prior.csv")));
    check_table(birds, posterior, COUNT_OF(posterior));
    check_share(birds, 0.003070831299, 0.25, 0.3309006211, 0.01402962366);
    const json_t *counts =
        BMOD_JSON("summary", FIT("run", COURSE("listed_prior.bmod"), COURSE("kiwi_prior.csv"), "--set",
                                 "successes=2", "--set", "trials=9"));
    check_share(counts, 0.1105499268, 0.25, 0.3309006211, 0.01402962366);
}

TEST(course_survey_discrete_prior) {
    const double posterior[] = {0, 1.930366719e-10, 0, 0.9999999998, 0, 0, 0, 4.805852473e-62, 0, 0, 0};
    const json_t *summary = BMOD_JSON(
        "summary", FIT("run", COURSE("listed_prior.bmod"), COURSE("survey.csv"), COURSE("survey_prior.csv")));
    check_table(summary, posterior, COUNT_OF(posterior));
    check_share(summary, 0.001161137116, 0.3, 0.3, 7.721466874e-12);
}

TEST(course_urn_discrete_priors) {
    const double posterior[] = {
        3.38799421e-08, 5.408569663e-05, 0.002411248446, 0.07762480591,   0.2627064374,
        0.3929755799,   0.2501595841,    0.01384593834,  0.0002222863001, 0};
    const json_t *summary = BMOD_JSON(
        "summary", FIT("run", COURSE("listed_prior.bmod"), COURSE("urn.csv"), COURSE("urn_prior.csv")));
    check_table(summary, posterior, COUNT_OF(posterior));
    check_share(summary, 0.08002663388, 0.6, 0.5853112013, 0.008817409486);
    const json_t *equal = BMOD_JSON("summary", FIT("run", COURSE("listed_prior.bmod"), COURSE("urn.csv"),
                                                   COURSE("urn_prior.csv"), "--set", "weight=1"));
    check_share(equal, 0.0476196876, 0.6, 0.5909138861, 0.01051151235);
}

TEST(course_survey_grid_finds_the_greatest_likelihood) {
    const json_t *summary =
        BMOD_JSON("summary", FIT("run", COURSE("survey_grid.bmod"), COURSE("survey.csv")));
    assert_digits(statistic_of(summary, "share", "mode"), 0.238, 10);
}

TEST(course_cognitive_grid_of_mean_and_spread) {
    const json_t *summary =
        BMOD_JSON("summary", FIT("run", COURSE("cognitive_grid.bmod"), COURSE("cognitive.csv")));
    assert_digits(statistic_of(summary, "mu", "mean"), 86.376883, 8);
    assert_digits(statistic_of(summary, "mu", "sd"), 5.3615783, 8);
    assert_digits(statistic_of(summary, "sigma", "mean"), 18.613815, 8);
    assert_digits(statistic_of(summary, "sigma", "sd"), 5.1711359, 8);
    assert_digits(statistic_of(summary, "below_90", "mean"), 0.76786578, 8);
    const size_t best = likeliest_state(summary);
    assert_digits(state_number(summary, best, "values/mu"), 85.125628, 8);
    assert_digits(state_number(summary, best, "values/sigma"), 15.201005, 8);
}
