/* tests/fuzz/harness.h: what the libFuzzer targets share. A target aborts where a promise of the code is
 * broken. */
#ifndef BMOD_TESTS_FUZZ_HARNESS_H
#define BMOD_TESTS_FUZZ_HARNESS_H

#include "support/arena.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* A private folder, removed at exit. */
const char *fuzz_folder(void);
/* Writes a file of that folder and returns its path. */
const char *fuzz_file(Arena *arena, const char *name, const void *bytes, size_t length);

/* A stream that discards what it is given. */
FILE *fuzz_sink(void);

/* Aborts with the explanation unless `holds`. */
void fuzz_require(bool holds, const char *explanation);

#endif
