/* The written model's linear predictor must be R's design matrix times the reported coefficients. That holds
 * in each draw, so for their means, and with random coefficients only if the matrices are equal. */
#include "tests/formula/formulas.h"

#include <stdbool.h>
#include <string.h>

static const char table[] = "tests/formula/design/table.csv";

static bool is_aliased(const json_t *entry, const char *label) {
    const json_t *aliased = json_object_get(entry, "aliased");
    for (size_t i = 0; i < json_array_size(aliased); i++)
        if (!strcmp(json_string_value(json_array_get(aliased, i)), label)) return true;
    return false;
}

/* The mean of the next coefficient in the summary, the intercept aside. */
static double next_slope(const json_t *summary, size_t *position) {
    for (const json_t *row = NULL;
         (row = json_array_get(json_object_get(summary, "variables"), (*position)++));) {
        const char *name = json_string_value(json_object_get(row, "variable"));
        if (!strncmp(name, "b_", 2) && strcmp(name, "b_Intercept")) return number_at(row, "mean");
    }
    fail_msg("too few coefficients");
    return 0;
}

/* Naming each column in --prior-for shows that its label is R's. */
static FormulaRun fit_briefly(const json_t *entry) {
    Arena *arena = test_arena();
    const char *const start[] = {json_string_value(json_object_get(entry, "formula")),
                                 table,
                                 "--save=mu,b_Intercept",
                                 "--chains=1",
                                 "--warmup=10",
                                 "--draws=10"};
    LIST(const char *) words = {0};
    for (int i = 0; i < COUNT_OF(start); i++) LIST_PUSH(arena, words, start[i]);
    json_t *columns = json_object_get(entry, "columns");
    if (!json_object_get(columns, "(Intercept)")) words.items[2] = "--save=mu";
    const char *label = NULL;
    const json_t *column = NULL;
    json_object_foreach(columns, label, column) {
        if (!is_aliased(entry, label))
            LIST_PUSH(arena, words, arena_printf(arena, "--prior-for=%s=normal(0, 1)", label));
    }
    LIST_PUSH(arena, words, NULL);
    return fit_formula_words(words.items);
}

static void check_design(const json_t *entry) {
    enum { N_ROWS = 24 };
    const FormulaRun fitted = fit_briefly(entry);
    double expected[N_ROWS] = {0};
    size_t position = 0;
    const char *label = NULL;
    const json_t *column = NULL;
    json_object_foreach(json_object_get(entry, "columns"), label, column) {
        if (is_aliased(entry, label)) {
            assert_contains(fitted.run.err, arena_printf(test_arena(), "'%s' is left out", label));
            continue;
        }
        const double b = strcmp(label, "(Intercept)") ? next_slope(fitted.summary, &position)
                                                      : MEAN(fitted, "b_Intercept");
        for (size_t i = 0; i < N_ROWS; i++) expected[i] += b * json_number_value(json_array_get(column, i));
    }
    const bool has_rows = json_object_size(json_object_get(entry, "columns")) > 1 || position;
    for (int i = 0; i < N_ROWS; i++)
        test_close(MEAN(fitted, has_rows ? arena_printf(test_arena(), "mu[%d]", i + 1) : "mu"), expected[i],
                   1e-7, json_string_value(json_object_get(entry, "formula")), __FILE__, __LINE__);
}

TEST(formula_designs_equal_those_of_r) {
    const json_t *entries = printed_json((TestRun){.out = test_read("tests/formula/design/matrices.json")});
    assert_true(json_array_size(entries) >= 50);
    for (size_t i = 0; i < json_array_size(entries); i++) check_design(json_array_get(entries, i));
}

TEST(formula_reference_option_is_relevel) {
    const char *model =
        PRINT_FORMULA("y ~ f + factor(k)", table, "--reference", "f=b", "--reference", "k=10").run.out;
    assert_contains(model,
                    "fa = (f == \"a\");\nfc = (f == \"c\");\nk2 = (k == \"2\");\nk5 = (k == \"5\");\n");
}
