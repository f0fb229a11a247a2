#include "tests/data/loading.h"

#include <string.h>

static const char line[] = "parameter a, b; y ~ normal(a + b * x, 1);";
static const char groups[] = "a[g] ~ normal(u, 1); y ~ normal(a[g], 1);";

TEST(short_single_values_stand_for_every_row) {
    const char *model = "theta ~ beta(1, 1); y ~ binomial(n, theta);";
    assert_contains(LOAD(model, "--set=y=75", "--set=n=315"), "N = 1\ny[1] = 75\nn[1] = 315\n");
    assert_contains(LOAD(model, CSV("y\n1\n2\n"), JSON("{\"n\": 5}")),
                    "y[2] = 1 2\nn[2] = 5 5\nfile_row[2] = 2 3\n");
    assert_contains(LOAD("p ~ beta(1, 1); sum(y) ~ binomial(sum(n), p);", CSV("y\n1\n2\n"), "--set=n=5"),
                    "n[2] = 5 5\n");
    const char *two = "parameter p; y ~ normal(p, 1); k ~ binomial(n, p);";
    assert_contains(LOAD(two, CSV("y\n1\n2\n"), "--set=k=3", "--set=n=9"), "N = 2\nN_k = 1\n");
}

TEST(short_tables_are_never_mixed_row_by_row) {
    const char *ys = CSV("y\n1\n2\n"), *xs = test_file("x.csv", "x\n3\n4\n");
    assert_contains(LOAD(line, ys, xs), "line 1 of the model uses 'y'");
    assert_contains(LOAD(line, JSON("{\"y\": [1, 2], \"x\": [1, 2, 3]}")), "they are not in one table");
    assert_contains(LOAD("parameter a; y ~ normal(a, 1); x ~ normal(a, 1);", ys, xs), "x[2] = 3 4\n");
    assert_contains(LOAD("z[row] ~ normal(0, 1); y ~ normal(z[row], 1); x ~ normal(z[row], 1);", ys, xs),
                    "not in one table");
}

TEST(short_factors_are_sorted_shared_and_labelled) {
    assert_contains(LOAD(groups, CSV("y,g,u\n1,10,5\n2,9,6\n3,10.0,5\n4,100000,7\n")), "n_g: 9 10 100000\n");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,9007199254740993,5\n2,9007199254740992,6\n")), "g[2] = 2 1\n");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,1.1,5\n2,1.10,6\n")),
                    "the levels '1.1' and '1.10' are one number");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,007,5\n2,7,5\n")), "the levels '007' and '7' are one number");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,0,5\n2,0.0,5\n3,07,6\n4,12,7\n")), "n_g: 0 7 12\n");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,1,5\n2,2,6\n3,?,7\n")),
                    "the levels of 'g' are numbers, except '?'");
    const char *games = LOAD("s[home] ~ normal(0, 1); y ~ normal(s[home] - s[away], 1); best = s[\"c\"];",
                             CSV("y,home,away\n1,b,c\n2,b,a\n"));
    assert_contains(games, "home[2] = 2 2\naway[2] = 3 1\n");
    assert_contains(games, "home_level_2 = 3\nn_home: a b c\n");
}

TEST(short_group_level_columns_must_be_constant) {
    assert_contains(LOAD(groups, CSV("y,g,u\n1,b,5\n2,a,6\n3,b,5\n")), "u[2] = 6 5\n");
    assert_contains(LOAD(groups, CSV("y,g,u\n1,b,5\n2,a,6\n3,b,7\n")),
                    "row 4, column 'u': 7 differs from 5 in row 2, but the model needs one value for all "
                    "rows where 'g' is 'b'");
    assert_contains(LOAD(groups, CSV("y,g\n1,b\n2,a\n"), test_file("g.csv", "g,u\nb,5\na,6\n")),
                    "u[2] = 6 5\n");
    assert_contains(LOAD("a ~ normal(u, 1); y ~ normal(a, 1);", CSV("y,u\n1,5\n2,6\n")),
                    "6 differs from 5 in row 2");
    const char *crossed = "a[g, h] ~ normal(u, 1); y ~ normal(a[g, h], 1);";
    assert_contains(LOAD(crossed, CSV("y,g,h,u\n1,b,x,3\n1,a,y,2\n1,a,x,1\n1,b,y,4\n")),
                    "u[2][2] = 1 2 3 4\n");
    assert_contains(LOAD(crossed, CSV("y,g,h,u\n1,b,x,3\n1,a,y,2\n")), "where 'g' is 'a' and 'h' is 'x'");
}

