/* Posteriors with several modes, or with places where a chain can be stranded. */
#include "tests/course/course.h"
#include "tests/runtime/fits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MODES(name) ("tests/faults/modes/" name)

/* The summary of a run with that seed. */
#define RUN(seed, ...) BMOD_JSON("run", __VA_ARGS__, "--seed", seed, "-o", test_path("fit"), "--force")

/* Within four Monte Carlo errors and the right value's own, from chains that agree. */
static void assert_mean(const json_t *summary, const char *variable, double right, double its_error) {
    assert_true(statistic_of(summary, variable, "rhat") < 1.02);
    assert_true(statistic_of(summary, variable, "ess_mean") > 300);
    assert_within(statistic_of(summary, variable, "mean"), right,
                  4 * statistic_of(summary, variable, "mcse_mean") + its_error);
}

static const char *note_of(const json_t *summary) {
    const char *note = json_string_value(json_object_get(summary, "modes"));
    return note ? note : "";
}

static void assert_evidence(double right, double its_error) {
    const json_t *result = BMOD_JSON("evidence", test_path("fit"));
    const double error = number_at(result, "0/error");
    assert_true(error < 0.04);
    assert_within(number_at(result, "0/log_evidence"), right, 4 * error + its_error);
}

TEST(modes_are_weighed_by_mass_and_not_by_how_far_a_climb_got) {
    const json_t *summary = RUN("1", MODES("minor.stan"), "--set", "D=12");
    assert_within(statistic_of(summary, "first", "mean"), 0.999, 0.002);
}

TEST(modes_are_found_on_the_scale_of_the_data) {
    assert_mean(RUN("1", MODES("far.bmod"), MODES("far.csv")), "mu", 39.96, 0.005);
    assert_evidence(-133.603, 0.001);
}

TEST(modes_of_two_rates_have_their_weights_in_one_chain) {
    assert_mean(RUN("1", MODES("two_rates.bmod"), MODES("two_rates.csv"), "--chains", "1"), "first", 0.56,
                0.01);
    const json_t *summary = RUN("9", MODES("two_rates.bmod"), MODES("two_rates.csv"));
    assert_mean(summary, "first", 0.56, 0.01);
    assert_contains(note_of(summary), "The posterior has 2 modes, near ");
    assert_contains(BMOD("summary", test_path("fit")).out, note_of(summary));
    assert_int_equal(BMOD("report", test_path("fit"), "-o", test_path("page.html")).status, 0);
    assert_contains(test_read(test_path("page.html")), "Each chain jumps between them");
}

TEST(modes_of_a_hierarchical_model_are_compared_without_its_funnel) {
    assert_mean(RUN("1", MODES("flip_flop.bmod"), MODES("theoph.csv"), "--draws", "300"), "lke", -2.45,
                0.015);
}

/* The right values are by quadrature. */
TEST(modes_with_an_empty_component_get_their_small_weight) {
    const json_t *summary = RUN("1", MODES("empty_component.stan"));
    assert_mean(summary, "low", 399.556, 0);
    assert_within(statistic_of(summary, "low", "q50"), 400.07, 0.15);
}

/* The right value is from tempered sequential Monte Carlo. */
TEST(modes_are_not_outweighed_by_a_pilot_that_could_not_move) {
    const json_t *summary = RUN("3", MODES("galaxies.stan"), MODES("galaxies.csv"), "--draws", "400");
    assert_mean(summary, "has_far_group", 0.432, 0.01);
}

TEST(modes_do_not_hold_chains_of_a_badly_scaled_regression) {
    for (int seed = 1; seed <= 3; seed++)
        assert_mean(
            RUN(arena_printf(test_arena(), "%d", seed), MODES("stuck_poisson.stan"), "--draws", "400"),
            "base", 3.092, 0.005);
}

static const json_t *fit_sleep(const char *data, const char *seed) {
    remove(test_path("sleep.bmod"));
    return BMOD_JSON("formula", "reaction ~ days + (1 + days | subject)", data, "--seed", seed, "--draws",
                     "300", "--model", test_path("sleep.bmod"), "-o", test_path("fit"), "--force");
}

/* The outcome is the file's first column. */
static const char *without_outcomes_of(const char *subject) {
    char *text = arena_printf(test_arena(), "%s", test_read(COURSE("sleepstudy.csv")));
    const char *copy = "";
    for (const char *line; (line = strsep(&text, "\n")) && *line;)
        copy = arena_printf(test_arena(), "%s%s\n", copy,
                            strcmp(strrchr(line, ',') + 1, subject) ? line : strchr(line, ','));
    return test_file("blank.csv", copy);
}

TEST(modes_leave_no_chain_of_sleepstudy_frozen) {
    assert_mean(fit_sleep(COURSE("sleepstudy.csv"), "36"), "b_days", 10.4, 0.1);
    assert_mean(fit_sleep(COURSE("sleepstudy.csv"), "164"), "b_days", 10.4, 0.1);
    /* That subject's slope is 21.8, so the other 17 have a mean of 9.8. */
    assert_mean(fit_sleep(without_outcomes_of("308"), "36"), "b_days", 9.8, 0.15);
}

