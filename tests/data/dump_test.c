/* Data in R's dump format. */
#include "tests/faults/shell.h"

static const char model[] =
    "data { int N; array[N] int k; array[1] real one; array[0] int none; matrix[2, 3] m;\n"
    "       array[2, 1, 2] int a; vector[3] x; }\n";

TEST(dump_files_give_the_same_data_as_json) {
    test_file("m.stan", model);
    test_file("d.data.R",
              "# by hand\r\nN <- 4L; `k` = c(3:1, TRUE)\n\"one\" <-\nc(-1.5e-3)\nnone <- integer(0)\n"
              "m <- structure(c(11, 21, 12, 22,\n 13, 23), .Dim = c(2L, 3L))\n"
              "a <- structure(1:4, dim = c(2, 1, 2))\nx <- c(Inf, -Inf, .5)\nunused.name <- NA\n");
    test_file("d.json",
              "{\"N\": 4, \"k\": [3, 2, 1, 1], \"one\": [-0.0015], \"none\": [], \"a\": [[[1, 3]], [[2, 4]]],"
              " \"m\": [[11, 12, 13], [21, 22, 23]], \"x\": [Infinity, -Infinity, 0.5]}");
    assert_string_equal(succeeded(shell("bmod check m.stan d.data.R --stan-data")),
                        succeeded(shell("bmod check m.stan d.json --stan-data")));
}

TEST(dump_files_with_anything_else_are_refused_by_line) {
    const char *const cases[][2] = {
        {"N <- 1\nk <- rnorm(3)", "d.R:2: expected a number"},
        {"N <- 2 + 3", "d.R:1: expected a variable's name"},
        {"k <- c(1, 2", "expected ')'"},
        {"k <- 1:2000000000", "a count from 0"},
        {"m <- structure(1:5, .Dim = 2:3)", "dimensions that hold the 5 values"},
        {"m <- structure(1:2, levels = c(\"a\", \"b\"))", "expected '.Dim'"},
    };
    test_file("m.stan", model);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        test_file("d.R", cases[i][0]);
        assert_refused(shell("bmod check m.stan d.R"), cases[i][1]);
    }
}
