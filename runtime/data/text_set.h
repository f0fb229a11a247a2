/* runtime/data/text_set.h: distinct texts, numbered from 0 as they arrive. */
#ifndef BMOD_RUNTIME_DATA_TEXT_SET_H
#define BMOD_RUNTIME_DATA_TEXT_SET_H

#include "support/arena.h"

/* All zeros is the empty set. */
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

#endif
