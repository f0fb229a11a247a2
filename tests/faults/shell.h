/* tests/faults/shell.h: lines of shell, for tests of pipes, limits and files. */
#ifndef BMOD_TESTS_FAULTS_SHELL_H
#define BMOD_TESTS_FAULTS_SHELL_H

#include "tests/support/test.h"

/* Runs bash in the test's own folder, where `bmod` is the one under test, $IN is tests/faults/files, and
 * $STORED holds the stored fits. */
TestRun shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Asserts status 0, and returns the output. */
const char *succeeded(TestRun run);
/* Asserts status 1, and that the error has this part. */
void assert_refused(TestRun run, const char *part);

#endif
