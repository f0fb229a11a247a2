/* formula/listing.h: a list that may be long, in a message. */
#ifndef BMOD_FORMULA_LISTING_H
#define BMOD_FORMULA_LISTING_H

#include "support/words.h"

/* "a, b, ..." */
const char *first_few(Arena *arena, BmodWords words, int most);

#endif
