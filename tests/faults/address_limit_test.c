/* Linear algebra on several threads, where the address space is short. */
#include "tests/support/test.h"

static TestRun sample_within(const char *sampler, const char *kilobytes) {
    return TEST_RUN("sh", "-c", "ulimit -v \"$0\" && exec timeout 60 \"$@\"", kilobytes, sampler, "--set",
                    "N=80", "--threads", "4", "--warmup", "20", "--draws", "20", "--seed", "1", "-o",
                    test_path(kilobytes));
}

TEST(address_limit_lets_a_sampler_finish) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its shadow memory passes any limit */
#endif
    const char *sampler = test_path("gp");
    assert_int_equal(BMOD("build", "tests/faults/solvers/gp.stan", "-o", sampler).status, 0);
    const TestRun cramped = sample_within(sampler, "120000");
    assert_int_equal(cramped.status, 0);
    assert_contains(cramped.out, "rho");
}
