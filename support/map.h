/* support/map.h: looking things up by a number or by a text. */
#ifndef BMOD_SUPPORT_MAP_H
#define BMOD_SUPPORT_MAP_H

#include "support/arena.h"

#include <stdint.h>

/* A pointer for each number but 0. The numbers should differ in their low bits, as ids do. All zeros is the
 * empty map. */
typedef struct {
    struct MapEntry *entries;
    int count, capacity;
} Map;

/* NULL if absent. */
void *map_get(const Map *map, intptr_t key);
void map_set(Arena *arena, Map *map, intptr_t key, void *value);

size_t text_hash(const char *text, size_t length);

/* Distinct texts, numbered from 0 as they arrive. It keeps copies of them. All zeros is the empty set. */
typedef struct {
    LIST(const char *) list;
    int *slots; /* open addressing; a text's number plus one */
    size_t n_slots;
} TextSet;

int text_set_add(Arena *arena, TextSet *set, const char *text, size_t length);
/* The same for the whole of a text. */
int text_set_put(Arena *arena, TextSet *set, const char *text);
/* -1 if absent. */
int text_set_find(const TextSet *set, const char *text);

/* A pointer for each text. All zeros is the empty map. */
typedef struct {
    TextSet keys;
    LIST(void *) values;
} TextMap;

/* NULL if absent. */
void *text_map_get(const TextMap *map, const char *key);
void text_map_set(Arena *arena, TextMap *map, const char *key, void *value);

#endif
