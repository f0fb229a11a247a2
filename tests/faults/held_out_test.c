/* Leaving out a row whose level has a discrete parameter. Each model's continuous parameter is all but fixed,
 * so the right value is a sum over the classes. */
#include "tests/course/course.h"

#include <math.h>

static double elpd_of(const char *model, const char *rows) {
    const TestRun run =
        BMOD("compare", FIT("run", test_file("m.bmod", model), test_file("d.csv", rows)), "--json");
    assert_string_equal(run.err, "");
    return number_at(printed_json(run), "0/elpd_loo");
}

/* Without its one sighting, site a may be empty. A site with one miss is occupied with the chance 1/3. */
TEST(held_out_visit_is_predicted_from_the_other_visits_to_its_site) {
    assert_within(
        elpd_of("seen ~ bernoulli(present[site] * p); present[site] ~ bernoulli(0.5); p ~ beta(1e8, 1e8);",
                "site,seen\na,1\nb,0\na,0\nb,0\nc,NA\nc,1\n"),
        log(1.0 / 6) + log(0.5) + 2 * log(5.0 / 6) + log(0.25), 1e-4);
}

/* With 1 or 2 animals, counts of 1 and 2 have the chances 1/2 and 1/8, and both together 1/16. */
TEST(held_out_count_may_rule_out_an_abundance) {
    assert_within(elpd_of("y ~ binomial(n[site], p); n[site] ~ discrete_range(1, 2); p ~ beta(1e8, 1e8);",
                          "site,y\na,1\na,2\n"),
                  log(1.0 / 8) + log(0.5), 1e-4);
}

TEST(held_out_row_sums_out_its_own_class_within_that_of_its_site) {
    assert_within(elpd_of("seen ~ bernoulli(active[row] * p); active[row] ~ bernoulli(0.5 * present[site]);"
                          "present[site] ~ bernoulli(0.5); p ~ beta(1e8, 1e8);",
                          "site,seen\na,1\na,0\n"),
                  log(3.0 / 7 / 4) + log(0.75), 1e-4);
}

TEST(held_out_visits_of_the_occupancy_model_are_all_reliable) {
    assert_string_equal(BMOD("compare", FIT("run", "models/occupancy.bmod", "models/occupancy.csv")).err, "");
}

/* Far from the boundary a probit's likelihood is all but 1, though what it lacks of that has a heavy tail. */
TEST(held_out_row_that_every_draw_predicts_is_reliable) {
    const char *rows = "y,x\n1,6\n0,-6\n";
    for (int i = 0; i < 60; i++)
        rows = arena_printf(test_arena(), "%s%d,%d\n", rows, (i % 2) != (i < 10), i % 2 ? 1 : -1);
    const char *fit = FIT("run", test_file("m.bmod", "y ~ bernoulli(Phi(b * x)); b ~ normal(0, 1);"),
                          test_file("d.csv", rows));
    assert_string_equal(BMOD("compare", fit).err, "");
}
