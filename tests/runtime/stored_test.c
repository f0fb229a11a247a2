/* A fit of each released format version, as that release wrote it. These files never change. */
#include "tests/support/test.h"

TEST(a_stored_fit_of_version_1_opens_whole) {
    TestRun run = BMOD("summary", "tests/runtime/stored/version-1", "--json");
    assert_int_equal(run.status, 0);
    const char *parts[] = {"\"complete\": true", "a[east]",      "1.822592273920", "a[west]",
                           "0.089877552918",     "\"draws\": 12"};
    for (int i = 0; i < COUNT_OF(parts); i++) assert_contains(run.out, parts[i]);
}

TEST(a_stored_fit_of_version_2_opens_whole) {
    TestRun run = BMOD("summary", "tests/runtime/stored/version-2", "--json");
    assert_int_equal(run.status, 0);
    const char *parts[] = {"\"complete\": true", "a[east]",      "1.530418615347", "a[west]",
                           "-0.455572471282",    "\"draws\": 12"};
    for (int i = 0; i < COUNT_OF(parts); i++) assert_contains(run.out, parts[i]);
}

TEST(a_stored_fit_of_version_3_opens_whole) {
    TestRun run = BMOD("summary", "tests/runtime/stored/version-3", "--json");
    assert_int_equal(run.status, 0);
    const char *parts[] = {"\"complete\": true", "a[east]",      "1.836760180438", "a[west]",
                           "-0.065014721702",    "\"draws\": 12"};
    for (int i = 0; i < COUNT_OF(parts); i++) assert_contains(run.out, parts[i]);
    /* The mean over both states of the lognormal densities of 1.5, 4 and 2.5. */
    assert_contains(BMOD("summary", "tests/runtime/stored/version-3-exact").out, "log -6.151439336");
}

TEST(a_stored_exact_fit_is_not_resumed) {
    assert_contains(BMOD("run", "--resume", "tests/runtime/stored/version-2-exact").err, "it is exact");
}
