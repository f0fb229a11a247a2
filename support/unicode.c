#include "support/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80)) text++;
    return !*text;
}

bool text_is_utf8(const char *text) {
    return is_ascii(text) || utf8proc_decompose((const uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) >= 0;
}

static const char *mapped(Arena *arena, const char *text, utf8proc_option_t options) {
    uint8_t *result = NULL;
    if (is_ascii(text)) return text;
    utf8proc_map((const uint8_t *)text, 0, &result,
                 UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | options);
    if (result && strcmp((const char *)result, text)) text = arena_printf(arena, "%s", result);
    free(result);
    return text;
}

const char *text_composed(Arena *arena, const char *text) { return mapped(arena, text, 0); }

const char *text_likeness(Arena *arena, const char *text) {
    text = mapped(arena, text, UTF8PROC_COMPAT | UTF8PROC_IGNORE | UTF8PROC_LUMP);
    const char *end = strchr(text, 0);
    if (end - text > 1 && end[-1] == '.' && end[-2] != '.') end--;
    /* No byte grows to more than the three of U+FFFD. */
    char *likeness = arena_alloc(arena, (size_t)(end - text) + 1, is_ascii(text) ? 1 : 3), *out = likeness;
    for (bool follows_blank = false; text < end;) {
        const int32_t character = text_next_character(&text, end);
        const bool is_blank = character_is_blank(character);
        if (!is_blank && follows_blank && out > likeness) *out++ = ' ';
        if (!is_blank) out += utf8proc_encode_char(character_lowered(character), (uint8_t *)out);
        follows_blank = is_blank;
    }
    return likeness;
}

static bool changes_direction(int32_t character) {
    return (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

/* Moves past one character. */
static bool next_is_harmless(const char **text, const char *end, Disarming disarming) {
    const char *start = *text;
    const int32_t character = text_next_character(text, end);
    if (disarming == DISARM_DECEIT) {
        /* Stray continuation bytes take no column, so they count as part of the character before them. */
        bool is_malformed = character == REPLACEMENT_CHARACTER && *text == start + 1;
        for (; *text < end && (**text & 0xc0) == 0x80; ++*text) is_malformed = true;
        if (is_malformed || changes_direction(character)) return false;
    }
    if (character == '\t' || character == '\n') return disarming != DISARM_LAYOUT;
    return utf8proc_category(character) != UTF8PROC_CATEGORY_CC;
}

void text_print_disarmed(FILE *out, const char *text, const char *end, Disarming disarming) {
    const char *unwritten = text;
    for (const char *next = text; text < end; text = next) {
        if (next_is_harmless(&next, end, disarming)) continue;
        fprintf(out, "%.*s?", (int)(text - unwritten), unwritten);
        unwritten = next;
    }
    fwrite(unwritten, 1, (size_t)(end - unwritten), out);
}

const char *text_disarmed(Arena *arena, const char *text) {
    const char *end = strchr(text, 0);
    char *disarmed = arena_alloc(arena, (size_t)(end - text) + 1, 1), *out = disarmed;
    for (const char *next = text; text < end; text = next)
        if (next_is_harmless(&next, end, DISARM_CONTROLS))
            out = mempcpy(out, text, (size_t)(next - text));
        else
            *out++ = '?';
    return disarmed;
}

int32_t text_next_character(const char **text, const char *end) {
    int32_t character = 0;
    const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text, end - *text, &character);
    *text += length > 0 ? length : 1;
    return length > 0 ? character : REPLACEMENT_CHARACTER;
}

int32_t character_lowered(int32_t character) { return utf8proc_tolower(character); }

bool character_is_currency(int32_t character) { return utf8proc_category(character) == UTF8PROC_CATEGORY_SC; }

bool character_is_blank(int32_t character) {
    return character == '\t' || character == '\r' || character == '\n' || character == ZERO_WIDTH_SPACE ||
           character == BYTE_ORDER_MARK || utf8proc_category(character) == UTF8PROC_CATEGORY_ZS;
}
