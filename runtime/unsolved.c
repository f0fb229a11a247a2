#include "runtime/unsolved.h"

#include <inttypes.h>
#include <string.h>

void bmod_unsolved_add(BmodUnsolved *total, BmodUnsolved more) {
    if (more.count) *total = (BmodUnsolved){total->count + more.count, more.format, more.shown};
}

const char *bmod_unsolved_warning(Arena *arena, BmodUnsolved unsolved) {
    const char *cause = unsolved.format, *blank = strstr(cause, "{}");
    if (blank)
        cause = arena_printf(arena, "%.*s%g%s", (int)(blank - cause), cause, unsolved.shown, blank + 2);
    return arena_printf(arena,
                        "A solver failed at %" PRId64 " of the points tried, so the results may leave out a "
                        "region where it fails. The last time, %s. Bound the parameters to where a solution "
                        "exists, or change the solver's tolerances.",
                        unsolved.count, cause);
}
