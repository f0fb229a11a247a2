#include "support/number.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

TEST(numbers_read_back_exactly) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 10000; i++) {
        double value = ldexp(erand48(seed) - 0.5, (int)(nrand48(seed) % 2000) - 1000), parsed = 0;
        char text[NUMBER_TEXT_MAX];
        assert_true(number_parse(text, (size_t)(number_format(text, value) - text), &parsed));
        assert_true(parsed == value);
    }
}
