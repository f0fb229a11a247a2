#include "support/spreadsheet.h"

#include "support/number.h"

#include <math.h>
#include <string.h>

bool spreadsheet_needs_guard(const char *text, size_t length) {
    /* Some spreadsheets trim a cell's spaces before they look at it. */
    while (length && (*text == '\'' || *text == ' ')) text++, length--;
    if (!length || !*text || !strchr("=+-@\t\r", *text)) return false;
    double number = NAN;
    return !strchr("+-", *text) || !number_parse(text, length, &number) || !isfinite(number);
}
