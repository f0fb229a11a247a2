#include "codegen/toolchain.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void add_words(Arena *arena, Words *words, const char *const *added, int count) {
    for (int i = 0; i < count; i++) LIST_PUSH(arena, *words, added[i]);
}

const char *scratch_new(Arena *arena, BmodError *error) {
    const char *root = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/bmod-XXXXXX", root && root[0] == '/' ? root : P_tmpdir);
    if (mkdtemp(folder)) return folder;
    bmod_fail(error, "cannot make the temporary folder %s: %s", folder, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_remove(const char *folder) { nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

bool finish_file(FILE *file, const char *path, BmodError *error) {
    bool has_failed = !file || ferror(file);
    if (file && fclose(file) != 0) has_failed = true;
    return !has_failed || bmod_fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool run_c_compiler(Arena *arena, const Words *arguments, BmodError *error) {
    const char *compiler = getenv("CC");
    const char **words = ARENA_ARRAY(arena, const char *, arguments->count + 2);
    words[0] = compiler && *compiler ? compiler : "cc";
    for (int i = 0; i < arguments->count; i++) words[i + 1] = arguments->items[i];
    pid_t child = 0;
    int status = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (status) return bmod_fail(error, "cannot run the C compiler '%s': %s", words[0], strerror(status));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return bmod_fail(error, "lost track of the C compiler: %s", strerror(errno));
    return status == 0 || bmod_fail(error, "the C compiler '%s' failed", words[0]);
}
