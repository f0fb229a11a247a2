/* The model's file, and the choice of priors. */
#include "tests/formula/formulas.h"

#include <stdlib.h>
#include <string.h>

#define TABLE "tests/formula/design/table.csv"

/* Runs a script in the test's folder, with bmod as $0 and the table as $1. */
static TestRun run_in_folder(const char *script) {
    char bmod[4096], table[4096];
    assert_non_null(realpath(test_bmod(), bmod));
    assert_non_null(realpath(TABLE, table));
    return TEST_RUN("/bin/sh", "-c", arena_printf(test_arena(), "cd \"$2\" && %s", script), bmod, table,
                    test_path(""));
}

TEST(formula_writes_a_model_to_learn_from) {
    const FormulaRun printed = PRINT_FORMULA("y~x*g+(1|f)", TABLE);
    assert_string_equal(
        printed.run.out,
        "// y ~ x * g + (1 | f)\n"
        "// Family gaussian, link identity. Written by `bmod formula`; edit it, and fit it with `bmod run`.\n"
        "\n"
        "y ~ normal(mu, sigma);\n"
        "mu = Intercept_centred\n"
        "  + b_x * (x - mean(x))\n"
        "  + b_gv * (gv - mean(gv))\n"
        "  + b_x_gv * (x_gv - mean(x_gv))\n"
        "  + r_f__Intercept[f];\n"
        "\n"
        "// Predictors that are made from the columns.\n"
        "gv = (g == \"v\");\n"
        "x_gv = x * (g == \"v\");\n"
        "\n"
        "// Priors.\n"
        "Intercept_centred ~ normal(mean(y), 2.5 * sd(y));\n"
        "b_x ~ normal(0, 2.5 * sd(y) / sd(x));\n"
        "b_gv ~ normal(0, 2.5 * sd(y) / sd(gv));\n"
        "b_x_gv ~ normal(0, 2.5 * sd(y) / sd(x_gv));  // x:gv\n"
        "sigma ~ exponential(1 / sd(y));\n"
        "\n"
        "// How each f departs from the whole.\n"
        "sd_f__Intercept ~ exponential(1 / sd(y));\n"
        "r_f__Intercept[f] ~ normal(0, sd_f__Intercept);\n"
        "\n"
        "// On the original scale: where the predictors are 0, not at their means.\n"
        "b_Intercept = Intercept_centred\n"
        "  - b_x * mean(x)\n"
        "  - b_gv * mean(gv)\n"
        "  - b_x_gv * mean(x_gv);\n"
        "\n"
        "// Working values, which summaries leave out.\n"
        "hide(Intercept_centred);\n");
    assert_string_equal(test_read(printed.model), printed.run.out);
}

TEST(formula_never_replaces_a_file) {
    test_file("y.bmod", "mine");
    const TestRun first = run_in_folder("\"$0\" formula 'y ~ x' \"$1\" --print");
    assert_string_equal(test_read(test_path("y-2.bmod")), first.out);
    assert_contains(run_in_folder("\"$0\" formula 'y ~ x' \"$1\" --print").err, "y-2.bmod");
    assert_contains(run_in_folder("\"$0\" formula 'y ~ z' \"$1\" --print --json").out, "y-3.bmod");
    const TestRun forced = BMOD("formula", "y ~ x", TABLE, "--model", test_path("y.bmod"), "--force");
    assert_int_equal(forced.status, 1);
    assert_contains(forced.err, "holds something else");
    assert_string_equal(test_read(test_path("y.bmod")), "mine");
}

TEST(formula_reads_pipes) {
    const TestRun file = run_in_folder("\"$0\" formula 'y ~ . - f' \"$1\" --seed 1 --draws 50");
    assert_contains(file.out, "y ~ normal(mu, sigma);");
    assert_contains(file.out, "ess_bulk");
    assert_string_equal(run_in_folder("cat \"$1\" | \"$0\" formula 'y ~ . - f' - --seed 1 --draws 50").out,
                        file.out);
    assert_string_equal(
        run_in_folder("cat \"$1\" | \"$0\" formula 'y ~ . - f' /dev/stdin --seed 1 --draws 50").out,
        file.out);
}

TEST(formula_gives_each_parameter_its_most_particular_prior) {
    const char *model =
        PRINT_FORMULA("y ~ x * f + z + (1 + z | g) + (1 | h)", TABLE, "--prior-for=x:fc=cauchy(0, 3)",
                      "--prior-for=x:f=normal(0, 2)", "--prior-for=b_z=flat", "--prior-for=b=normal(0, s)",
                      "--set=s=4", "--prior-for=b_f*=normal(1, 1)", "--prior-for=sd_h=normal(0, 7)",
                      "--prior-for=sd=flat", "--prior-for=cor=0", "--prior-for=(Intercept)=normal(5, 1)")
            .run.out;
    static const char *const lines[] = {"b_x ~ normal(0, s);",
                                        "b_fb ~ normal(1, 1);",
                                        "parameter real b_z;",
                                        "b_x_fb ~ normal(0, 2);",
                                        "b_x_fc ~ cauchy(0, 3);",
                                        "sd_h__Intercept ~ normal(0, 7);",
                                        "parameter real<lower=0> sd_g__z;",
                                        "cor_g__Intercept__z = 0;",
                                        "Intercept_centred ~ normal(5, 1);"};
    for (int i = 0; i < COUNT_OF(lines); i++) assert_contains(model, lines[i]);
}

TEST(formula_refuses_priors_with_no_single_meaning) {
    const char *data = test_file("data.csv", "y,a,b\n1,2,3\n2,1,5\n4,4,4\n3,0,1\n");
    assert_contains(PRINT_FORMULA("y ~ a + b", data, "--prior-for=b=flat").run.err,
                    "also a parameter or a class");
    static const char *const malformed[] = {
        "b", "=flat", "a=", "a=normal(0, 1", "a=normal(0, 1); c ~ normal(0, 1)", "a=normal(0, 1) //"};
    for (int i = 0; i < COUNT_OF(malformed); i++)
        assert_int_equal(PRINT_FORMULA("y ~ a", data, "--prior-for", malformed[i]).run.status, 2);
}
