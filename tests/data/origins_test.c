/* A value that the model cannot take is refused before sampling, with its row in the file. */
#include "tests/support/model.h"

#include <sys/stat.h>

typedef struct {
    const char *model, *table, *expected;
} Refusal;

#define BLOCKS(data, model) "data { int N; " data " } parameters { real<lower=0> m; } model { " model " }"

static void assert_refused(TestRun run, const char *expected) {
    struct stat status;
    assert_int_equal(run.status, 1);
    assert_contains(run.err, expected);
    assert_int_not_equal(stat(test_path("fit"), &status), 0);
}

static void assert_each_refused(const Refusal *cases, int count) {
    for (const Refusal *it = cases; it < cases + count; it++)
        assert_refused(BMOD("run", test_file("m.bmod", it->model), test_file("d.csv", it->table), "-o",
                            test_path("fit"), "--seed", "1"),
                       it->expected);
}

TEST(origins_of_values_outside_the_support_in_the_short_form) {
    static const Refusal cases[] = {
        {"y ~ poisson(m); m ~ gamma(1, 1);", "y\n1\n\nNA\n-3\n", "d.csv, row 5: y = -3)"},
        {"y ~ lognormal(m, 1); m ~ normal(0, 1);", "Y\n1\n0\n", "d.csv, row 3: Y = 0)"},
        {"log(y) ~ normal(m, 1); m ~ normal(0, 1);", "y\n1\n-1\n", "d.csv, row 3: y = -1)"},
        {"y ~ normal(m, 1) T[0, ]; m ~ normal(0, 1);", "y\n1\n-1\n", "d.csv, row 3: y = -1)"},
        {"y ~ beta(m, 2); m ~ gamma(2, 1);", "y\n0.5\n1\n", "d.csv, row 3: y = 1)"},
        {"y ~ binomial(n, m); m ~ beta(1, 1);", "y,n\n1,2\n5,3\n", "d.csv, row 3: y = 5, n = 3)"},
        {"y ~ normal(m * (a + b + c + d + e), 1); m ~ normal(0, 1);", "y,a,b,c,d,e\n1,2,3,4,5,Inf\n",
         "d.csv, row 2: y = 1, a = 2, b = 3, c = 4, e = inf)"},
    };
    assert_each_refused(cases, COUNT_OF(cases));
}

TEST(origins_of_values_outside_the_support_in_the_block_form) {
    static const Refusal cases[] = {
        {BLOCKS("array[N] int y;", "y ~ poisson(m);"), "Counts,\ny,z\n1,1\n\n-3,1\n",
         "d.csv, row 5: y = -3)"},
        {BLOCKS("vector[N] y;", "for (n in 1:N) y[n] ~ lognormal(m, 1);"), "y\n1\n0\n", "row 3: y = 0)"},
        {BLOCKS("vector[N] y;", "for (v in y) v ~ lognormal(m, 1);"), "y\n1\n0\n", "row 3: y = 0)"},
        {BLOCKS("vector[N] y, x;", "log(y) ~ normal(m * x, 1);"), "y,x\n1,1\n-2,7\n",
         "row 3: y = -2, x = 7)"},
        {BLOCKS("array[N] int y; matrix[N, 1] X;", "y ~ bernoulli_logit_glm(X, m, [1]');"), "y,X\n1,1\n2,1\n",
         "d.csv, row 3: y = 2)"},
        {BLOCKS("array[N] int n; array[N] int<upper=n> y;", ""), "y,n\n1,2\n\n5,3\n",
         "y[2] is 5, but must be at most 3 ("},
        {BLOCKS("vector<lower=-1>[N] y;", ""), "y\n1\n\n-2\n", "d.csv, row 4"},
    };
    assert_each_refused(cases, COUNT_OF(cases));
    assert_contains(test_try_model(cases[0].model, (TestOptions){.data = "{\"y\": [1, -3]}"})->error.text,
                    "element 2: y = -3)");
}

TEST(origins_of_faults_at_a_level_show_its_label) {
    static const char table[] = "y,h,s\n1,{u},1\n2,{v},-1\n";
    static const Refusal cases[] = {
        {"y ~ normal(a[h], 1); a[h] ~ normal(0, s);", table, "h = '{v}': normal: sigma must be positive"},
        {BLOCKS("int J; array[N] int<lower=1, upper=J> h; vector[J] s;",
                "for (j in 1:J) m ~ normal(0, s[j]);"),
         table, "j = 2 ('{v}'): normal: sigma must be positive"},
    };
    assert_each_refused(cases, COUNT_OF(cases));
}

TEST(origins_of_an_index_out_of_range_in_a_built_sampler) {
    const char *model = test_file("m.stan", "data { int N; array[N] int g; vector[N] y; }\n"
                                            "parameters { vector[2] a; }\n"
                                            "model { y ~ normal(a[g], 1); }");
    const char *table = test_file("d.csv", "y,g\n1,1\n2,2\n3,1000000000\n"), *sampler = test_path("sampler");
    for (int uses_c = 0; uses_c < 2; uses_c++) {
        assert_int_equal(BMOD("build", model, "-o", sampler, uses_c ? "--backend=c" : NULL).status, 0);
        const TestRun run = TEST_RUN(sampler, table, "-o", test_path("fit"));
        assert_refused(run, "m.stan:3:9: in 'y ~ normal(a[g], 1)', element 3: index 1000000000 of 'a' is");
        assert_contains(run.err, "d.csv, row 4");
    }
}

TEST(origins_of_an_index_that_depends_on_a_parameter) {
    const char *model = test_file("m.stan", "parameters { real x; }\n"
                                            "model { vector[2] v = [1, 2]';\n"
                                            "x ~ normal(v[x > 3 ? 1000000000 : 2], 1); }");
    const TestRun run = BMOD("run", model, "-o", test_path("fit"), "--seed", "1");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "m.stan:3:1: in 'x ~ normal(v[x > 3 ? 1000000000 : 2], 1)': index 1000000000");
}
