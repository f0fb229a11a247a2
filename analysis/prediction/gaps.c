#include "analysis/prediction/gaps.h"

enum { MOST_NAMED = 6 };

void gaps_add(Arena *arena, Gaps *gaps, const char *place, const char *relation) {
    LIST_PUSH(arena, gaps->places, place);
    if (!bmod_has_word(&gaps->relations, relation)) LIST_PUSH(arena, gaps->relations, relation);
}

static const char *first_few(Arena *arena, BmodWords words) {
    if (words.count <= MOST_NAMED) return bmod_join(arena, &words, ", ");
    return arena_printf(arena, "%s and %d more",
                        bmod_join(arena, &(BmodWords){words.items, MOST_NAMED}, ", "),
                        words.count - MOST_NAMED);
}

const char *gaps_sentence(Arena *arena, const Gaps *gaps, const char *kind, const char *held) {
    if (!gaps->places.count) return NULL;
    return arena_printf(
        arena,
        "the data do not identify a prediction for %s %s%s%s: no fitted row has such a "
        "combination of predictors (see %s in the model). Choose other values, or fit a model "
        "without the terms that need it",
        kind, first_few(arena, gaps->places), *held ? " at " : "", held, first_few(arena, gaps->relations));
}
