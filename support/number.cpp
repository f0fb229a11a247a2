// The fast exact conversions are C++ libraries, both header-only; this file gives them C linkage.
#include "support/number.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <dragonbox-1.1.3/dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace {

constexpr int most_digits = 17, most_leading_zeros = 4;

// Eight digits at once, by halving the width of the lanes: 4 + 4, then pairs, then single digits.
// Returns how many of them are zeros at the end.
inline int write_eight_digits(char *out, uint64_t value) {
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    const uint64_t digits = tens | (pairs - 10 * tens) << 8;
    uint64_t text = digits + 0x3030303030303030;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) text = __builtin_bswap64(text);
    std::memcpy(out, &text, sizeof text);
    return digits ? __builtin_clzll(digits) / 8 : 8;
}

// Lays out Dragonbox's decimal, whose own printer writes 75.5 as 7.55E1. Copies have fixed sizes, and may
// run past the end of the text, because a branch on the number of digits is mispredicted half the time.
char *write_decimal(char *out, uint64_t significand, int exponent) {
    constexpr uint64_t e8 = 100000000, e15 = e8 * e8 / 10;
    for (; significand < e15; significand *= 10) exponent--;
    const bool is_short = significand < 10 * e15;
    significand *= is_short ? 10 : 1;
    const int n_whole = exponent - is_short + most_digits;

    char digits[most_digits];
    digits[0] = static_cast<char>('0' + significand / e8 / e8);
    const int middle_zeros = write_eight_digits(digits + 1, significand / e8 % e8);
    const int last_zeros = write_eight_digits(digits + 9, significand % e8);
    const int count = most_digits - last_zeros - (last_zeros == 8 ? middle_zeros : 0);

    if (n_whole <= 0 && -n_whole <= most_leading_zeros) {
        std::memcpy(out, "0.00000", 8);
        out += 2 - n_whole;
        std::memcpy(out, digits, most_digits);
        return out + count;
    }
    const bool is_plain = n_whole > 0 && n_whole < count;
    const int point = is_plain ? n_whole : 1;
    std::memcpy(out + 1, digits, most_digits);
    for (int i = 0; i < point; i++) out[i] = digits[i];
    out[point] = '.';
    out += count + (count > 1);
    if (is_plain) return out;
    *out++ = 'e';
    return std::to_chars(out, out + 4, n_whole - 1).ptr;
}

} // namespace

char *number_format(char *out, double value) {
    *out = '-';
    out += std::signbit(value) && !std::isnan(value);
    value = std::fabs(value);
    if (value < 0x1p53 && value == static_cast<double>(static_cast<int64_t>(value)))
        return std::to_chars(out, out + most_digits, static_cast<int64_t>(value)).ptr;
    if (!std::isfinite(value)) return static_cast<char *>(mempcpy(out, std::isnan(value) ? "nan" : "inf", 3));
    const auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::trailing_zero::ignore);
    return write_decimal(out, decimal.significand, decimal.exponent);
}

// No two decimals of up to 15 digits read as the same double, so one that reads back is the shortest.
char *number_format_measured(char *out, double value) {
    constexpr int64_t e8 = 100000000;
    const double size = std::fabs(value);
    if (!(size >= 1e-4 && size < 1e7)) return number_format(out, value);
    const auto scaled = static_cast<int64_t>(std::llrint(size * e8));
    if (static_cast<double>(scaled) / e8 != size) return number_format(out, value);
    *out = '-';
    out += value < 0;
    out = std::to_chars(out, out + 8, static_cast<uint32_t>(scaled / e8)).ptr;
    *out = '.';
    const int n_decimals = 8 - write_eight_digits(out + 1, scaled % e8);
    return out + n_decimals + (n_decimals > 0);
}

bool number_parse(const char *text, size_t length, double *value) {
    const char *end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-') text++;
    const auto result = fast_float::from_chars(text, end, *value);
    return result.ec == std::errc() && result.ptr == end;
}
