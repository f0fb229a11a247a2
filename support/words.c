#include "support/words.h"

#include <string.h>

bool bmod_has_word(const BmodWords *words, const char *word) {
    for (int i = 0; i < words->count; i++)
        if (!strcmp(words->items[i], word)) return true;
    return false;
}

const char *bmod_join(Arena *arena, const BmodWords *words, const char *separator) {
    size_t length = 0;
    for (int i = 0; i < words->count; i++) length += strlen(words->items[i]) + strlen(separator);
    char *text = arena_alloc(arena, length + 1, 1), *end = text;
    for (int i = 0; i < words->count; i++) end = stpcpy(i ? stpcpy(end, separator) : end, words->items[i]);
    return text;
}

void bmod_add_words(Arena *arena, BmodWords *to, const BmodWords *words) {
    for (int i = 0; i < words->count; i++) LIST_PUSH(arena, *to, words->items[i]);
}
