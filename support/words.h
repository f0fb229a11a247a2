/* support/words.h: lists of names. */
#ifndef BMOD_SUPPORT_WORDS_H
#define BMOD_SUPPORT_WORDS_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef LIST(const char *) BmodWords;

/* False if either is NULL. */
static inline bool bmod_same_word(const char *a, const char *b) { return a && b && !strcmp(a, b); }
bool bmod_has_word(const BmodWords *words, const char *word);
void bmod_add_words(Arena *arena, BmodWords *to, const BmodWords *words);
const char *bmod_join(Arena *arena, const BmodWords *words, const char *separator);

#endif
