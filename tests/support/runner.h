/* tests/support/runner.h: between the program that shares tests among the cores and the code of one test. */
#ifndef BMOD_TESTS_SUPPORT_RUNNER_H
#define BMOD_TESTS_SUPPORT_RUNNER_H

#include "tests/support/test.h"

#include <stdbool.h>

/* Runs one test in this process. `bmod` is the path of the program under test. */
bool test_passes(const char *name, CMUnitTestFunction function, const char *bmod);

#endif
