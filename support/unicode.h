/* support/unicode.h: when two UTF-8 texts are the same, and when they only look so. No locale plays a part.
 */
#ifndef BMOD_SUPPORT_UNICODE_H
#define BMOD_SUPPORT_UNICODE_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

bool text_is_utf8(const char *text);

/* The one spelling (NFC) of all that are canonically equal: macOS may save an accent apart from its letter,
 * where Windows joins them. It is the text itself if that needs no change or is not UTF-8. */
const char *text_composed(Arena *arena, const char *text);

/* Equal for texts that a reader would take for one: they differ in letter case, width, spacing, the style of
 * dashes and apostrophes, invisible characters or a final period. */
const char *text_likeness(Arena *arena, const char *text);

/* Which characters a terminal must not be sent. */
typedef enum {
    DISARM_CONTROLS, /* those that it would obey, other than tabs and newlines */
    DISARM_LAYOUT,   /* those two as well */
    DISARM_DECEIT,   /* the first kind, and what would show source text out of order or out of place */
} Disarming;

/* Both put a '?' in the place of each. The second is for DISARM_CONTROLS. */
void text_print_disarmed(FILE *out, const char *text, const char *end, Disarming disarming);
const char *text_disarmed(Arena *arena, const char *text);

/* Reads the character at `*text`, which is before `end`. A stray byte reads as U+FFFD. */
int32_t text_next_character(const char **text, const char *end);
int32_t character_lowered(int32_t character);
bool character_is_currency(int32_t character);
/* A space of any width, a tab or a line end. */
bool character_is_blank(int32_t character);

#endif
