#include "formula/listing.h"

const char *first_few(Arena *arena, BmodWords words, int most) {
    if (words.count <= most) return bmod_join(arena, &words, ", ");
    return arena_printf(arena, "%s, ...", bmod_join(arena, &(BmodWords){words.items, most}, ", "));
}