TEST(modes_of_very_unequal_widths_have_their_weights) {
    const json_t *summary = RUN("1", MODES("widths.stan"));
    assert_mean(summary, "narrow", 0.2, 0);
    assert_mean(summary, "wide", 0.5, 0);
}

TEST(modes_in_a_few_of_many_dimensions_have_their_weights) {
    const json_t *summary = RUN("1", MODES("few_of_many.stan"), "--chains", "2", "--draws", "500");
    assert_mean(summary, "first_low", 0.25, 0);
    assert_mean(summary, "second_low", 0.25, 0);
    assert_null(strstr(note_of(summary), "labellings"));
}

TEST(modes_of_a_periodic_likelihood_have_their_weights) {
    assert_mean(RUN("1", MODES("periodic.stan")), "slow", 1 / (1 + exp(-0.25 * (2 * M_PI - 2 * 1.1))), 0.002);
}

TEST(modes_are_not_seen_along_one_ridge) {
    assert_string_equal(note_of(RUN("1", MODES("ring.stan"), "--draws", "20")), "");
}

TEST(modes_never_fold_a_thin_ring_in_half) {
    const char *model =
        test_file("thin.stan", "parameters { vector[2] x; } model { 1 ~ normal(norm2(x), 0.02); }");
    for (int seed = 1; seed <= 8; seed++)
        assert_mean(RUN(arena_printf(test_arena(), "%d", seed), model), "x[1]", 0, 0);
}

TEST(modes_that_are_copies_get_one_labelling) {
    const json_t *summary = RUN("2", MODES("mixture.stan"));
    assert_mean(summary, "mu[1]", -4, 0.01);
    assert_mean(summary, "mu[3]", 7, 0.01);
    assert_mean(summary, "share[3]", 33.0 / 69, 0.001);
    assert_contains(note_of(summary), "6 labellings, which exchange values of mu, sigma and share");
    summary = RUN("2", MODES("factors.stan"), "--draws", "400");
    for (int j = 1; j <= 6; j++)
        assert_true(statistic_of(summary, arena_printf(test_arena(), "loading[%d]", j), "q2.5") > 0.5);
    assert_contains(note_of(summary), "4 labellings");
}

static double normal(double x, double mean, double sd) {
    return exp(-pow((x - mean) / sd, 2) / 2) / (sd * sqrt(2 * M_PI));
}

static const double spacing = 0.04;

TEST(modes_all_count_in_the_evidence) {
    double sum = 0;
    for (int i = -2000; i <= 2000; i++)
        sum += normal(4, pow(i * spacing / 20, 2), 0.1) * normal(i * spacing / 20, 1, 2);
    RUN("1", test_file("m.bmod", "parameter real m; y ~ normal(m * m, 0.1); m ~ normal(1, 2);"), "--set",
        "y=4");
    assert_evidence(log(sum * spacing / 20), 0);
}

/* The components overlap, so chains would pass between the labellings. */
TEST(modes_that_are_copies_all_count_in_the_evidence) {
    const double y[] = {-1.9, -1.1, -0.6, 0.8, 1.5, 2.4, 1.2, -1.4};
    double sum = 0, mean_of_lesser = 0;
    for (int i = -250; i <= 250; i++)
        for (int j = -250; j <= 250; j++) {
            const double a = i * spacing, b = j * spacing;
            double density = normal(a, 0, 2) * normal(b, 0, 2) * spacing * spacing;
            for (int n = 0; n < COUNT_OF(y); n++) density *= (normal(y[n], a, 1) + normal(y[n], b, 1)) / 2;
            sum += density;
            mean_of_lesser += density * fmin(a, b);
        }
    const char *data = test_file("d.json", "{\"y\": [-1.9, -1.1, -0.6, 0.8, 1.5, 2.4, 1.2, -1.4]}");
    assert_mean(RUN("1", MODES("pair.stan"), data), "mu[1]", mean_of_lesser / sum, 0.001);
    assert_evidence(log(sum), 0);
}

#define TWO_RATES(...) \
    assert_int_equal( \
        BMOD("run", MODES("two_rates.bmod"), MODES("two_rates.csv"), "--seed", "3", __VA_ARGS__).status, 0)

TEST(modes_give_the_same_draws_apart_on_any_threads_and_resumed) {
    TWO_RATES("--draws", "60", "--threads", "4", "-o", test_path("all"));
    TWO_RATES("--draws", "30", "--threads", "1", "--first-chain", "3", "--chains", "1", "-o",
              test_path("one"));
    assert_int_equal(BMOD("run", "--resume", test_path("one"), "--draws", "60").status, 0);
    assert_int_equal(count_rows("one/chain-3.csv"), 60);
    assert_string_equal(rows_of("one/chain-3.csv"), rows_of("all/chain-3.csv"));
}

TEST(modes_leave_a_chain_where_init_puts_it) {
    const json_t *summary =
        RUN("1", MODES("far.bmod"), MODES("far.csv"), "--init", test_file("init.json", "{\"mu\": 9}"));
    assert_within(statistic_of(summary, "mu", "mean"), 10, 0.2);
    assert_contains(BMOD("evidence", test_path("fit")).err, "a mode that its chains did not visit");
}
