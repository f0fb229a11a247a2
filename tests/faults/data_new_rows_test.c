/* Whatever shaped a fit's data also shapes new data. */
#include "tests/course/course.h"
#include "tests/faults/shell.h"

#include <math.h>
#include <string.h>

#define INPUT(name) ("tests/faults/data/" name)
#define NEW(content) test_file("new.csv", content)
#define MEANS(...) BMOD_JSON("predict", __VA_ARGS__, "--mean")

static double mean_at(const json_t *rows, int index) {
    return number_at(rows, arena_printf(test_arena(), "%d/mean", index));
}

static void assert_same_mean(const json_t *a, int i, const json_t *b, int k) {
    assert_close(mean_at(a, i), mean_at(b, k), 1e-12);
}

TEST(new_data_keep_the_fits_bindings) {
    const char *fit = FIT("run", INPUT("line.bmod"), INPUT("doses.csv"), "--bind", "x=dose");
    const json_t *again = MEANS(fit, INPUT("doses.csv"));
    for (int i = 0; i < 3; i++) assert_within(mean_at(again, i), i + 1, 0.05);
    assert_same_mean(MEANS(fit, NEW("x\n2\n"), "--bind", "x=x"), 0, again, 1);
    assert_same_mean(MEANS(fit, "--set", "x=2"), 0, again, 1);
    assert_same_mean(MEANS(fit, arena_printf(test_arena(), "%s/data.json", fit)), 1, again, 1);
    assert_refused(BMOD("predict", fit, NEW("x\n200\n")), "The fit read x from it");

    fit = FIT("run", INPUT("line.bmod"), test_file("d.csv", "Y,dose\n1,1\n2.1,2\n2.9,3\n4,4\n"), "--bind",
              "x=dose");
    const json_t *bound = MEANS(fit, NEW("x,dose,y,Y\n7,2,8,9\n"));
    assert_same_mean(bound, 0, MEANS(fit, NEW("x\n2\n")), 0);
    assert_close(number_at(bound, "0/observed"), 9, 0);
}

TEST(new_data_of_a_calibration_keep_the_fits_options) {
    const char *model = test_file("m.bmod", "y ~ normal(b * x, k); b ~ normal(0, 1); data k;");
    const char *fit = FIT("run", model, INPUT("doses.csv"), "--bind", "x=dose", "--set", "k=2");
    const char *own = succeeded(BMOD("calibrate", fit, "--simulations", "10", "--seed", "1", "--json"));
    assert_string_equal(
        succeeded(BMOD("calibrate", fit, INPUT("doses.csv"), "--simulations", "10", "--seed", "1", "--json")),
        own);
}

TEST(new_data_keep_the_fits_matrix) {
    const char *model = test_file("m.stan", "data { int N; int K; matrix[N, K] X; vector[N] y; }"
                                            "parameters { vector[K] b; }"
                                            "model { b ~ normal(0, 1); y ~ normal(X * b, 1); }");
    const char *fit = FIT("run", model, INPUT("doses.csv"), "--bind", "X=dose,x");
    assert_same_mean(MEANS(fit, NEW("x,dose\n200,3\n")), 0, MEANS(fit), 2);
}

TEST(new_data_keep_a_setting_that_replaced_a_column) {
    const char *fit = FIT("run", INPUT("line.bmod"), INPUT("doses.csv"), "--set", "x=3");
    assert_same_mean(MEANS(fit, INPUT("doses.csv")), 4, MEANS(fit), 0);
    assert_contains(BMOD("predict", fit, INPUT("doses.csv")).err, "give --bind x=x");
    const json_t *at_two = MEANS(fit, "--set", "x=2");
    assert_same_mean(MEANS(fit, INPUT("doses.csv"), "--bind", "x=dose"), 1, at_two, 0);
    assert_same_mean(MEANS(fit, INPUT("doses.csv"), "--set", "x=2"), 4, at_two, 0);

    fit = FIT("run", INPUT("line.bmod"), test_file("d.csv", "y\n1\n2\n4\n"), "--set", "x=3");
    assert_same_mean(MEANS(fit, NEW("x\n2\n")), 0, MEANS(fit, "--set", "x=2"), 0);
}

