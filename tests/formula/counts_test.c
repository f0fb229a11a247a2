/* Tables of counts, as formulas fit them and as comparisons score them; and what a formula says of its rows.
 */
#include "tests/formula/formulas.h"

static const char *counted_rows(void) {
    return test_file("counted.csv",
                     "y,x,n\nlow,0,30\nmid,0,12\nhigh,0,8\nlow,1,15\nmid,1,20\nhigh,1,25\nlow,2,0\n");
}

static const char *single_rows(void) {
    static const int counts[] = {30, 12, 8, 15, 20, 25};
    static const char *const labels[] = {"low", "mid", "high"};
    const char *text = "y,x\n";
    for (int i = 0; i < COUNT_OF(counts); i++)
        for (int k = 0; k < counts[i]; k++)
            text = arena_printf(test_arena(), "%s%s,%d\n", text, labels[i % 3], i / 3);
    return test_file("single.csv", text);
}

/* The two number their categories differently. */
static const json_t *compare_families(const char *data, const char *additions, const char **fits) {
    const char *ordinal =
        arena_printf(test_arena(), "ordered(y, levels = c('low', 'mid', 'high')) %s ~ x", additions);
    fits[0] = FIT_FORMULA(ordinal, data, "--family=cumulative").fit;
    fits[1] =
        FIT_FORMULA(arena_printf(test_arena(), "y %s ~ 1", additions), data, "--family=categorical").fit;
    return BMOD_JSON("compare", fits[0], fits[1]);
}

TEST(compare_scores_a_table_of_counts_as_its_observations) {
    const char *fits[2];
    const json_t *single = compare_families(single_rows(), "", fits),
                 *counted = compare_families(counted_rows(), "| weights(n)", fits);
    static const char *const keys[] = {"0/elpd", "0/se_elpd", "0/p_loo", "1/elpd_diff", "1/se_elpd_diff"};
    for (int k = 0; k < COUNT_OF(keys); k++)
        assert_within(number_at(counted, keys[k]), number_at(single, keys[k]), 0.4);
    assert_within(number_at(counted, "0/weight"), number_at(single, "0/weight"), 0.05);
    assert_int_equal(BMOD("evidence", fits[0], fits[1]).status, 0);
    assert_contains(BMOD("compare", fits[0], fits[1], "--folds", "2").err, "with its whole weight");
    assert_contains(BMOD("effects", fits[0], "x", "--link", "--ratio").err, "odds of a higher category");
}

TEST(compare_warns_where_a_weight_is_no_count) {
    const char *fit = FIT_FORMULA("y | weights(n / 7) ~ x", counted_rows(), "--family=categorical").fit;
    assert_contains(BMOD("compare", fit, "--no-mending").err, "with its whole weight");
    assert_contains(BMOD("effects", fit, "x", "--link", "--ratio").err, "categories with no order");
}

TEST(formula_says_what_it_makes_of_censoring_and_weights) {
    const char *text = PRINT_FORMULA("x | cens(y != 'mid') + weights(n) ~ 1", counted_rows()).run.out;
    assert_contains(text, "censored in 5 of 7 rows");
    assert_contains(text, "add up to 110");
    assert_contains(text, "hide(mu);");
    assert_contains(PRINT_FORMULA("Surv(n, x) ~ y", counted_rows()).run.err, "cens(");
    assert_contains(PRINT_FORMULA("n ~ x | y", counted_rows()).run.err, "zi ~ z");
}
