/* support/number.h: doubles to and from text, exactly and in any locale. */
#ifndef BMOD_SUPPORT_NUMBER_H
#define BMOD_SUPPORT_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_TEXT_MAX = 32 };

/* Writes the shortest text that reads back as `value`, with no terminator, and returns its end. `out` has
 * room for NUMBER_TEXT_MAX bytes. */
char *number_format(char *out, double value);

/* The same text, sooner for a measurement with few decimals and a little later for any other number. */
char *number_format_measured(char *out, double value);

/* True if all `length` bytes spell one number. */
bool number_parse(const char *text, size_t length, double *value);

#ifdef __cplusplus
}
#endif

#endif
