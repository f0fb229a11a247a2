/* The course's regressions whose data cannot be included, on simulated data. With this many rows and such
 * weak priors, the posterior is close to the sampling distribution around the true values. */
#include "runtime/random.h"
#include "tests/course/course.h"

#include <math.h>
#include <stdio.h>

enum { N_ROWS = 2000 };

static const char *simulate(double b_both) {
    BmodRandom random = bmod_random_new(3, 0, BMOD_STREAM_MODEL);
    double noise[2 * N_ROWS];
    bmod_random_normals(&random, noise, COUNT_OF(noise));
    FILE *file = fopen(test_path("simulated.csv"), "w");
    assert_non_null(file);
    fputs("kid_score,mom_iq,mom_hs,postpartum_depression,parental_stress\n", file);
    for (int i = 0; i < N_ROWS; i++) {
        double iq = 100 + 15 * noise[i], stress = 30 + 80 * bmod_random_uniform(&random);
        int school = bmod_random_uniform(&random) < 0.75;
        fprintf(file, "%.6f,%.6f,%d,%d,%.6f\n",
                25 + 0.6 * iq + school * (6 + b_both * iq) + 18 * noise[N_ROWS + i], iq, school,
                bmod_random_uniform(&random) < 1 / (1 + exp(4.3 - 0.036 * stress)), stress);
    }
    fclose(file);
    return test_path("simulated.csv");
}

/* The sd must be near what theory gives for this design, or a wide posterior would pass. */
static void assert_recovers(const json_t *summary, const char *variable, double truth, double sd) {
    assert_close(statistic_of(summary, variable, "sd") / sd, 1, 0.2);
    assert_within(statistic_of(summary, variable, "mean"), truth, 3.5 * sd);
}

TEST(course_kidiq_models_recover_simulated_values) {
    const double unit = 18 / sqrt(N_ROWS);
    const char *fit = FIT("run", COURSE("kidiq_additive.bmod"), simulate(0));
    const json_t *summary = BMOD_JSON("summary", fit);
    assert_recovers(summary, "b_iq", 0.6, unit / 15);
    assert_recovers(summary, "b_hs", 6, unit / sqrt(0.75 * 0.25));
    assert_recovers(summary, "intercept", 25, unit * sqrt(4 + pow(100.0 / 15, 2)));
    assert_recovers(summary, "sigma", 18, unit / sqrt(2));

    fit = FIT("run", COURSE("kidiq_interaction.bmod"), simulate(-0.5));
    summary = BMOD_JSON("summary", fit);
    assert_recovers(summary, "b_iq", 0.6, unit / 15 / sqrt(0.25));
    assert_recovers(summary, "b_both", -0.5, unit / 15 / sqrt(0.75 * 0.25));
    assert_recovers(summary, "intercept", 25, unit / sqrt(0.25) * hypot(1, 100.0 / 15));
    assert_true(number_at(BMOD_JSON("hypothesis", fit, "b_both < 0"), "0/evidence_ratio_at_least") > 100);
}

TEST(course_logistic_model_recovers_simulated_values) {
    const char *fit = FIT("run", COURSE("teddy_child.bmod"), simulate(0));
    assert_recovers(BMOD_JSON("summary", fit), "b", 0.036, 0.003);
    const json_t *answers = BMOD_JSON("hypothesis", fit, "exp(b)", "inv_logit(intercept + [50, 100] * b)");
    assert_within(number_at(answers, "0/median"), exp(0.036), 0.011);
    assert_within(number_at(answers, "1/elements/0/mean"), 1 / (1 + exp(2.5)), 0.027);
    assert_within(number_at(answers, "1/elements/1/mean"), 1 / (1 + exp(0.7)), 0.07);
}
