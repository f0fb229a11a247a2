#include "tests/short/density.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Density logp_at(const char *model, const char *table, const char *point) {
    const TestRun run = BMOD("logp", test_file("m.bmod", model), test_file("d.csv", table), "--at",
                             test_file("at.csv", point));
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
