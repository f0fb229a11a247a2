/* tests/interface/calls.h: what the tests of bmod.h share. */
#ifndef BMOD_TESTS_INTERFACE_CALLS_H
#define BMOD_TESTS_INTERFACE_CALLS_H

#include "library/bmod.h"
#include "tests/support/test.h"

/* Of the latest call. */
extern BmodError last_error;

/* Each fails the test for NULL, and frees its argument when the test ends. */
const void *answered(const void *result);
const BmodFit *kept_fit(const BmodFit *fit);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
