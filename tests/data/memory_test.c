/* Values in memory load as the same values in files do. */
#include "analysis/study/new_data.h"
#include "formula/model.h"
#include "tests/analysis/asking.h"
#include "tests/data/loading.h"

#include <math.h>
#include <string.h>

#define REALS(...) \
    .reals = (const double[]) { __VA_ARGS__ }
#define INTS(...) \
    .ints = (const int32_t[]) { __VA_ARGS__ }
#define TEXTS(...) \
    .texts = (const char *const[]) { __VA_ARGS__ }
#define LEVELS(...) \
    .levels = (const char *const[]){__VA_ARGS__}, .n_levels = COUNT_OF(((const char *[]){__VA_ARGS__}))
#define SIZES(...) .sizes = (const int64_t[]){__VA_ARGS__}, .rank = COUNT_OF(((int64_t[]){__VA_ARGS__}))
#define VALUES(...) \
    .values = (const BmodValues[]){__VA_ARGS__}, .n_values = COUNT_OF(((BmodValues[]){__VA_ARGS__}))
#define TABLE(rows, ...) ((BmodSource){VALUES(__VA_ARGS__), .is_table = true, .n_rows = (rows)})
#define ARRAYS(...) ((BmodSource){VALUES(__VA_ARGS__)})

static const char groups[] = "y ~ normal(a[g] + b * x, 1); a[g] ~ normal(0, 1); b ~ normal(0, 1);";
static const char means[] = "y ~ normal(a[g], 1); a[g] ~ normal(0, 1);";

static const char *load_source(const char *model, BmodSource source) {
    return load_request(model, (BmodDataRequest){.sources = &source, .n_sources = 1});
}

TEST(memory_table_loads_as_its_file_does) {
    const BmodSource gap = TABLE(2, {"y", REALS(1.5, 2)}, {"X", TEXTS("1", "NA")}, {"g", TEXTS("b", "a")});
    assert_contains(load_source(groups, gap), "error: the data, row 2, column 'X': the value is missing");
    const BmodSource plain =
        TABLE(3, {"y", REALS(1.5, 2, 3)}, {"X", INTS(7, 8, 6)}, {"g", TEXTS("b", "a ", "b")});
    /* A table in memory has no row of headers to count. */
    char *from_file = (char *)LOAD(groups, CSV("y,X,g\n1.5,7,b\n2,8,a \n3,6,b\n"));
    char *numbers = strstr(from_file, "= 2 3 4") + strlen("= ");
    for (int row = 0; row < 3; row++) numbers[2 * row]--;
    assert_string_equal(load_source(groups, plain), from_file);
}

TEST(memory_missing_values_drop_rows) {
    const BmodSource table =
        TABLE(5, {"y", REALS(1, NAN, 3, 4, 5)}, {"x", INTS(7, 8, BMOD_MISSING_INT, 6, 5)},
              {"g", TEXTS("b", "a", "b", NULL, "a")});
    const char *shown =
        load_request(groups, (BmodDataRequest){.sources = &table, .n_sources = 1, .drop_missing = true});
    assert_contains(shown, "y[2] = 1 5\n");
    assert_contains(shown, "dropped 2 of 5 rows");
    assert_contains(shown, "'y' is missing in 1 of 3 rows");
}

TEST(memory_factors_keep_their_order) {
    assert_contains(load_source(means, TABLE(3, {"y", REALS(1, 2, 3)},
                                             {"g", INTS(4, 1, 3), LEVELS("low", "never", "NA", "high")})),
                    ": low NA high\n");
    assert_contains(
        load_source(means, TABLE(3, {"y", REALS(1, 2, 3)}, {"g", INTS(3, 1, 2), LEVELS("30", "1.0", "20")})),
        ": 30 1 20\n");
    assert_contains(load_source("y ~ normal(a[g] - a[h], 1); a[g] ~ normal(0, 1);",
                                TABLE(2, {"y", REALS(1, 2)}, {"g", INTS(1, 3), LEVELS("z", "y", "x")},
                                      {"h", INTS(2, 1), LEVELS("z", "y", "x")})),
                    ": z y x\n");
    assert_contains(load_source("data { int N; int J; array[N] int<lower=1, upper=J> g; }",
                                TABLE(3, {"g", INTS(2, 1, 2), LEVELS("low", "high")})),
                    "g[3] = 2 1 2\nN = 3\nJ: low high\n");
}

