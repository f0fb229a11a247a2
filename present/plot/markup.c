#include "present/plot/markup.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

typedef struct {
    int length, columns;
    bool is_allowed;
} Character;

static Character character_at(const char *text) {
    utf8proc_int32_t code = 0;
    int length =
        (int)utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &code);
    if (length < 1) return (Character){1, 1, false};
    bool is_control = utf8proc_category(code) == UTF8PROC_CATEGORY_CC && code != '\n' && code != '\t';
    bool is_allowed = !is_control && code != 0xfffe && code != 0xffff;
    return (Character){length, is_allowed ? utf8proc_charwidth(code) : 1, is_allowed};
}

void markup_write(FILE *out, const char *text) {
    while (*text) {
        Character character = character_at(text);
        if (!character.is_allowed)
            fputs("\uFFFD", out);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)character.length, out);
        text += character.length;
    }
}

static double ems_of(const char *at, Character character) {
    if (character.length > 1) return character.columns == 2 ? 1 : 0.65 * character.columns;
    if (strchr(" !'(),-./:;I[]fijlrt|", *at)) return 0.3;
    if (strchr("@W", *at)) return 1;
    if (strchr("%Mmw", *at)) return 0.9;
    return isupper((unsigned char)*at) ? 0.72 : 0.57;
}

/* The first character that starts at or past so many ems; `ems` becomes the width before it. */
static const char *advance(const char *text, double limit, double *ems) {
    for (*ems = 0; *text && *ems < limit;) {
        Character character = character_at(text);
        *ems += ems_of(text, character);
        text += character.length;
    }
    return text;
}

double text_width(const char *text, double font_size) {
    double ems = 0;
    if (text) advance(text, INFINITY, &ems);
    return ems * font_size;
}

const char *text_shortened(Arena *arena, const char *text, double font_size, double width) {
    double whole = text_width(text, 1), kept = width / font_size - 2, ems = 0;
    if (whole * font_size <= width + 0.01) return text;
    int head = (int)(advance(text, 0.6 * kept, &ems) - text);
    return arena_printf(arena, "%.*s…%s", head, text, advance(text, whole - 0.4 * kept, &ems));
}

/* The last place up to `limit` at which a line may end: before a space or, failing that, after a mark that
 * divides a name. */
static const char *line_end(const char *text, const char *limit) {
    const char *space = memrchr(text, ' ', (size_t)(limit - text) + 1);
    if (space && space > text) return space;
    for (const char *at = limit - 1; at > text; at--)
        if (strchr("_[(,:/-", *at)) return at + 1;
    return limit;
}

Lines text_wrapped(Arena *arena, const char *text, double font_size, double width) {
    Lines lines = {0};
    while (text && *text) {
        double ems = 0;
        const char *end = advance(text, width / font_size, &ems);
        if (*end || end == text || ems * font_size > width)
            end = advance(text, fmax(1, width / font_size - 1), &ems);
        if (*end) end = line_end(text, end);
        LIST_PUSH(arena, lines, arena_strndup(arena, text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    }
    return lines;
}

double lines_width(Lines lines, double font_size) {
    double widest = 0;
    for (int i = 0; i < lines.count; i++) widest = fmax(widest, text_width(lines.items[i], font_size));
    return widest;
}
