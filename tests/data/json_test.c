#include "runtime/data/data.h"
#include "tests/data/loading.h"

#include <math.h>

TEST(data_json_text_is_trimmed_as_in_a_table) {
    assert_contains(
        LOAD("data { int J; array[3] int<lower=1, upper=J> g; }", JSON("{\"g\": [\"a\", \" a \", \"b\"]}")),
        "g[3] = 1 1 2\n");
}

TEST(data_json_reads_stans_spellings) {
    const char *path = test_file("d.json", "{\"x\": [[NaN, -Infinity, Inf], [\"-inf\", \"NaN\", 1e3]],"
                                           "\"e\": [], \"big\": 2147483648, \"r\": [[1], [2, 3]]}");
    BmodError error;
    BmodData *data = bmod_data_load(NULL, &(BmodDataRequest){.paths = &path, .n_paths = 1}, &error);
    assert_non_null(data);
    double x[6];
    int64_t big = 0;
    const double want[] = {NAN, -INFINITY, INFINITY, -INFINITY, NAN, 1000};
    assert_true(bmod_data_reals(data, "x", 2, (int64_t[]){2, 3}, x, &error));
    for (int i = 0; i < 6; i++) assert_true(isnan(want[i]) ? isnan(x[i]) : x[i] == want[i]);
    assert_true(bmod_data_reals(data, "e", 2, (int64_t[]){0, 3}, x, &error));
    assert_false(bmod_data_reals(data, "e", 2, (int64_t[]){1, 1}, x, &error));
    assert_false(bmod_data_ints(data, "big", 0, NULL, &big, &error));
    assert_false(bmod_data_reals(data, "r", 2, (int64_t[]){2, 1}, x, &error));
    assert_contains(error.text, "not rectangular");
    bmod_data_free(data);
}
