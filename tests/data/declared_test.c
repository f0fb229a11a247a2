#include "runtime/data/data.h"
#include "tests/data/loading.h"
#include "tests/frontend/analyse.h"

static const char regression[] = "data { int N; int K; matrix[N, K] X; vector[N] y; }";
static const char counties[] =
    "data { int N; int J; vector[J] u; array[N] int<lower=1, upper=J> county; vector[N] y; }"
    "parameters { vector[J] a; }";

TEST(data_matrices_come_from_numbered_or_bound_columns) {
    const char *want = "\nX[2][2] = 1 2 4 5\nN = 2\nK = 2\ny[2] = 3 6\n";
    assert_string_equal(LOAD(regression, CSV("X.2,X.1,y\n2,1,3\n5,4,6\n")), want);
    const char *named = CSV("age,income,Kid score\n1,2,3\n4,5,6\n");
    assert_string_equal(LOAD(regression, named, "--bind=X=age, income", "--bind=y=Kid score"), want);
    assert_contains(LOAD(regression, named, "--bind=X=age", "--bind=y=age"), "X[2][1] = 1 4\n");
    assert_contains(LOAD(regression, named, "--bind=X=age,incme"),
                    "no column 'incme'. Did you mean 'income'?");
    assert_contains(LOAD(regression, named, "--bind=x=age"), "no data named 'x'. Did you mean 'X'?");
    assert_contains(LOAD(regression, named), "--bind X=COLUMN,COLUMN");
    assert_contains(LOAD(regression, CSV("X.1,X.3,y\n2,1,3\n")), "column 'X.3': there is no column 'X.2'");
    const char *holed = CSV("X.1,X.2,y\n1,2,3\n7,,8\n4,5,6\n");
    assert_contains(LOAD(regression, holed), "row 3, column 'X.2': the value is missing");
    assert_contains(LOAD(regression, holed, "--drop-missing"), want);
}

TEST(data_single_values_come_from_settings_json_or_constant_columns) {
    const char *model = "data { int N; int n; real s; vector[2] v; array[N] int y; }";
    const char *table = CSV("y,n,s\n1,10,1\n2,10,2\n");
    assert_string_equal(LOAD(model, table, JSON("{\"v\": [1, 2], \"other\": {\"a\": []}}"), "--set=s=0.5"),
                        "\nn = 10\ns = 0.5\nv[2] = 1 2\ny[2] = 1 2\nN = 2\n");
    assert_contains(LOAD(model, table, "--set=v=[3, 4]"), "row 3, column 's': 2 differs from 1 in row 2");
    assert_contains(LOAD(model, table, JSON("{\"v\": [1, 2], \"s\": 1}")), "'s' is in both");
    assert_contains(LOAD(model, table, "--set=s=1,5"), "decimal point");
    assert_contains(LOAD(model, table, "--set=s"), "expected NAME=VALUE");
}

TEST(data_group_level_arrays_follow_their_levels) {
    const char *one_table = LOAD(counties, CSV("county,u,y\nb,20,1\na,10,2\nb,20,3\n"));
    assert_contains(one_table, "J = 2\nu[2] = 10 20\ncounty[3] = 2 1 2\n");
    const char *homes = CSV("county,y\nb,1\na,2\nb,3\n");
    assert_string_equal(LOAD(counties, homes, test_file("u.csv", "u,county\n20,b\n10,a\n")), one_table);
    assert_contains(LOAD(counties, homes, test_file("u.csv", "u,county\n20,b\n")), "where 'county' is 'a'");
    assert_contains(LOAD(counties, homes, test_file("u.csv", "u\n10\n20\n")),
                    "follow its levels in sorted order");
    assert_contains(LOAD(counties, homes, "--set=u=[1,2,3]", "--set=J=3"), "it has 2 levels, but J is 3");
    assert_contains(LOAD(counties, CSV("county,u,y\n2,20,1\n1,10,2\n2,20,3\n")), "J = 2\nu[2] = 10 20\n");
    assert_contains(LOAD(counties, CSV("county,u,y\nb,20,1\nb,21,3\n")),
                    "row 3, column 'u': 21 differs from 20 in row 2");
}

TEST(data_text_columns_with_one_bound_share_levels) {
    const char *games = "data { int N; int J; array[N] int<lower=1, upper=J> home, away; }";
    assert_contains(LOAD(games, CSV("home,away\nRoma,inter\nRoma,Lazio\n")),
                    "home[2] = 3 3\nN = 2\naway[2] = 1 2\nJ: inter Lazio Roma\n");
    assert_contains(LOAD("data { int N; array[N] int<lower=0, upper=1> male; }", CSV("male\nm\nf\n")),
                    "'m' is not a number");
    assert_contains(LOAD("data { int N; int n; array[N] int<lower=0, upper=n> y; }", CSV("y\n3\n")),
                    "no column 'n'");
}

TEST(data_labels_and_shapes_reach_the_model) {
    const char *path = CSV("county,u,y\nb,20,1.5\na,10,2\n");
    BmodError error;
    BmodData *data =
        bmod_data_load(analysed(counties)->schema, &(BmodDataRequest){.paths = &path, .n_paths = 1}, &error);
    assert_non_null(data);
    assert_string_equal(bmod_data_label(data, "a", 0, 1), "b");
    assert_null(bmod_data_label(data, "a", 0, 2));
    assert_null(bmod_data_label(data, "a", 1, 0));
    int64_t values[3];
    assert_false(bmod_data_ints(data, "y", 1, (int64_t[]){2}, values, &error));
    assert_contains(error.text, "row 2, column 'y': 1.5 is not a whole number");
    assert_false(bmod_data_ints(data, "county", 1, (int64_t[]){3}, values, &error));
    assert_contains(error.text, "it has 2 values, but the model declares 3 values");
    bmod_data_free(data);
}

TEST(data_json_keeps_stans_meaning) {
    assert_contains(LOAD(regression, JSON("{\"N\": 1, \"K\": 1, \"X\": [[NaN]], \"y\": [\"-Inf\"]}")),
                    "X[1][1] = nan\ny[1] = -inf\n");
    assert_contains(LOAD(regression, JSON("{\"N\": 0, \"K\": 3, \"X\": []}")), "X[0] =\n");
    assert_contains(LOAD(regression, JSON("{\"N\": 1, \"K\": 1, \"X\": [[1]]}")), "no variable 'y'");
    assert_contains(LOAD(regression, JSON("{\"X\": [1], \"y\": [1]}")),
                    "it has 1 dimension, but the model declares 2");
    assert_contains(LOAD(regression, JSON("{\"X\": [[1], 2], \"y\": [1]}")), "not rectangular");
    assert_contains(LOAD(regression, JSON("{\"X\": [[1]], \"y\": [1], \"y\": [2]}")), "duplicate");
    assert_contains(LOAD(regression, JSON("{\"X\": [[1]] \"y\"")), "invalid JSON at byte 13");
    assert_contains(LOAD(regression, JSON("[1]")), "must be one object");
}
