/* Through the commands: files as people save them give the same draws, and users' text stays text. */
#include "tests/support/test.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORT_RUN "-o", test_path("fit"), "--force", "--seed=1", "--chains=1", "--warmup=50", "--draws=20"

static const char *draws_of(TestRun run) {
    assert_int_equal(run.status, 0);
    const char *chain = test_read(test_path("fit/chain-1.csv")), *rows = "";
    for (const char *line = chain; *line; line = strchr(line, '\n') + 1)
        if (*line != '#') rows = arena_printf(test_arena(), "%s%.*s\n", rows, (int)strcspn(line, "\n"), line);
    assert_contains(rows, "lp__,");
    return rows;
}

TEST(safety_an_untidy_file_gives_the_same_draws_in_any_locale) {
    static const char *const models[] = {
        "kid_score ~ normal(a[city] + b * ok, 1); a[city] ~ normal(0, 5); b ~ normal(0, 1);",
        "data { int N, J; vector[N] kid_score, ok; array[N] int<lower=1, upper=J> city; }"
        "parameters { vector[J] a; } model { kid_score ~ normal(a[city] + ok, 1); }"};
    const char *clean =
        test_file("clean.csv", "kid_score,city,ok\n1.5,Forl\u00ec,1\n-2,Bari,0\n3,Forl\u00ec,0\n");
    const char *untidy = test_file("untidy.csv", "\ufeffPunteggi;;;;\r\n\r\n;Kid score;CITY;ok;\r\n"
                                                 "1;1,5;\"Forli\u0300\";VERO;\r\n;;;;\r\n"
                                                 "2;\u22122; Bari ;FALSO;\r\n3;3,0;Forl\u00ec;FALSO;");
    const char *sampler = test_path("sampler");
    for (int i = 0; i < COUNT_OF(models); i++) {
        const char *model = test_file("m.bmod", models[i]);
        const char *expected = draws_of(BMOD("run", model, clean, SHORT_RUN));
        assert_string_equal(
            draws_of(TEST_RUN("env", "LC_ALL=it_IT.UTF-8", test_bmod(), "run", model, untidy, SHORT_RUN)),
            expected);
        assert_int_equal(BMOD("build", model, "-o", sampler).status, 0);
        expected = draws_of(TEST_RUN(sampler, clean, SHORT_RUN));
        assert_string_equal(draws_of(TEST_RUN("env", "LC_ALL=it_IT.UTF-8", sampler, untidy, SHORT_RUN)),
                            expected);
    }
}

TEST(safety_names_and_levels_stay_text) {
    static const char level[] = "\033[2J\"*/ $(false) %n {@y \\";
    const char *model =
        test_file("$(false); \"%s.bmod", "y ~ normal(a[`g\"*/%n{`], 1); a[`g\"*/%n{`] ~ normal(0, 1);");
    const char *table =
        test_file("`false` \033[2J.csv", "y,\"g\"\"*/%n{\"\n1,\"\033[2J\"\"*/ $(false) %n {@y \\\"\nNA,b\n");
    const TestRun run = BMOD("run", model, table, "--backend=c", SHORT_RUN);
    assert_int_equal(run.status, 0);
    assert_contains(run.out, level + 1);
    assert_null(strchr(run.out, '\033'));
    assert_contains(run.err, "is missing in 1 of 2 rows");
    assert_null(strchr(run.err, '\033'));
    json_t *saved = json_load_file(test_path("fit/data.json"), 0, NULL);
    const char *text = json_string_value(json_array_get(json_object_get(saved, "_levels.g\"*/%n{"), 0));
    const bool is_kept = text && !strcmp(text, level);
    json_decref(saved);
    assert_true(is_kept);
    const char *printer = test_file("m.stan", "transformed data { print(e\"\\u001b[2J\\u009b{@y\"); }");
    assert_contains(BMOD("run", printer, SHORT_RUN).err, "?[2J?{@y\n");
}

/* The compiler here is a script that reports on the folder of the files that it is given, and fails. */
TEST(safety_temporary_files_are_private_and_removed) {
    const char *folder = test_path("tmp"), *setting = arena_printf(test_arena(), "TMPDIR=%s", folder);
    const char *spy = test_file("cc", "#!/bin/sh\nstat -c 'mode %a' \"$TMPDIR\"/* >&2\nexit 1\n");
    assert_int_equal(mkdir(folder, 0777) || chmod(spy, 0700), 0);
    const char *model = "models/proportion.bmod", *sampler = test_path("sampler");
    assert_contains(TEST_RUN("env", setting, arena_printf(test_arena(), "CC=%s", spy), test_bmod(), "build",
                             model, "-o", sampler)
                        .err,
                    "mode 700\n");
    assert_int_equal(TEST_RUN("env", setting, test_bmod(), "build", model, "-o", sampler).status, 0);
    draws_of(TEST_RUN("env", setting, test_bmod(), "run", model, "models/proportion.csv", "--backend=c",
                      SHORT_RUN));
    assert_int_equal(rmdir(folder), 0);
}
