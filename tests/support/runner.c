/* The test program: `build/tests [PART...]` runs the tests whose names contain any PART, or all.
 *
 * Each test has a process of its own, so a crash or a leak fails that test alone, and as many run at once as
 * there are cores. Each is listed with the processor time that it took. What it prints is shown only if it
 * fails. */
#include "tests/support/runner.h"

#include "support/parallel.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Far longer than any test takes under a sanitizer, so that only a hang reaches it. */
enum { MOST_SECONDS = 900 };

typedef struct {
    const char *name;
    CMUnitTestFunction function;
    pid_t process; /* while it runs */
    FILE *output;
} Test;

static Arena *arena;
static LIST(Test) tests;

void test_register(const char *name, CMUnitTestFunction function) {
    if (!arena) arena = arena_new();
    LIST_PUSH(arena, tests, ((Test){.name = name, .function = function}));
}

static double seconds_in(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec / 1e6; }

static void give_up(const char *what) {
    perror(what);
    exit(EXIT_FAILURE);
}

void test_register_files(const char *pattern, CMUnitTestFunction function) {
    if (!arena) arena = arena_new();
    glob_t files;
    if (glob(pattern, 0, NULL, &files)) {
        fprintf(stderr, "No file matches %s. Tests run from the project's root.\n", pattern);
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < files.gl_pathc; i++)
        test_register(arena_printf(arena, "%s", files.gl_pathv[i]), function);
    globfree(&files);
}

static void start(Test *test, const char *bmod) {
    test->output = tmpfile();
    if (!test->output) give_up("cannot keep a test's output");
    fflush(stdout);
    test->process = fork();
    if (test->process < 0) give_up("cannot start a test");
    if (test->process > 0) return;
    dup2(fileno(test->output), STDOUT_FILENO);
    dup2(fileno(test->output), STDERR_FILENO);
    alarm(MOST_SECONDS);
    exit(test_passes(test->name, test->function, bmod) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Waits for any test to end, reports it, and returns whether it passed. */
static bool finish_one(void) {
    int status = 0;
    struct rusage usage;
    const pid_t process = wait4(-1, &status, 0, &usage);
    if (process < 0) give_up("cannot wait for a test");
    Test *test = tests.items;
    while (test->process != process) test++;
    test->process = 0;

    const bool passed = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
    printf("%-6s %5.2f s  %s\n", passed ? "ok" : "FAILED",
           seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime), test->name);
    rewind(test->output);
    for (int c = 0; !passed && (c = getc(test->output)) != EOF;) putchar(c);
    if (WIFSIGNALED(status)) printf("It was ended by a signal: %s\n", strsignal(WTERMSIG(status)));
    fclose(test->output);
    return passed;
}

static bool is_chosen(const Test *test, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strstr(test->name, argv[i])) return true;
    return argc == 1;
}

int main(int argc, char **argv) {
    const char *bmod = arena_printf(arena, "%s/bmod", dirname(argv[0]));
    const int n_cores = bmod_core_count();
    int n_started = 0, n_finished = 0, n_passed = 0;
    for (int i = 0; i < tests.count; i++) {
        if (!is_chosen(&tests.items[i], argc, argv)) continue;
        if (n_started - n_finished == n_cores) {
            n_passed += finish_one();
            n_finished++;
        }
        start(&tests.items[i], bmod);
        n_started++;
    }
    for (; n_finished < n_started; n_finished++) n_passed += finish_one();
    printf("%d passed, %d failed\n", n_passed, n_finished - n_passed);
    arena_free(arena);
    return n_passed == n_finished && n_finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