TEST(new_data_keep_the_fits_encoding_codes_and_dropping) {
    const char *model = test_file("m.bmod", "y ~ normal(a[g] + x, 1); a[g] ~ normal(0, 5);");
    const char *data = test_file("d.csv", "y;g;x\n1;citt\xe0;1,5\n2;b;-99\n3;b;2\n");
    const char *fit = FIT("run", model, data, "--encoding", "latin1", "--na", "-99", "--drop-missing");
    const json_t *fitted = MEANS(fit), *again = MEANS(fit, data);
    assert_int_equal(json_array_size(again), 2);
    assert_same_mean(again, 1, fitted, 1);
    assert_same_mean(MEANS(fit, NEW("g,x\ncittà,\"1,500\"\n")), 0, fitted, 0);
    assert_close(mean_at(MEANS(fit, data, "--na", ""), 1), mean_at(fitted, 1) - 101, 1e-12);
}

TEST(new_data_keep_the_fits_units) {
    const char *fit = FIT("run", INPUT("line.bmod"), INPUT("pct.csv"));
    const json_t *fitted = MEANS(fit);
    assert_same_mean(MEANS(fit, NEW("x\n30%\n")), 0, fitted, 0);
    assert_same_mean(MEANS(fit, "--set", "x=0.3"), 0, fitted, 0);
    assert_refused(BMOD("predict", fit, NEW("x\n30\n")), "the fitted values were percentages");
    assert_refused(BMOD("predict", fit, NEW("x\n$30\n")), "the fitted values were in '%'");
    fit = FIT("run", INPUT("line.bmod"), INPUT("thou.csv"));
    assert_same_mean(MEANS(fit, NEW("x,z\n\"30,000\",1\n")), 0, MEANS(fit), 0);
    assert_refused(BMOD("predict", fit, NEW("x\n30%\n")), "the fitted values were plain numbers");
}

TEST(new_rows_continue_the_series) {
    const char *fit = FIT("run", INPUT("aprow.bmod"), INPUT("ap_tr.csv"));
    assert_within(mean_at(BMOD_JSON("predict", fit, INPUT("ap_te.csv")), 0), 400, 5);
    const json_t *fitted = MEANS(fit), *ahead = MEANS(fit, INPUT("ap_te.csv"), "--bind", "row=t");
    assert_same_mean(MEANS(fit, INPUT("ap_te.csv")), 23, ahead, 23);
    assert_same_mean(MEANS(fit, "--set", "month=1"), 0, ahead, 0);
    assert_same_mean(MEANS(fit, "--set", "month=1", "--set", "row=133"), 0, ahead, 12);
    assert_same_mean(MEANS(fit, INPUT("ap_tr.csv")), 119, fitted, 119);
    const char *series = test_read(INPUT("ap_tr.csv"));
    assert_same_mean(MEANS(fit, NEW(arena_printf(test_arena(), "%s121,1,NA\n", series))), 120, ahead, 0);
    const char *tail = arena_printf(test_arena(), "t,month,pass%s", strstr(series, "\n109,"));
    assert_refused(BMOD("predict", fit, NEW(tail)), "--bind row=COLUMN; the fitted rows are 1 to 120");
    assert_same_mean(MEANS(fit, NEW(tail), "--bind", "row=t"), 0, fitted, 108);
}

TEST(new_rows_of_an_effect_vary_or_hold_row) {
    const char *model = test_file("m.bmod", "y ~ normal(row + 100 * x + 0 * a, 1); a ~ normal(0, 1);");
    const char *fit = FIT("run", model, test_file("d.csv", "y,x\n1,0\n202,2\n103,1\n"));
    assert_close(mean_at(BMOD_JSON("predict", fit, "--along", "row"), 2), 103, 1e-12);
    assert_close(mean_at(BMOD_JSON("predict", fit, "--along", "x"), 49), 202, 1e-12);
    assert_close(mean_at(BMOD_JSON("predict", fit, "--along", "x", "--set", "row=9"), 49), 209, 1e-12);
}

