/* support/spreadsheet.h: keeping CSV's text cells from being run as a spreadsheet's formulas.
 *
 * A writer puts an apostrophe before such a text, and a reader takes it off. A text that already has
 * apostrophes there gets one more, so that every text reads back as it was. */
#ifndef BMOD_SUPPORT_SPREADSHEET_H
#define BMOD_SUPPORT_SPREADSHEET_H

#include <stdbool.h>
#include <stddef.h>

bool spreadsheet_needs_guard(const char *text, size_t length);

/* Whether the first byte is such an apostrophe. */
static inline bool spreadsheet_is_guarded(const char *text, size_t length) {
    return length && *text == '\'' && spreadsheet_needs_guard(text + 1, length - 1);
}

#endif
