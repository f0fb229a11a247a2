/* tests/runtime/fits.h: looking into the files that runs leave in the test's folder. */
#ifndef BMOD_TESTS_RUNTIME_FITS_H
#define BMOD_TESTS_RUNTIME_FITS_H

#include "tests/support/test.h"

#include <stdbool.h>

bool exists(const char *name);
/* A Stan CSV file from its header on, without the comments that hold timings. */
const char *rows_of(const char *name);
/* Whole lines that are neither comments nor the header. */
int count_rows(const char *name);
/* One cell of those, from 0. */
double cell_of(const char *name, int row, const char *column);

/* Runs `bmod build` on that text, with any one more option, and returns the path of what it wrote. */
const char *build_from(const char *text, const char *output, const char *option);

#endif
