/* What a reader sees of a formula's fit: names, categories and the order of rows. */
#include "tests/formula/formulas.h"

#include <string.h>

enum { N_ROWS = 300, N_SITES = 25 };

static const char *survey(void) {
    static const char *const towns[] = {"Aarau", "Zürich", "東京", "大阪"}, *const rates[] = {"low", "mid",
                                                                                              "high"};
    const char *text = "y,x,town,site,rate,agrees\n";
    for (int i = 0; i < N_ROWS; i++)
        text = arena_printf(test_arena(), "%s%g,%d,%s,%d,%s,%s\n", text,
                            i % N_SITES + (i * 7 % 12 - 5.5) / 10, i % 7, towns[i % 4], i % N_SITES + 1,
                            rates[(i % 7 + i % 2) / 3], i % 7 + i % 3 > 3 ? "Yes" : "No");
    return test_file("survey.csv", text);
}

static const char *report_of(const char *fit) {
    assert_int_equal(BMOD("report", fit, "-o", test_path("page.html")).status, 0);
    return test_read(test_path("page.html"));
}

TEST(formula_keeps_letters_beyond_ascii) {
    const FormulaRun fitted = FIT_FORMULA("y ~ town", survey());
    const char *table = BMOD("summary", fitted.fit).out;
    assert_contains(table, "b_townZürich ");
    assert_contains(table, "b_town大阪 ");
    assert_close(number_at(BMOD_JSON("hypothesis", fitted.fit, "`b_town東京`"), "0/mean"),
                 MEAN(fitted, "b_town東京"), 1e-12);
}

TEST(formula_names_an_ordinal_outcome_s_categories) {
    const FormulaRun fitted = FIT_FORMULA("ordered(rate, levels = c(\"low\", \"mid\", \"high\")) ~ x",
                                          survey(), "--family=ordinal");
    const TestRun table = BMOD("predict", fitted.fit);
    assert_contains(table.out, "\nrate       1       low ");
    assert_contains(table.err, "in rate, 1 is 'low', 2 is 'mid', 3 is 'high'.");
    assert_contains(BMOD("predict", fitted.fit, "--csv").out, "\nrate,1,1,");
    assert_contains(BMOD("predict", fitted.fit, "--along=x").out, "\nrate ");
    assert_contains(BMOD("predict", fitted.fit, "--set=x=2", "--draws").out, "chain,draw,rate[1]\n");
    const char *page = report_of(fitted.fit);
    assert_contains(page, ">Probability<");
    assert_contains(page, ">mid<");
    assert_null(strstr(page, "could not be checked"));
}

TEST(formula_names_yes_and_no) {
    const FormulaRun fitted = FIT_FORMULA("agrees ~ x", survey(), "--family=bernoulli");
    const TestRun table = BMOD("predict", fitted.fit);
    assert_contains(table.out, "    1        No ");
    assert_contains(table.out, "    7       Yes ");
    assert_contains(table.err, "0 is 'No', 1 is 'Yes'");
    assert_contains(report_of(fitted.fit), "Share that are Yes<");
}

TEST(formula_shows_the_intercept_before_the_groups) {
    const char *table = BMOD("summary", FIT_FORMULA("y ~ x + (1 | site)", survey()).fit).out;
    assert_contains(table, "\nb_Intercept ");
    assert_contains(strstr(table, "\nb_Intercept "), "\nr_site__Intercept[1] ");
}

TEST(formula_sums_a_large_factor_by_level) {
    const FormulaRun fitted = FIT_FORMULA("y ~ factor(site)", survey());
    assert_contains(test_read(fitted.model), "\n  + effect_site[site];");
    assert_within(MEAN(fitted, "b_Intercept"), 0, 0.02);
    for (int site = 2; site <= N_SITES; site++)
        assert_within(MEAN(fitted, arena_printf(test_arena(), "b_site%d", site)), site - 1, 0.03);
    const TestRun unseen = BMOD("predict", fitted.fit, "--set=site=99", "--new-levels");
    assert_int_equal(unseen.status, 1);
    assert_contains(unseen.err, "did not occur");
}

TEST(formula_guides_a_beginner) {
    const char *data = test_file("d.csv", "y,diet,x\n1,1,1\n3,2,2\n2,3,4\n5,1,1\n4,2,2\n");
    const char *model = PRINT_FORMULA("y ~ diet + x", data).run.out;
    assert_contains(model, "write factor(diet).");
    assert_null(strstr(model, "factor(x)"));
    assert_contains(BMOD("formula", data, "y ~ x").err, "the formula comes first, in quotes");
    assert_contains(BMOD("formula", "y", test_path(""), "x", data).err, "the formula comes first, in quotes");
    assert_contains(BMOD("hypothesis", FIT_FORMULA("y ~ x", data).fit, "x > 0").err, "did you mean 'b_x'?");
}

TEST(formula_s_misfit_is_named_on_the_terminal) {
    const FormulaRun fitted = FIT_FORMULA("site ~ 1", survey(), "--family=poisson");
    const TestRun run = BMOD("report", fitted.fit, "-o", test_path("page.html"));
    assert_contains(run.out, "the model misses features of the data");
    assert_contains(run.err, "warning: The standard deviation of site is 7.2");
}

TEST(formula_s_effects_hold_what_is_set) {
    const FormulaRun fitted = FIT_FORMULA("y ~ x * town", survey());
    const json_t *along = BMOD_JSON("predict", fitted.fit, "--along=town", "--set=x=5");
    const json_t *row = BMOD_JSON("predict", fitted.fit, "--mean", "--set=x=5", "--set=town=Zürich");
    assert_close(number_at(along, "1/mean"), number_at(row, "0/mean"), 1e-9);
    const char *cases = test_file("cases.csv", "ill,well,x\n1,9,0\n4,5,1\n8,2,2\n");
    assert_contains(BMOD("predict", FIT_FORMULA("cbind(ill, well) ~ x", cases).fit, "--along=x", "--csv").out,
                    "\nill,0,");
}
