#include "runtime/data/text_set.h"

#include <stdint.h>
#include <string.h>

/* FNV-1a */
static size_t hash_text(const char *text, size_t length) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return (size_t)(hash ^ hash >> 32);
}

static int *find_slot(const TextSet *set, const char *text, size_t length) {
    for (size_t at = hash_text(text, length);; at++) {
        int *slot = &set->slots[at & (set->n_slots - 1)];
        if (!*slot) return slot;
        const char *known = set->list.items[*slot - 1];
        if (!strncmp(known, text, length) && !known[length]) return slot;
    }
}

int text_set_add(Arena *arena, TextSet *set, const char *text, size_t length) {
    length = strnlen(text, length);
    if (2 * (size_t)set->list.count >= set->n_slots) {
        set->n_slots = set->n_slots ? 2 * set->n_slots : 16;
        set->slots = ARENA_ARRAY(arena, int, set->n_slots);
        for (int i = 0; i < set->list.count; i++)
            *find_slot(set, set->list.items[i], strlen(set->list.items[i])) = i + 1;
    }
    int *slot = find_slot(set, text, length);
    if (!*slot) {
        LIST_PUSH(arena, set->list, arena_strndup(arena, text, length));
        *slot = set->list.count;
    }
    return *slot - 1;
}

int text_set_put(Arena *arena, TextSet *set, const char *text) {
    return text_set_add(arena, set, text, strlen(text));
}

int text_set_find(const TextSet *set, const char *text) {
    return set->n_slots ? *find_slot(set, text, strlen(text)) - 1 : -1;
}
