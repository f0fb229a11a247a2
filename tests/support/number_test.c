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

TEST(numbers_of_everyday_size_read_back_exactly) {
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; i < 100000; i++) {
        double value = (erand48(seed) + erand48(seed) * 0x1p-48) * pow(10, i % 28 - 8);
        char text[NUMBER_TEXT_MAX];
        *number_format(text, value) = '\0';
        assert_true(strtod(text, NULL) == value);
    }
}

TEST(numbers_are_written_as_people_write_them) {
    const char *const spellings[] = {"0",
                                     "-0",
                                     "100000",
                                     "75.5",
                                     "-0.25",
                                     "0.00001",
                                     "1e-6",
                                     "1.5e-7",
                                     "9007199254740991",
                                     "1.25e22",
                                     "1e16",
                                     "5e-324",
                                     "inf",
                                     "-inf",
                                     "nan",
                                     "0.30000000000000004",
                                     "-1.7976931348623157e308"};
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        char text[NUMBER_TEXT_MAX];
        *number_format(text, strtod(spellings[i], NULL)) = '\0';
        assert_string_equal(text, spellings[i]);
    }
}
