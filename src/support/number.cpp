// The fast exact conversions are C++ libraries; this file only gives them C linkage.
#include "support/number.h"

#include <charconv>
#include <fast_float/fast_float.h>

char *number_format(char *out, double value) { return std::to_chars(out, out + NUMBER_TEXT_MAX, value).ptr; }

bool number_parse(const char *text, size_t length, double *value) {
    const char *end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-') text++;
    const auto result = fast_float::from_chars(text, end, *value);
    return result.ec == std::errc() && result.ptr == end;
}
