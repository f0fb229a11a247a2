#include "support/number.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

TEST(data_numbers_are_written_as_any_other) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 200000; i++) {
        const double digits = round((erand48(seed) - 0.5) * pow(10, i % 18));
        const double value = digits / pow(10, i / 18 % 14);
        char quick[NUMBER_TEXT_MAX + 1], plain[NUMBER_TEXT_MAX + 1];
        *number_format_measured(quick, value) = *number_format(plain, value) = 0;
        assert_string_equal(quick, plain);
        assert_true(strtod(quick, NULL) == value);
    }
}
