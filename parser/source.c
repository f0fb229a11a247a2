#include "parser/source.h"

#include <errno.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

const Source *source_read(Arena *arena, const char *path, BmodError *error) {
    FILE *file = fopen(path, "rb");
    /* Untouched pages cost nothing. */
    char *text = arena_alloc(arena, MAX_SOURCE_BYTES + 2, 1);
    size_t length = file ? fread(text, 1, MAX_SOURCE_BYTES + 1, file) : 0;
    bool is_read = (file && !ferror(file)) || bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (file) fclose(file);
    if (is_read && length > MAX_SOURCE_BYTES)
        is_read = bmod_fail(error, "%s is over %d MiB, which is too long for a model", path,
                            MAX_SOURCE_BYTES >> 20);
    return is_read
               ? arena_copy(arena, &(Source){.name = path, .text = text, .length = length}, 1, sizeof(Source))
               : NULL;
}
