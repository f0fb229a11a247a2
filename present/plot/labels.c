#include "present/plot/labels.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_WHOLE = 700, /* pixels, or some 130 letters: longer is a paragraph, not a name */
    TURNED_WIDTH = 90,   /* pixels that a turned label takes, if it can do with them */
    GAP = 4,             /* pixels between neighbours */
};

/* Only a very long one is shortened, and only if it then reads like no other. */
static const char **distinct_texts(Arena *arena, const Scale *scale) {
    const int count = scale->ticks.count;
    const char **texts = ARENA_ARRAY(arena, const char *, count);
    const char **shortened = ARENA_ARRAY(arena, const char *, count);
    for (int t = 0; t < count; t++)
        texts[t] = shortened[t] = text_shortened(arena, scale->ticks.items[t].text, TICK_FONT, LONGEST_WHOLE);
    for (int t = 0; t < count; t++)
        for (int other = 0; other < count; other++)
            if (other != t && !strcmp(shortened[t], shortened[other])) texts[t] = scale->ticks.items[t].text;
    return texts;
}

static TickLabels wrapped(Arena *arena, const char *const *texts, int count, double room) {
    TickLabels labels = {ARENA_ARRAY(arena, Lines, count), .height = line_height(TICK_FONT)};
    for (int t = 0; t < count; t++) {
        labels.texts[t] = text_wrapped(arena, texts[t], TICK_FONT, room);
        labels.width = fmax(labels.width, lines_width(labels.texts[t], TICK_FONT));
        labels.height = fmax(labels.height, labels.texts[t].count * line_height(TICK_FONT));
    }
    return labels;
}

TickLabels labels_beside(Arena *arena, const Scale *scale, double room) {
    return wrapped(arena, distinct_texts(arena, scale), scale->ticks.count, room);
}

static bool keeps_words_whole(TickLabels labels, const char *const *texts, int count) {
    for (int t = 0; t < count; t++) {
        const char *rest = texts[t];
        for (int i = 0; i < labels.texts[t].count; i++) {
            rest += strlen(labels.texts[t].items[i]);
            if (*rest && *rest != ' ') return false;
            rest += strspn(rest, " ");
        }
    }
    return true;
}

/* Level if no word is broken; else slanted if one line each will do; else upright, as long as need be. */
TickLabels labels_below(Arena *arena, const Scale *scale, double length, double margin) {
    const int count = scale->ticks.count;
    const char **texts = distinct_texts(arena, scale);
    TickLabels single = wrapped(arena, texts, count, INFINITY);
    if (!scale->axis->n_categories || !count) return single;
    const double slot = length / count;
    const TickLabels level = wrapped(arena, texts, count, slot - GAP);
    if (keeps_words_whole(level, texts, count)) return level;
    if (single.width <= fmin(TURNED_WIDTH, (margin + slot / 2) * M_SQRT2 - GAP)) {
        const double side = single.width * M_SQRT1_2;
        return (TickLabels){single.texts, side, side + TICK_FONT, -45};
    }
    double room = TURNED_WIDTH;
    TickLabels upright = wrapped(arena, texts, count, room);
    while (upright.height > fmax(slot, single.height)) upright = wrapped(arena, texts, count, room *= 1.2);
    return (TickLabels){upright.texts, upright.height, upright.width + 2 * GAP, -90};
}
