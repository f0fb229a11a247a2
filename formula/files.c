#include "formula/files.h"

#include "support/output_file.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_STEM = 64 };

static bool holds(const char *path, const char *text) {
    Bytes content;
    if (!file_view_open(path, &content)) return false;
    const bool is_same = content.length == strlen(text) && bytes_begin_with(content, text);
    file_view_close(content);
    return is_same;
}

const char *files_save_model(Arena *arena, const char *requested, const char *stem, const char *text,
                             BmodError *error) {
    if (strlen(stem) > LONGEST_STEM) stem = "model";
    for (int number = 1;; number++) {
        const char *path =
            requested ? requested : arena_printf(arena, number == 1 ? "%s.bmod" : "%s-%d.bmod", stem, number);
        const int reason = file_create(path, text);
        if (!reason || (reason == EEXIST && holds(path, text))) return path;
        if (reason == EEXIST && !requested) continue;
        if (reason == EEXIST)
            bmod_fail(error, "%s exists and holds something else. Remove it, or give --model another name",
                      path);
        else
            bmod_fail(error, "cannot write %s: %s. --model names another place", path, strerror(reason));
        return NULL;
    }
}
