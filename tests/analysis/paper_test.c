/* What `summary` shows and exports. */
#include "tests/course/course.h"

#include <string.h>

static const char awkward_draws[] = "chain,draw,\"b[a_1|<&%#](x)\",[z],tiny\n"
                                    "1,1,-1,0.001,1e-20\n1,2,-2,-0.002,2e-20\n1,3,-3,0,3e-20\n";

TEST(summary_for_a_paper_escapes_names_and_rounds_to_the_spread) {
    const char *draws = test_file("d.csv", awkward_draws);
    const char *markdown = BMOD("summary", draws, "--markdown", "--interval", "0.5").out;
    assert_contains(markdown, "| Parameter | Mean | SD | 50% CrI | R-hat | Bulk ESS | Tail ESS |\n"
                              "|:--|--:|--:|--:|--:|--:|--:|\n"
                              "| b[a\\_1\\|\\<\\&%#]\\(x) | -2.0 | 1.0 | [-2.5, -1.5] | NA | NA | NA |\n");
    const char *latex = BMOD("summary", draws, "--latex").out;
    assert_contains(latex,
                    "\\begin{tabular}{lrrrrrr}\n\\hline\nParameter & Mean & SD & 95\\% CrI & $\\hat{R}$");
    assert_contains(latex, "b[a\\_1\\textbar{}\\textless{}\\&\\%\\#](x) & $-2.0$ & $1.0$ & [");
    assert_contains(latex, "tiny & $2 \\times 10^{-20}$");
    assert_contains(BMOD("summary", draws, "--latex", "--decimals", "2", "--quantiles", "0.1").out,
                    "{[}z] & $0.00$ & $0.00$ & $0.00$ & NA");
}

TEST(summary_exports_draws_by_level_that_read_back) {
    const char *fit = FIT("run", test_file("m.bmod", "y ~ normal(a[g], 1); a[g] ~ normal(0, 5);"),
                          test_file("d.csv", "y,g\n1,north\n3,\"south, far\"\n"));
    const char *draws = BMOD("summary", fit, "--draws").out;
    assert_contains(draws, "chain,draw,a[north],\"a[south, far]\"\n1,1,");
    assert_string_equal(BMOD("summary", test_file("draws.csv", draws), "--csv").out,
                        BMOD("summary", fit, "--csv").out);
    fit = FIT("run", test_file("m.bmod", "parameter k; k ~ bernoulli(0.25);"));
    assert_contains(BMOD("summary", fit, "--draws").out, "state,posterior__,k");
}

TEST(summary_leaves_out_hidden_parameters_but_diagnoses_them) {
    const char *model =
        test_file("m.bmod", "y ~ normal(m + 0.1 * z[g], 1); z[g] ~ normal(0, 1); m ~ normal(0, 5); hide(z);");
    const char *fit = test_path("fit");
    const TestRun run =
        BMOD("run", model, test_file("d.csv", "y,g\n1,a\n3,b\n"), "--seed", "1", "--draws", "30", "-o", fit);
    assert_null(strstr(run.out, "z[a]"));
    assert_contains(run.out, "Hidden, but diagnosed: z.");
    assert_contains(run.err, "z[a]");
    assert_null(strstr(BMOD("summary", fit, "--csv").out, "z[a]"));
    assert_null(strstr(BMOD("sensitivity", fit).out, "z[a]"));
    assert_contains(BMOD("summary", fit, "--all").out, "z[a]");
    assert_contains(BMOD("summary", fit, "--variables", "z").out, "z[a]");
    assert_contains(BMOD("sensitivity", fit, "--variables", "z").out, "z[a]");
}
