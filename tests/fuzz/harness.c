#include "tests/fuzz/harness.h"

#include <ftw.h>
#include <stdlib.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS); }

const char *fuzz_folder(void) {
    if (folder) return folder;
    const char *parent = getenv("TMPDIR");
    fuzz_require(asprintf(&folder, "%s/bmod-fuzz-XXXXXX", parent ? parent : "/tmp") > 0 && mkdtemp(folder),
                 "cannot make a temporary folder");
    atexit(remove_folder);
    return folder;
}

const char *fuzz_file(Arena *arena, const char *name, const void *bytes, size_t length) {
    const char *path = arena_printf(arena, "%s/%s", fuzz_folder(), name);
    remove(path); /* truncating would wait for the disk */
    FILE *out = fopen(path, "wb");
    fuzz_require(out && fwrite(bytes, 1, length, out) == length && !fclose(out), "cannot write an input");
    return path;
}

FILE *fuzz_sink(void) {
    static FILE *sink;
    if (!sink) sink = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    return sink;
}

void fuzz_require(bool holds, const char *explanation) {
    if (holds) return;
    fprintf(stderr, "%s\n", explanation);
    abort();
}
