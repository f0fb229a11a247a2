/* tests/language/forms.h: pieces of a model block, each held to what it must come to.
 *
 * They may use the parameter `vector[3] x`, evaluated at (1, 2, 3), whose elements are also `a`, `b` and `c`;
 * the data `zero`, `two` and `billion`, which the compiler cannot fold; and the data
 * `array[3] int k = {3, 1, 3}` and `vector[3] y = [0.5, 1.5, -1]'`. */
#ifndef BMOD_TESTS_LANGUAGE_FORMS_H
#define BMOD_TESTS_LANGUAGE_FORMS_H

#include "tests/support/model.h"

typedef struct {
    const char *statements, *expected;
} Form;

/* Optimised or not, the statements give the log density and gradient of `target += expected`. `digits(v)`
 * reads a vector as a decimal number, so that one number shows every element. */
void test_forms(const char *functions, const Form *forms, int count);

/* Optimised or not, the statements fail with this status, and a message that holds their position and
 * `expected`. */
void test_failures(const char *functions, BmodStatus status, const Form *forms, int count);

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
