/* Runs the tutorial's commands. What it shows of their output must still be printed, numbers aside. */
#include "tests/support/test.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* Only the letters of words that hold no digit. */
static const char *wording(const char *text) {
    char *letters = arena_alloc(test_arena(), strlen(text) + 1, 1), *end = letters;
    for (size_t length = 0; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, " \n");
        for (size_t i = 0; i < length && strcspn(text, "0123456789") >= length; i++)
            if (isalpha((unsigned char)text[i])) *end++ = text[i];
    }
    return letters;
}

static const char *absolute(const char *path) {
    char *resolved = realpath(path, NULL);
    test_defer(free, resolved);
    return resolved;
}

TEST(docs_tutorial_runs_as_shown) {
    char *text = arena_printf(test_arena(), "%s", test_read("docs/tutorial.md"));
    const char *folder = test_path(""),
               *programs = dirname(arena_printf(test_arena(), "%s", absolute(test_bmod())));
    assert_int_equal(TEST_RUN("ln", "-s", absolute("models"), test_path("models")).status, 0);
    const char *printed = NULL;
    int n_commands = 0;
    for (const char *line = NULL; (line = strsep(&text, "\n"));) {
        if (!strncmp(line, "```", 3)) printed = NULL;
        if (!strncmp(line, "$ ", 2)) {
            const TestRun run = TEST_RUN("sh", "-c", "cd \"$1\" && PATH=$2:$PATH && eval \"$3\"", "sh",
                                         folder, programs, line + 2);
            if (run.status || strstr(run.err, "warning")) fail_msg("%s: %s", line, run.err);
            printed = wording(run.out);
            n_commands++;
        } else if (printed) {
            assert_contains(printed, wording(line));
        }
    }
    assert_true(n_commands > 10);
}
