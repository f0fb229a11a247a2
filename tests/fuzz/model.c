/* Any text is a model or gets a message. A model prints, and lowers to well-formed IR. */
#include "ir/lower/lower.h"
#include "tests/fuzz/harness.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    /* A directive could name any file of this machine. */
    if (memmem(bytes, length, "#include", strlen("#include"))) return 0;
    Arena *arena = arena_new();
    const Source source = {"fuzz.bmod", arena_strndup(arena, (const char *)bytes, length), length, false};
    Diags diags = {.arena = arena};
    TypedModel *model = sema_analyse(arena, &source, &diags);
    diags_print(&diags, fuzz_sink());
    fuzz_require(!model == (diags.n_errors > 0), "a model fails without an error, or passes with one");
    if (model) {
        sema_print_model(model, fuzz_sink());
        sema_print_names(model, fuzz_sink());
        const char *fault = ir_verify(lower_model(arena, model, (LowerOptions){.compiles_slopes = true}));
        fuzz_require(!fault, fault);
    }
    arena_free(arena);
    return 0;
}
