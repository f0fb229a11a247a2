/* Posterior and prior predictions. */
#include "tests/course/course.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What `predict --draws` printed, draw after draw. */
static double *simulated(TestRun run, size_t count) {
    assert_int_equal(run.status, 0);
    double *values = ARENA_ARRAY(test_arena(), double, count);
    size_t n_read = 0;
    for (char *at = strchr(run.out, '\n'); at[1];)
        for (at = strchr(strchr(at, ',') + 1, ','); *at == ',' && n_read < count;)
            values[n_read++] = strtod(at + 1, &at);
    assert_int_equal(n_read, count);
    return values;
}

TEST(course_predicts_twenty_more_respondents) {
    const char *fit =
        FIT("run", COURSE("proportion_beta.bmod"), COURSE("happiness.csv"), "--set", "a=1", "--set", "b=1");
    assert_within(number_at(BMOD_JSON("predict", fit, "--set", "trials=1"), "0/mean"), 0.90839695, 0.037);
    assert_within(number_at(BMOD_JSON("predict", fit, "--set", "trials=20"), "0/mean"), 18.167939, 0.18);
    const char *draws = test_file("draws.csv", BMOD("predict", fit, "--set", "trials=20", "--draws").out);
    assert_within(number_at(BMOD_JSON("hypothesis", draws, "successes[1] >= 18"), "0/probability"),
                  0.71988762, 0.057);
    static const double masses[][2] = {{0.029203289, 0.022}, {0.076430483, 0.034}, {0.16185279, 0.047},
                                       {0.26204737, 0.056},  {0.29069222, 0.058},  {0.16714803, 0.048}};
    const double *counts = simulated(BMOD("predict", fit, "--set", "trials=20", "--draws"), 4000);
    for (int k = 0; k < COUNT_OF(masses); k++) {
        double share = 0;
        for (int i = 0; i < 4000; i++) share += (counts[i] == 15 + k) / 4000.0;
        assert_within(share, masses[k][0], masses[k][1]);
    }
}

TEST(course_replicates_the_mean_of_two_groups) {
    const double *scores = simulated(
        BMOD("predict", FIT("run", COURSE("gambling.bmod"), COURSE("gambling.csv")), "--draws"), 64000);
    double means[4000];
    for (size_t i = 0; i < 4000; i++) means[i] = gsl_stats_mean(scores + 16 * i, 1, 16);
    gsl_sort(means, 1, 4000);
    assert_within(gsl_stats_mean(means, 1, 4000), 9.8, 0.18);
    assert_within(gsl_stats_sd(means, 1, 4000), 1.381, 0.14);
    assert_within(gsl_stats_quantile_from_sorted_data(means, 1, 4000, 0.1), 8.077, 0.31);
    assert_within(gsl_stats_quantile_from_sorted_data(means, 1, 4000, 0.9), 11.523, 0.31);
}

TEST(course_shows_what_three_sets_of_priors_expect) {
    enum { COUNT = 280000 };
    /* The 97.5% and 75% quantiles, of a distribution that is symmetric about 0.3, and P(|y| > 10). */
    static const struct {
        const char *model, *setting;
        double answers[3][2];
    } sets[] = {{COURSE("depression_wide.bmod"), NULL, {{12.05, 3.7}, {3.199, 0.81}, {0.07456, 0.034}}},
                {COURSE("depression_recovery.bmod"),
                 "--set=slope_scale=0.5",
                 {{9.323, 2.6}, {2.653, 0.65}, {0.03749, 0.025}}},
                {COURSE("depression_recovery.bmod"),
                 "--set=slope_scale=0.25",
                 {{9.28, 2.6}, {2.624, 0.65}, {0.03704, 0.024}}}};
    for (int s = 0; s < COUNT_OF(sets); s++) {
        const char *data = COURSE("depression.csv");
        const char *fit = FIT("run", sets[s].model, data, "--prior", sets[s].setting);
        double *all = simulated(BMOD("predict", fit, "--draws"), COUNT), far = 0;
        gsl_sort(all, 1, COUNT);
        for (int k = 0; k < 2; k++) {
            const double level = k ? 0.75 : 0.975, *answer = sets[s].answers[k];
            assert_within(gsl_stats_quantile_from_sorted_data(all, 1, COUNT, level), answer[0], answer[1]);
            assert_within(gsl_stats_quantile_from_sorted_data(all, 1, COUNT, 1 - level), 0.6 - answer[0],
                          answer[1]);
        }
        for (int i = 0; i < COUNT; i++) far += (fabs(all[i]) > 10) / (double)COUNT;
        assert_within(far, sets[s].answers[2][0], sets[s].answers[2][1]);
    }
}
