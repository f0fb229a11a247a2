/* Text that is the same, or only looks so. macOS may save à as a and U+0300. */
#include "tests/data/loading.h"

static const char *const models[] = {"y ~ normal(a[g], 1); a[g] ~ normal(0, 1);",
                                     "data { int N; int J; array[N] int<lower=1, upper=J> g; }"};

TEST(data_canonically_equal_text_is_one_level) {
    for (int i = 0; i < COUNT_OF(models); i++) {
        const char *clean = LOAD(models[i], CSV("y,g\n1,citt\u00e0\n2,b\n3,citt\u00e0\n"));
        assert_contains(clean, "g[3] = 2 1 2\n");
        assert_string_equal(LOAD(models[i], CSV("y,g\n1,citta\u0300\n2,b\n3,citt\u00e0\n")), clean);
        assert_string_equal(
            LOAD(models[i], CSV("y,g\n1,citta\u0300\u202f\n2,\u3000b\u200b\n3,citta\u0300\n")), clean);
        assert_contains(LOAD(models[i], JSON("{\"y\": [1, 2, 3], \"g\": [\"a\u0300\", \"b\", \"\u00e0\"]}")),
                        "g[3] = 2 1 2\n");
    }
    assert_contains(LOAD("y ~ normal(g == \"a\u0300\", 1);", CSV("y,g\n1,\u00e0\n2,b\n")), "[2] = 1 0\n");
}

TEST(data_canonically_equal_text_is_one_header) {
    static const char *const spellings[] = {"et\u00e0", "eta\u0300"};
    for (int i = 0; i < 4; i++) {
        const char *name = spellings[i / 2], *header = spellings[i % 2];
        const char *model = arena_printf(test_arena(), "`%s` ~ normal(0, 1);", name);
        const char *csv = CSV(arena_printf(test_arena(), "x;%s\n1;7\n", header));
        assert_contains(LOAD(model, csv), "[1] = 7\n");
        assert_contains(LOAD(model, JSON(arena_printf(test_arena(), "{\"%s\": [7]}", header))), "[1] = 7\n");
        assert_contains(LOAD("y ~ normal(0, 1);", csv, arena_printf(test_arena(), "--bind=y=%s", name)),
                        "y[1] = 7\n");
    }
    assert_contains(LOAD("`età` ~ normal(0, 1);", CSV("ETÀ\n7\n")), "[1] = 7\n");
    assert_contains(LOAD("`età` ~ normal(0, 1);", CSV("et\u00e0,eta\u0300\n7,8\n")), "is a duplicate");
}

TEST(data_levels_that_look_alike_are_refused) {
    static const char *const pairs[][2] = {
        {"CITTÀ", "città"},       {"Dr", "Dr."},      {"A1", "Ａ１"},      {"New York", "New  York"},
        {"L'Aquila", "L’Aquila"}, {"18-25", "18–25"}, {"a b", "a\u00a0b"}, {"ab", "a\u00adb"}};
    for (int i = 0; i < 2 * COUNT_OF(pairs); i++) {
        const char *const *pair = pairs[i / 2];
        const char *shown =
            LOAD(models[i % 2], CSV(arena_printf(test_arena(), "y,g\n1,%s\n2,z\n3,%s\n", pair[0], pair[1])));
        assert_contains(shown,
                        arena_printf(test_arena(), "row 4, column 'g': the level '%s' differs", pair[1]));
        assert_contains(shown, arena_printf(test_arena(), "from '%s' in row 2", pair[0]));
    }
    assert_contains(LOAD(models[0], CSV("y,g\n1,papa\n1,papà\n1,a.b\n1,ab\n1,a b\n1,b..\n1,b...\n")),
                    "n_g = 7");
}

TEST(data_levels_saved_in_a_fit_stay_as_they_are) {
    assert_contains(LOAD(models[1], JSON("{\"g\": [1, 2, 3, 4],"
                                         "\"_levels.g\": [\"a\", \"a.\", \"a\u0300\", \"\u00e0\"]}")),
                    "g[4] = 1 2 3 4\n");
}

TEST(data_words_of_italian_excel_are_understood) {
    assert_contains(LOAD("y ~ bernoulli(0.5);", CSV("y;x\nVERO;1\n#N/D;2\nFALSO;3\n")), "y[2] = 1 0\n");
}
