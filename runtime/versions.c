#include "runtime/versions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t value;
    const char *name; /* not terminated */
    size_t length;
} Assumption;

const char *bmod_assume(Arena *arena, const char *assumptions, const char *name, int64_t value) {
    return arena_printf(arena, "%s%" PRId64 " %s\n", assumptions ? assumptions : "", value, name);
}

/* Moves past the line. False at the end. */
static bool read_assumption(const char **rest, Assumption *assumption) {
    if (!*rest || !**rest) return false;
    char *space = NULL;
    assumption->value = strtoll(*rest, &space, 10);
    assumption->name = space + 1;
    assumption->length = strcspn(assumption->name, "\n");
    *rest = assumption->name + assumption->length + 1;
    return true;
}

bool bmod_assumed_value(const char *assumptions, const char *name, int64_t *value) {
    for (Assumption it; read_assumption(&assumptions, &it);) {
        if (it.length != strlen(name) || memcmp(it.name, name, it.length) != 0) continue;
        *value = it.value;
        return true;
    }
    return false;
}

static bool are_met(const char *assumptions, const BmodData *data) {
    Arena *arena = arena_new();
    bool is_met = true;
    for (Assumption it; is_met && read_assumption(&assumptions, &it);) {
        int64_t value = 0;
        BmodError ignored; /* `prepare` will meet it again */
        is_met = bmod_data_ints(data, arena_strndup(arena, it.name, it.length), 0, NULL, &value, &ignored) &&
                 value == it.value;
    }
    arena_free(arena);
    return is_met;
}

const BmodModel *bmod_version_for(const BmodModel *model, const BmodData *data) {
    for (const BmodModel *version = model->next_version; version && data; version = version->next_version)
        if (are_met(version->assumptions, data)) return version;
    return model;
}
