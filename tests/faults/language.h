/* tests/faults/language.h: fits of the models in tests/faults/language. */
#ifndef BMOD_TESTS_FAULTS_LANGUAGE_H
#define BMOD_TESTS_FAULTS_LANGUAGE_H

#include "tests/course/course.h"
#include "tests/frontend/analyse.h"

#define LANGUAGE_INPUT(name) ("tests/faults/language/" name)

/* The summary of a fit that is saved in the test's folder under that name. */
#define FITTED(name, ...) BMOD_JSON("run", __VA_ARGS__, "--seed", "1", "-o", test_path(name))

#endif
