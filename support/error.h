/* support/error.h: how code outside the compiler reports a fault. The caller decides what to print. */
#ifndef BMOD_SUPPORT_ERROR_H
#define BMOD_SUPPORT_ERROR_H

#include "support/error_record.h"

#include <stdbool.h>

/* Always returns false, so that a failing function can `return bmod_fail(...)`. */
bool bmod_fail(BmodError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same for adding to the text of a failure, whose place it keeps. */
bool bmod_reword(BmodError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
