/* What one test can call on: its arena and folder, files, programs and assertions. */
#include "tests/support/test.h"

#include "tests/support/runner.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static Arena *current_arena;
static const char *bmod_path;
static char *folder;

typedef struct Deferred {
    void (*release)(void *);
    void *resource;
    struct Deferred *earlier;
} Deferred;
static Deferred *deferred;

void test_defer(void (*release)(void *), void *resource) {
    deferred = arena_copy(current_arena, &(Deferred){release, resource, deferred}, 1, sizeof *deferred);
}

static int set_up(void **state) {
    (void)state;
    current_arena = arena_new();
    folder = arena_printf(current_arena, "%s/bmod-test-XXXXXX", P_tmpdir);
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    for (; deferred; deferred = deferred->earlier) deferred->release(deferred->resource);
    int status = nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(current_arena);
    return status;
}

bool test_passes(const char *name, CMUnitTestFunction function, const char *bmod) {
    bmod_path = bmod;
    const struct CMUnitTest test = {name, function, set_up, tear_down, (void *)name};
    return _cmocka_run_group_tests("bmod", &test, 1, NULL, NULL) == 0;
}

Arena *test_arena(void) { return current_arena; }

const char *test_bmod(void) { return bmod_path; }

const char *test_path(const char *name) { return arena_printf(current_arena, "%s/%s", folder, name); }

const char *test_file(const char *name, const char *content) {
    const char *path = test_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *test_read(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("cannot read %s", path);
        return "";
    }
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    const char *copy = arena_strndup(current_arena, text, length > 0 ? (size_t)length : 0);
    free(text);
    fclose(file);
    return copy;
}

TestRun test_run_words(const char *const *words) {
    const char *out = test_path(".stdout"), *err = test_path(".stderr");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int failure = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) fail_msg("cannot run %s: %s", words[0], strerror(failure));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (TestRun){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), test_read(out),
                     test_read(err)};
}

void test_close(double got, double want, double tolerance, const char *what, const char *file, int line) {
    if (got == want) return;
    if (isfinite(want) && fabs(got - want) <= tolerance * fmax(1, fabs(want))) return;
    print_error("%s is %.17g, expected %.17g\n", what, got, want);
    _fail(file, line);
}

void test_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("expected \"%s\" in:\n%s\n", part, text);
    _fail(file, line);
}
