#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

bool bmod_fail(BmodError *error, const char *format, ...) {
    /* Formatted apart, so that an argument may be the error's own text. */
    BmodError formatted;
    va_list args;
    va_start(args, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, args);
    va_end(args);
    *error = formatted;
    return false;
}
