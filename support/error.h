/* support/error.h: how code outside the compiler reports a fault. The caller decides what to print. */
#ifndef BMOD_SUPPORT_ERROR_H
#define BMOD_SUPPORT_ERROR_H

#include <stdbool.h>

typedef struct {
    char text[2048];
} BmodError;

/* Always returns false, so that a failing function can `return bmod_fail(...)`. */
bool bmod_fail(BmodError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