TEST(new_data_keep_the_bindings_of_a_built_sampler) {
    const char *sampler = test_path("sampler"), *fit = test_path("fit");
    succeeded(BMOD("build", INPUT("line.bmod"), "-o", sampler));
    succeeded(TEST_RUN(sampler, INPUT("doses.csv"), "--bind", "x=dose", "--seed", "1", "--draws", "200", "-o",
                       fit));
    succeeded(TEST_RUN(sampler, "--resume", fit, "--draws", "400"));
    assert_within(mean_at(MEANS(fit, INPUT("doses.csv")), 2), 3, 0.05);
}

TEST(new_rows_count_on_after_dropped_rows) {
    const char *model = test_file("m.bmod", "y ~ normal(row + 100 * x + 0 * a, 1); a ~ normal(0, 1);");
    const char *data = test_file("d.csv", "y,x\n1,0\n2,NA\n103,1\n4,NA\n");
    const char *fit = FIT("run", model, data, "--drop-missing");
    assert_close(mean_at(MEANS(fit, NEW("x\nNA\n0\n")), 0), 6, 1e-12);
    assert_close(mean_at(MEANS(fit, data), 1), 103, 1e-12);
    assert_refused(BMOD("predict", fit, NEW("x\n0\n0\n1\n")),
                   "the predictors repeat those of the fitted rows");
}

TEST(new_rows_do_not_restart_a_loop_that_counts_time) {
    const char *model =
        test_file("m.stan", "data { int N; vector[N] pass; } parameters { real a; real b; }"
                            "model { for (n in 1:N) pass[n] ~ normal(a + b * (n - 1), 30); }");
    assert_refused(BMOD("predict", FIT("run", model, INPUT("ap_tr.csv")), INPUT("ap_te.csv")),
                   "uses a row's position");
}

static const char *fit_of_levels(const char *first, const char *second) {
    return FIT("run", test_file("m.bmod", "y ~ normal(a[g], 1); a[g] ~ normal(0, 5);"),
               test_file("d.csv", arena_printf(test_arena(), "y,g\n1,%s\n9,%s\n", first, second)));
}

static TestRun predict_level(const char *fit, const char *level) {
    return BMOD("predict", fit, NEW(arena_printf(test_arena(), "g\n%s\n", level)), "--new-levels", "--mean",
                "--json");
}

TEST(new_levels_that_look_like_fitted_ones_are_refused) {
    static const char *const cases[][3] = {{"trt", "Dr", "Trt"},
                                           {"trt", "Dr", "Dr."},
                                           {"New York", "A1", "New  York"},
                                           {"New York", "A1", "Ａ１"},
                                           {"18-25", "L'Aquila", "18–25"},
                                           {"18-25", "L'Aquila", "L’Aquila"},
                                           {"07", "A3", "7"},
                                           {"7", "8", "07"},
                                           {"07", "08", "7"},
                                           {"1.1", "1.2", "1.10"},
                                           {"yes", "no", "TRUE"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(predict_level(fit_of_levels(cases[i][0], cases[i][1]), cases[i][2]),
                       "differs only in");
}

TEST(levels_that_are_numbers_keep_their_meaning_in_new_data) {
    const char *fit = fit_of_levels("07", "A3");
    assert_same_mean(printed_json(predict_level(fit, "07")), 0, MEANS(fit), 0);
    assert_same_mean(MEANS(fit, "--set", "g=07"), 0, MEANS(fit), 0);
    fit = fit_of_levels("07", "08");
    assert_same_mean(printed_json(predict_level(fit, "08\nB")), 0, MEANS(fit), 1);
    assert_same_mean(MEANS(fit, NEW("g\n8\n")), 0, MEANS(fit), 1);
}
