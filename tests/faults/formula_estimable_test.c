/* A prediction that would depend on which column a formula left out has no number. */
#include "tests/formula/formulas.h"

#include <math.h>
#include <string.h>

static const char empty_cell[] = "tests/faults/formula/empty_cell.csv";

/* `means` has a NaN for each row that the data do not identify. */
static void check_predictions(TestRun run, const double *means, size_t count, double tolerance) {
    const json_t *rows = printed_json(run);
    assert_int_equal(json_array_size(rows), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *mean = json_object_get(json_array_get(rows, i), "mean");
        if (isnan(means[i])) {
            assert_true(json_is_null(mean));
            assert_contains(run.err, "the data do not identify");
        } else {
            assert_true(json_is_number(mean));
            assert_within(json_number_value(mean), means[i], tolerance);
        }
    }
}

#define CHECK_PREDICTIONS(run, tolerance, ...) \
    check_predictions(run, (const double[]){__VA_ARGS__}, \
                      sizeof(const double[]){__VA_ARGS__} / sizeof(double), tolerance)

static TestRun expected(FormulaRun fitted, const char *rows) {
    return BMOD("predict", fitted.fit, test_file("new.csv", rows), "--mean", "--json");
}

/* The right values are the cells' means. */
TEST(formula_empty_cell_has_no_prediction_in_any_order) {
    static const char *const spellings[][2] = {
        {"y ~ A * B", "--reference=A=a"}, {"y ~ A * B", "--reference=A=c"},
        {"y ~ B * A", "--reference=B=v"}, {"y ~ 0 + A:B", "--reference=A=b"},
        {"y ~ A / B", "--reference=A=a"}, {"y ~ A:B", "--reference=A=a"},
    };
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        const FormulaRun fitted = FIT_FORMULA(spellings[i][0], empty_cell, spellings[i][1]);
        CHECK_PREDICTIONS(expected(fitted, "A,B\na,u\na,v\nb,v\nc,v\n"), 0.05, 10.12, NAN, 23.08, 14.80);
        CHECK_PREDICTIONS(BMOD("predict", fitted.fit, "--along", "B", "--set", "A=a", "--json"), 0.05, 10.12,
                          NAN);
    }
    const char *fit = FIT_FORMULA("y ~ A * B", empty_cell).fit, *page = test_path("report.html");
    CHECK_PREDICTIONS(BMOD("predict", fit, "--along", "B", "--json"), 0.05, 10.12, NAN);
    assert_int_equal(BMOD("report", fit, "-o", page).status, 0);
    assert_contains(test_read(page), "do not identify");
}

TEST(formula_table_of_counts_has_no_prediction_for_its_empty_cell) {
    const char *data = test_file("data.csv", "A,B,n\na,v,200\nb,u,300\nb,v,100\n");
    CHECK_PREDICTIONS(expected(FIT_FORMULA("n ~ A * B", data, "--family=poisson"), "A,B\na,u\na,v\nb,u\n"), 2,
                      NAN, 200, 300);
}

/* y = 2 celsius, give or take 0.1. */
TEST(formula_predicts_only_rows_that_keep_the_columns_in_step) {
    const char *data =
        test_file("data.csv", "y,celsius,fahrenheit,dose\n0.1,0,32,0.3\n-0.1,0,32,0.3\n20.1,10,50,0.3\n"
                              "19.9,10,50,0.3\n41.1,20.5,68.9,0.3\n40.9,20.5,68.9,0.3\n");
    CHECK_PREDICTIONS(expected(FIT_FORMULA("y ~ .", data),
                               "celsius,fahrenheit,dose\n37.1,98.78,0.3\n10,51,0.3\n10,50,0.4\n"),
                      0.05, 74.2, NAN, NAN);
}

TEST(formula_fits_around_a_level_that_has_no_outcome) {
    const char *data = test_file("data.csv", "y,g\nNA,a\n1.1,b\n0.9,b\n1,b\n3.1,c\n2.9,c\n3,c\nNA,c\n");
    const FormulaRun fitted = FIT_FORMULA("y ~ g", data);
    assert_within(MEAN(fitted, "b_gc"), 2, 0.02);
    CHECK_PREDICTIONS(BMOD("predict", fitted.fit, "--missing", "--json"), 0.02, NAN, 3);
}