TEST(memory_arrays_load_as_json_does) {
    const char *model = "data { int N; matrix[N, 3] X; real s; array[0] int none; }";
    const char *json = "{\"X\": [[1, 2, 3], [4, 5, 6]], \"s\": 0.5, \"none\": []}";
    const char *expected = LOAD(model, JSON(json));
    assert_contains(expected, "X[2][3] = 1 2 3 4 5 6\n");
    assert_string_equal(load_source(model, (BmodSource){.json = json}), expected);
    assert_string_equal(load_source(model, ARRAYS({"X", INTS(1, 2, 3, 4, 5, 6), SIZES(2, 3)},
                                                  {"s", REALS(0.5)}, {"none", SIZES(0)})),
                        expected);
    assert_string_equal(
        load_source(model, ARRAYS({"X", REALS(1, 4, 2, 5, 3, 6), SIZES(2, 3), .is_column_major = true},
                                  {"s", REALS(0.5)}, {"none", SIZES(0)})),
        expected);
}

TEST(memory_faults_are_named) {
    const BmodValues y = {"y", REALS(1, 2, 3)};
    assert_contains(load_source(means, TABLE(3, y, {"g", INTS(1, 0, 2), LEVELS("a", "b")})),
                    "row 2, column 'g': the code 0 has no level");
    assert_contains(load_source(means, TABLE(3, y, {"g", TEXTS("a", "\xff", "b")})),
                    "row 2, column 'g': the text is not UTF-8");
    assert_contains(load_source(means, TABLE(3, y, {"g", TEXTS("male", "Male", "b")})),
                    "differs only in case");
    assert_contains(load_source(means, TABLE(3, y, {.name = "g"})), "one of reals, ints and texts");
    assert_contains(load_source(means, TABLE(3, y, y)), "duplicate");
    assert_contains(load_source(means, TABLE(0, y)), "no rows");
    assert_contains(load_source(means, ARRAYS({"y", REALS(1), SIZES(-1)})), "negative");
    assert_contains(
        load_source(means, TABLE(4, {"g", TEXTS("a", "b", "c", "Total")}, {"y", REALS(1.5, 2, 4, 7.5)})),
        "row 4");
}

TEST(memory_new_rows_follow_the_order_of_the_fit) {
    BmodSource old = TABLE(2, {"y", REALS(1, 2)}, {"g", INTS(1, 2), LEVELS("low", "high")});
    BmodSource new = TABLE(3, {"g", INTS(1, 2, 1), LEVELS("high", "low")});
    BmodError error;
    Study *study =
        study_of_model(test_arena(), &(Source){.name = "m", .text = means, .length = strlen(means)},
                       (BmodDataRequest){.sources = &old, .n_sources = 1}, 1, &error);
    const NewData rows = {.files = &(BmodDataOptions){.sources = {&new, 1}}};
    Asker *asker = asker_new(question_new(study, ASK_MEANS, &rows, &error));
    const double *predicted = answer(asker, (const double[2 + BMOD_PADDING]){10, 20}, 0);
    assert_memory_equal(predicted, ((const double[]){20, 10, 20}), 3 * sizeof(double));
    asker_free(asker);
}

static const char *formula_model(const char *text, const char *family, BmodSource source) {
    Arena *arena = test_arena();
    Diags diags = {.arena = arena};
    BmodError error;
    Sample sample = {.arena = arena,
                     .error = &error,
                     .formula =
                         formula_terms(arena, formula_syntax(arena, text, &diags), (BmodWords){0}, &diags)};
    const BmodDataOptions data = {.sources = {&source, 1}};
    WrittenModel model = {0};
    const bool ok =
        sample_read(&sample, &data) &&
        formula_write_model(&sample, &(ModelChoices){.family = family_named(family), .priors.arena = arena},
                            &model);
    sample_release(&sample);
    return ok ? model.text : arena_printf(arena, "%s", error.text);
}

TEST(memory_factors_in_a_formula) {
    const BmodValues x = {"x", REALS(1, 3, 2, 7, 5)};
    BmodValues dose = {"dose", INTS(1, 2, 3, 1, 2), LEVELS("20", "5", "10")};
    const char *model = formula_model("x ~ dose", NULL, TABLE(5, x, dose));
    assert_contains(model, "dose == \"5\"");
    assert_null(strstr(model, "dose == \"20\""));
    BmodValues grade = {"grade", INTS(1, 2, 3, 1, 2), LEVELS("low", "mid", "high")};
    assert_contains(formula_model("grade ~ x", "ordinal", TABLE(5, x, grade)), "nothing tells the order");
    grade.is_ordered = true;
    assert_contains(formula_model("grade ~ x", "ordinal", TABLE(5, x, grade)),
                    "levels(grade) = {\"low\", \"mid\", \"high\"};");
}
