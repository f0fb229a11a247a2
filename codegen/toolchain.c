#include "codegen/toolchain.h"

#include "support/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a signal that ends the process clears away first. Of folders in use at once, only the first is known.
 */
static struct {
    const char *_Atomic folder;
    _Atomic pid_t compiler;
} pending;

void add_words(Arena *arena, Words *words, const char *const *added, int count) {
    for (int i = 0; i < count; i++) LIST_PUSH(arena, *words, added[i]);
}

/* With only the calls that a signal handler may make. */
static void remove_folder(const char *path) {
    _Alignas(struct dirent64) char entries[2048];
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen)
            unlinkat(folder, ((struct dirent64 *)at)->d_name, 0);
    close(folder);
    rmdir(path);
}

void toolchain_clear_away(void) {
    const pid_t compiler = pending.compiler;
    const char *folder = pending.folder;
    if (compiler) kill(compiler, SIGTERM);
    if (folder) remove_folder(folder);
}

const char *scratch_new(Arena *arena, BmodError *error) {
    const char *root = getenv("TMPDIR"), *none = NULL;
    char *folder = arena_printf(arena, "%s/bmod-XXXXXX", root && root[0] == '/' ? root : P_tmpdir);
    if (!mkdtemp(folder)) {
        bmod_fail(error, "cannot make the temporary folder %s: %s", folder, strerror(errno));
        return NULL;
    }
    atomic_compare_exchange_strong(&pending.folder, &none, folder);
    return folder;
}

void scratch_remove(const char *folder) {
    remove_folder(folder);
    atomic_compare_exchange_strong(&pending.folder, &folder, NULL);
}

bool finish_file(FILE *file, const char *path, BmodError *error) {
    bool has_failed = !file || ferror(file);
    if (file && fclose(file) != 0) has_failed = true;
    return !has_failed || file_cannot_write(path, errno, error);
}

bool run_c_compiler(Arena *arena, const Words *arguments, BmodError *error) {
    const char *compiler = getenv("CC");
    const char **words = ARENA_ARRAY(arena, const char *, arguments->count + 2);
    words[0] = compiler && *compiler ? compiler : "cc";
    for (int i = 0; i < arguments->count; i++) words[i + 1] = arguments->items[i];
    pid_t child = 0;
    int status = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (status) return bmod_fail(error, "cannot run the C compiler '%s': %s", words[0], strerror(status));
    pending.compiler = child;
    const pid_t ended = TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    pending.compiler = 0;
    if (ended < 0) return bmod_fail(error, "lost track of the C compiler: %s", strerror(errno));
    return status == 0 || bmod_fail(error, "the C compiler '%s' failed", words[0]);
}
