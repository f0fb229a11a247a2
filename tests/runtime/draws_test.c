#include "runtime/fit/draws.h"
#include "runtime/memory.h"
#include "tests/support/test.h"

#include <sys/mman.h>
#include <unistd.h>

TEST(the_first_draw_of_a_long_wide_run_takes_little_memory) {
    enum { N_COLUMNS = 1000, N_DRAWS = 20000 };
    BmodError error;
    BmodDraws *draws = bmod_draws_new();
    test_defer((void (*)(void *))bmod_draws_free, draws);
    bmod_draws_add_variable(draws, "x", 1, (int64_t[]){N_COLUMNS});
    assert_true(bmod_draws_add_chain(draws, 1, N_DRAWS, test_path(""), &error));
    bmod_draws_grow_gradually(draws);
    bmod_draws_append(draws, draws->chains.items, bmod_array_in(test_arena(), N_COLUMNS));

    const size_t page = (size_t)sysconf(_SC_PAGESIZE), n_pages = draws->n_bytes / page;
    unsigned char *is_resident = ARENA_ARRAY(test_arena(), unsigned char, n_pages);
    assert_int_equal(mincore(draws->chains.items->blocks, n_pages * page, is_resident), 0);
    size_t n_resident = 0;
    for (size_t i = 0; i < n_pages; i++) n_resident += is_resident[i] & 1;
    assert_in_range(n_resident, 1, N_COLUMNS / BMOD_BLOCK_WIDTH);
}
