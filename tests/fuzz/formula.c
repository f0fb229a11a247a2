/* Any text is a formula or gets a message. */
#include "formula/equations.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *columns[] = {"y", "x", "g", "two words"};
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    const Node *tree = formula_syntax(arena, arena_strndup(arena, (const char *)bytes, length), &diags);
    const Formula *formula =
        tree ? formula_terms(arena, tree, (BmodWords){columns, COUNT_OF(columns)}, &diags) : NULL;
    diags_print(&diags, fuzz_sink());
    fuzz_require(!formula == (diags.n_errors > 0), "a formula fails without an error, or passes with one");
    arena_free(arena);
    return 0;
}
