#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formatted apart, so that an argument may be the error's own text. */
static void set_text(BmodError *error, const char *format, va_list args) {
    char text[sizeof error->text];
    vsnprintf(text, sizeof text, format, args);
    memcpy(error->text, text, strlen(text) + 1);
}

bool bmod_fail(BmodError *error, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set_text(error, format, args);
    va_end(args);
    error->file[0] = '\0';
    error->row = error->line = error->column = 0;
    return false;
}

bool bmod_reword(BmodError *error, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set_text(error, format, args);
    va_end(args);
    return false;
}
