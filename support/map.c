/* All by open addressing. */
#include "support/map.h"

#include <string.h>

struct MapEntry {
    intptr_t key;
    void *value;
};

static struct MapEntry *find_entry(const Map *map, intptr_t key) {
    intptr_t slot = key & (map->capacity - 1);
    for (int step = 1; map->entries[slot].key && map->entries[slot].key != key; step++)
        slot = (slot + step) & (map->capacity - 1);
    return &map->entries[slot];
}

void *map_get(const Map *map, intptr_t key) { return map->capacity ? find_entry(map, key)->value : NULL; }

void map_set(Arena *arena, Map *map, intptr_t key, void *value) {
    if (2 * map->count >= map->capacity) {
        Map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 8;
        map->entries = ARENA_ARRAY(arena, struct MapEntry, map->capacity);
        for (int i = 0; i < old.capacity; i++)
            if (old.entries[i].key) *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct MapEntry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct MapEntry){key, value};
}

/* FNV-1a */
size_t text_hash(const char *text, size_t length) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return (size_t)(hash ^ hash >> 32);
}

static int *find_slot(const TextSet *set, const char *text, size_t length) {
    for (size_t at = text_hash(text, length);; at++) {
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

void *text_map_get(const TextMap *map, const char *key) {
    const int number = text_set_find(&map->keys, key);
    return number < 0 ? NULL : map->values.items[number];
}

void text_map_set(Arena *arena, TextMap *map, const char *key, void *value) {
    const int number = text_set_put(arena, &map->keys, key);
    if (number == map->values.count) LIST_PUSH(arena, map->values, NULL);
    map->values.items[number] = value;
}
