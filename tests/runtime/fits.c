#include "tests/runtime/fits.h"

#include "runtime/fit/formats.h"

#include <string.h>
#include <unistd.h>

bool exists(const char *name) { return access(test_path(name), F_OK) == 0; }

const char *rows_of(const char *name) {
    const char *text = test_read(test_path(name));
    assert_contains(text, "\nlp__");
    const char *start = strstr(text, "\nlp__"), *end = strstr(start, "# \n");
    return arena_strndup(test_arena(), start, end ? (size_t)(end - start) : strlen(start));
}

static const BmodDraws *read_rows(const char *name) {
    BmodError error;
    BmodDraws *draws = bmod_draws_new();
    test_defer((void (*)(void *))bmod_draws_free, draws);
    if (!bmod_read_stan_rows(draws, test_path(name), &error)) fail_msg("%s", error.text);
    return draws;
}

int count_rows(const char *name) {
    const BmodDraws *draws = read_rows(name);
    return draws->chains.count ? (int)draws->chains.items->count : 0;
}

double cell_of(const char *name, int row, const char *column) {
    const BmodDraws *draws = read_rows(name);
    assert_true(bmod_draws_find(draws, column) >= 0 && row < draws->chains.items->count);
    return *bmod_draw_at(draws->chains.items, row, bmod_draws_find(draws, column));
}

const char *build_from(const char *text, const char *output, const char *option) {
    const TestRun run = BMOD("build", test_file("built.bmod", text), "-o", test_path(output), option);
    if (run.status) fail_msg("%s", run.err);
    return test_path(output);
}