TEST(short_text_is_compared_or_refused) {
    const char *model = "parameter b; ok ~ bernoulli_logit(b * (sex == \"male\"));";
    assert_contains(LOAD(model, CSV("ok,sex\nYes,male\nno,female\n")), "ok[2] = 1 0\nsex_equals[2] = 1 0\n");
    assert_contains(LOAD(model, CSV("ok,sex\n1,males\n0,f\n")),
                    "the level 'male', which never occurs. Did you mean 'males'?");
    assert_contains(LOAD(model, CSV("ok,sex\n1,male\n0,Male\n")), "differs only in case");
    assert_contains(LOAD(model, CSV("ok,sex\nyes,male\nmaybe,f\n")),
                    "row 3, column 'ok': 'maybe' is not a number");
    assert_contains(LOAD(line, CSV("y,x\n1,m\n")), "as in (x == \"m\"), or use it as an index, as in a[x]");
}

TEST(short_missing_outcomes_are_skipped_and_predictors_refused) {
    const char *model =
        "parameter b; y ~ normal(b * x + z[row], 1); w ~ normal(row, 1); z[row] ~ normal(0, 1);";
    const char *path = CSV("y,w,x\n1,NA,10\n2,6,\n,7,30\n4,8,40\n");
    assert_contains(
        LOAD(model, path),
        "row 3, column 'x': the value is missing. Fill it in, or leave out such rows with --drop-missing");
    const char *text = LOAD(model, path, "--drop-missing");
    assert_contains(
        text,
        "y[2] = 1 4\nx[2] = 10 40\nposition[2] = 1 3\nfile_row[2] = 2 5\nw[2] = 7 8\nordinal[2] = 3 4\n");
    assert_contains(text, "N: 1 3 4\n");
    assert_contains(text, "dropped 1 of 4 rows");
    assert_contains(text, "the outcome 'y' is missing in 1 of 3 rows");
    assert_contains(LOAD("data real<lower=0.5> y; parameter a; y ~ normal(a, 1);", CSV("y\nNA\n0\n")),
                    "row 3, column 'y': 0 is below");
    assert_contains(LOAD(line, CSV("y,x\nNA,1\n")), "column 'y': every value is missing");
    assert_contains(LOAD("data y; parameter a; y ~ poisson_log(a); w ~ normal(y, 1);", CSV("y,w\nNA,1\n")),
                    "the value is missing");
    assert_contains(LOAD("data y; parameter a; y ~ normal(a, 1); w ~ normal(y, 1);", CSV("y,w\nNA,1\n2,3\n")),
                    "'y' is missing in 1 of 2 rows, and is imputed there");
    assert_contains(LOAD("a ~ normal(mean(y), 1); y ~ normal(a, 1);", CSV("y\n1\nNA\n3\n")),
                    "y_2[2] = 1 3\n");
}

TEST(short_matrices_follow_the_rows_of_their_table) {
    const char *model = "data matrix X; parameter vector[cols(X)] b; y ~ normal(X * b, 1);";
    assert_contains(
        LOAD(model, CSV("y,p,q\n1,2,3\nNA,4,5\n6,,7\n8,9,10\n"), "--bind=X=p,q", "--drop-missing"),
        "y[2] = 1 8\nX_2[2][2] = 2 3 9 10\n");
}

TEST(short_names_in_the_data_never_change_a_role) {
    const char *model = "a ~ normal(0, 1); s ~ normal(0, 1); weight ~ normal(a * height, s);";
    assert_contains(LOAD(model, CSV("weight,height,a\n1,2,3\n")),
                    "Add `data a;` to the model to use the column, or `parameter a;`");
    assert_contains(LOAD(line, CSV("y,x,a\n1,2,3\n")), "x[1] = 2\n");
    assert_contains(LOAD(model, CSV("weight,heigth\n1,2\n")), "no column 'height'. Did you mean 'heigth'?");
    assert_contains(LOAD("theta ~ beta(1, 1);", CSV("y\n1\n")), "add `parameter theta;`");
    assert_contains(LOAD(model, CSV("weight,height\n1,2\n")),
                    "note: 's' must be positive as the sigma of normal on line 1, so its normal prior is "
                    "truncated to [0, inf) and renormalised.");
}
