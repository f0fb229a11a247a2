#include "tests/short/density.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Density logp_at(const char *model, const char *table, const char *point) {
    return logp_beside(model, table, NULL, point);
}

Density logp_beside(const char *model, const char *table, const char *path, const char *point) {
    const TestRun run = BMOD("logp", test_file("m.bmod", model), test_file("d.csv", table), "--at",
                             test_file("at.csv", point), path);
    if (run.status) fail_msg("%s", run.err);
    Density density = {0};
    for (char *at = strchr(run.out, '\n'); at && at[1] && density.count < MAX_VALUES;)
        density.values[density.count++] = strtod(at + 1, &at);
    return density;
}

void assert_same_density(Density got, Density want) {
    assert_int_equal(got.count, want.count);
    assert_true(want.count > 1 && isfinite(want.values[0]));
    for (int i = 0; i < want.count; i++) assert_close(got.values[i], want.values[i], 1e-11);
}

void assert_run_fails(const char *model, const char *table, const char *message) {
    const TestRun run =
        BMOD("run", test_file("m.bmod", model), test_file("d.csv", table), "-o", test_path("refused"));
    assert_int_not_equal(run.status, 0);
    assert_contains(run.err, message);
}

const char *fit_to_table(const char *model, const char *table) {
    const char *fit = test_path("fit");
    const TestRun run = BMOD("run", test_file("fitted.bmod", model), test_file("fitted.csv", table), "-o",
                             fit, "--force", "--seed", "1");
    assert_int_equal(run.status, 0);
    return fit;
}

Predicted predictions_for(const char *fit, const char *table, bool is_mean) {
    const char *rows = table ? test_file("new.csv", table) : "--all";
    const TestRun run =
        is_mean ? BMOD("predict", fit, rows, "--csv", "--mean") : BMOD("predict", fit, rows, "--csv");
    assert_int_equal(run.status, 0);
    Predicted it = {0};
    for (const char *line = run.out; (line = strchr(line, '\n')) && line[1] && it.count < MAX_VALUES;
         it.count++) {
        for (int skipped = 0; skipped < 3; skipped++) line = strchr(line + 1, ',');
        char *end = NULL;
        it.means[it.count] = strtod(line + 1, &end);
        it.sds[it.count] = strtod(end + 1, NULL);
    }
    return it;
}
