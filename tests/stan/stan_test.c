/* Whole programs against CmdStan's recorded values; tests/stan/README.md says how they were recorded. */
#include "tests/support/test.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char *sibling(const char *program, const char *suffix) {
    return arena_printf(test_arena(), "%.*s%s", (int)(strlen(program) - strlen(".stan")), program, suffix);
}

static void assert_same_numbers(const char *got, const char *expected) {
    char *got_end = NULL, *expected_end = NULL;
    do {
        assert_close(strtod(got, &got_end), strtod(expected, &expected_end), 1e-9);
        assert_int_equal(*got_end, *expected_end);
        got = got_end + 1, expected = expected_end + 1;
    } while (*expected_end == ',');
}

static void compare(const char *program) {
    const char *record = test_read(sibling(program, ".csv")), *expected = strchr(record, '\n') + 1;
    const char *point =
        test_file("point.csv", arena_printf(test_arena(), "%.*s", (int)(expected - record), record));
    TestRun run = BMOD("logp", program, sibling(program, ".json"), "--at", point);
    if (run.status != 0) fail_msg("%s", run.err);
    assert_same_numbers(strchr(run.out, '\n') + 1, expected);
}

TEST(stan_programs_have_the_density_and_gradient_of_cmdstan) {
    glob_t *programs = ARENA_NEW(test_arena(), glob_t);
    assert_int_equal(glob("tests/stan/*.stan", 0, NULL, programs), 0);
    const char **paths = ARENA_ARRAY(test_arena(), const char *, programs->gl_pathc + 1);
    for (size_t i = 0; i < programs->gl_pathc; i++)
        paths[i] = arena_printf(test_arena(), "%s", programs->gl_pathv[i]);
    globfree(programs);
    for (; *paths; paths++) compare(*paths);
}
