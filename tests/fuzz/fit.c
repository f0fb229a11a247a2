/* Any bytes are draws or get a message. An input is a Stan CSV file or a table of draws or, if it has a form
 * feed, a fit: fit.json comes before that, and a chain's file after it. */
#include "runtime/fit/directory.h"
#include "runtime/fit/read.h"
#include "tests/fuzz/harness.h"

#include <string.h>

static void visit_draws(const BmodDraws *draws) {
    for (int column = 0; column < draws->columns.count; column++) {
        fputs(draws->columns.items[column].shown, fuzz_sink());
        for (int c = 0; c < draws->chains.count; c++) {
            const BmodChainDraws *chain = &draws->chains.items[c];
            fuzz_require(chain->count > 0 && chain->count <= chain->capacity, "a chain is empty or overfull");
            fwrite(bmod_draw_at(chain, chain->count - 1, column), sizeof(double), 1, fuzz_sink());
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena *arena = arena_new();
    const uint8_t *feed = memchr(bytes, '\f', length), *rows = feed ? feed + 1 : bytes;
    const char *path = fuzz_file(arena, "chain-1.csv", rows, length - (size_t)(rows - bytes));
    if (feed) {
        fuzz_file(arena, BMOD_FIT_MANIFEST, bytes, (size_t)(feed - bytes));
        path = fuzz_folder();
    }
    BmodError error;
    BmodDraws *draws = bmod_read_draws(&(BmodWords){&path, 1}, &error);
    if (draws) visit_draws(draws);
    bmod_draws_free(draws);
    arena_free(arena);
    return 0;
}
