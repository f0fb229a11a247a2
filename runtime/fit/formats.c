/* What the readers of all formats share. */
#include "runtime/fit/formats.h"

#include <stdlib.h>
#include <string.h>

const char *bmod_spill_directory(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

void bmod_note_gap(BmodDraws *draws, const char *path, const char *fault) {
    enum { LONGEST_GAP = 600 };
    static const char more[] = " There are more.";
    draws->incomplete = true;
    if (!draws->gap)
        draws->gap = arena_printf(draws->arena, "%s %s.", path, fault);
    else if (strlen(draws->gap) < LONGEST_GAP)
        draws->gap = arena_printf(draws->arena, "%s %s %s.", draws->gap, path, fault);
    else if (!strstr(draws->gap, more))
        draws->gap = arena_printf(draws->arena, "%s%s", draws->gap, more);
}

bool bmod_agree_on_columns(BmodDraws *draws, const BmodWords *names, bool dotted, const char *path,
                           BmodError *error) {
    if (!draws->columns.count)
        for (int i = 0; i < names->count; i++) bmod_draws_add_column(draws, names->items[i], dotted);
    for (int i = 0; i < names->count && i < draws->columns.count; i++)
        if (strcmp(names->items[i], draws->columns.items[i].name))
            return bmod_fail(error,
                             "cannot pool %s with the draws before it: it has '%s' where they have '%s'",
                             path, names->items[i], draws->columns.items[i].name);
    return names->count == draws->columns.count ||
           bmod_fail(error, "cannot pool %s with the draws before it: it has %d columns and they have %d",
                     path, names->count, draws->columns.count);
}

bool bmod_is_index_name(const char *name, const char *index) {
    name += name[0] == '.';
    size_t length = strlen(index);
    return !strncasecmp(name, index, length) && (!name[length] || !strcmp(name + length, "__"));
}
