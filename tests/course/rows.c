#include "tests/course/rows.h"

void check_rows(const json_t *summary, const char *lower, const char *upper, const Row *rows, int count) {
    const char *const statistics[] = {"mean", "sd", lower, "median", upper};
    for (int r = 0; r < count; r++)
        for (int s = 0; s < COUNT_OF(statistics); s++)
            test_within(statistic_of(summary, rows[r].variable, statistics[s]), rows[r].cells[s][0],
                        rows[r].cells[s][1],
                        arena_printf(test_arena(), "%s of %s", statistics[s], rows[r].variable), __FILE__,
                        __LINE__);
}
