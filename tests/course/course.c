#include "tests/course/course.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *fit_words(const char *const *words) {
    static int n_fits;
    Arena *arena = test_arena();
    const char *fit = test_path(arena_printf(arena, "fit-%d", ++n_fits));
    const char *const ending[] = {"--seed", "1", "-o", fit, NULL};
    LIST(const char *) all = {0};
    LIST_PUSH(arena, all, test_bmod());
    while (*words) LIST_PUSH(arena, all, *words++);
    for (int i = 0; i < COUNT_OF(ending); i++) LIST_PUSH(arena, all, ending[i]);
    TestRun run = test_run_words(all.items);
    if (run.status) fail_msg("status %d: %s", run.status, run.err);
    return fit;
}

static void release_json(void *json) { json_decref(json); }

const json_t *printed_json(TestRun run) {
    if (run.status) fail_msg("status %d: %s", run.status, run.err);
    json_t *json = json_loads(run.out, 0, NULL);
    if (!json) fail_msg("not JSON: %s", run.out);
    test_defer(release_json, json);
    return json;
}

double number_at(const json_t *root, const char *path) {
    char *rest = arena_printf(test_arena(), "%s", path);
    for (const char *step = NULL; (step = strsep(&rest, "/"));)
        root =
            json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10)) : json_object_get(root, step);
    if (!json_is_number(root)) fail_msg("no number at %s", path);
    return json_number_value(root);
}

double statistic_of(const json_t *summary, const char *variable, const char *statistic) {
    const json_t *rows = json_object_get(summary, "variables");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(rows, i), "variable")), variable) == 0)
            return number_at(json_array_get(rows, i), statistic);
    fail_msg("the summary has no %s", variable);
    return NAN;
}

void test_within(double got, double want, double tolerance, const char *what, const char *file, int line) {
    test_close(got, want, tolerance / fmax(1, fabs(want)), what, file, line);
}
