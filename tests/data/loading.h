/* tests/data/loading.h: loads data for a model, and shows the outcome as text. */
#ifndef BMOD_TESTS_DATA_LOADING_H
#define BMOD_TESTS_DATA_LOADING_H

#include "runtime/data/data.h"
#include "tests/support/test.h"

/* Each word is a path, or an option such as "--set=n=3". The result is the error, or else lines like these:
 *     y[2] = 1.5 2         every variable, with its sizes
 *     J: a b               the labels of a size
 *     note: ...
 * It also checks that the saved copy of the data loads to the same variables and labels. */
const char *load_words(const char *model, const char *const *words);
#define LOAD(model, ...) load_words(model, (const char *const[]){__VA_ARGS__, NULL})
/* The same for values in memory. */
const char *load_request(const char *model, BmodDataRequest request);
#define CSV(content) test_file("data.csv", content)
#define JSON(content) test_file("data.json", content)

#endif
