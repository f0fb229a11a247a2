/* Cross-validation and power through bmod.h, which must give what the commands print. */
#include "tests/course/course.h"
#include "tests/interface/calls.h"

static const char model[] = "y ~ normal(m, 1); m ~ normal(0, 2);";
static const char rows[] = "y\n1\n2\n0.5\n-1\n";

TEST(interface_cross_validates_as_the_command_does) {
    const char *path = FIT("run", test_file("m.bmod", model), test_file("d.csv", rows));
    const BmodFit *fit = kept_fit(bmod_open(TEXTS(path), &last_error));
    const BmodCompareAnswer *folded =
        answered(bmod_compare_with(&fit, 1, &(BmodCompareOptions){.folds = 2, .seed = 3}, &last_error));
    assert_close(folded->rows[0].elpd_loo,
                 number_at(BMOD_JSON("compare", path, "--folds", "2", "--seed", "3"), "0/elpd"), 1e-12);
    assert_null(bmod_compare_with(&fit, 1, &(BmodCompareOptions){.folds = 1}, &last_error));
}

TEST(interface_finds_power_as_the_command_does) {
    const char *data = test_file("d.csv", rows);
    BmodSampling sampling = bmod_usual_sampling();
    sampling.seed = 2;
    sampling.chains = 0;
    const BmodPowerOptions options = {{.truths = TEXTS("m=0.5"), .simulations = 10, .sampling = &sampling},
                                      TEXTS("m > 0"),
                                      .sizes = (double[]){3, 12},
                                      .n_sizes = 2};
    const BmodPowerAnswer *power =
        answered(bmod_power(&(BmodProblem){.text = model, .data.paths = TEXTS(data)}, &options, &last_error));
    const json_t *json =
        BMOD_JSON("calibrate", test_file("m.bmod", model), data, "--seed", "2", "--simulations", "10",
                  "--true", "m=0.5", "--hypothesis", "m > 0", "--sizes", "3,12");
    assert_int_equal(power->n_rows, 2);
    assert_close(power->rows[1].share, number_at(json, "1/hypotheses/0/power"), 1e-12);
    assert_close(power->rows[1].probability, number_at(json, "1/hypotheses/0/probability"), 1e-12);
}
