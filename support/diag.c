#include "support/diag.h"

#include "support/colour.h"
#include "support/unicode.h"

#include <stdlib.h>
#include <string.h>

/* A long line is cut to this many bytes on each side of the caret. */
enum { MOST_ERRORS_SHOWN = 20, CONTEXT_BYTES = 120, MILESTONE_BYTES = 512 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool continues_character(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

static bool ends_line(const char *at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

static const char *first_character(const Source *source) {
    size_t mark = strlen(BYTE_ORDER_MARK);
    return source->text + (strncmp(source->text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0);
}

static void follow_marker(Position *position, const char *marker, const Source *source) {
    char *rest = NULL;
    long line = strtol(marker + strlen(LINE_MARKER), &rest, 10);
    if (line < 1 || line > (long)source->length) return;
    position->line = (int)line;
    position->file = *rest == ' ' ? rest + 1 : source->name;
    position->file_length = (int)strcspn(position->file, "\r\n");
}

struct Milestone {
    Position position;
    const char *line, *at;
};

static Milestone first_milestone(const Source *source) {
    const char *first = first_character(source);
    return (Milestone){{1, 1, source->name, (int)strlen(source->name)}, first, first};
}

static Milestone advance(Milestone it, const Source *source, size_t offset) {
    for (; it.at < source->text + offset; it.at++) {
        if (!ends_line(it.at)) {
            it.position.column += !continues_character(*it.at);
            continue;
        }
        it.position.line++;
        it.position.column = 1;
        if (strncmp(it.line, LINE_MARKER, strlen(LINE_MARKER)) == 0)
            follow_marker(&it.position, it.line, source);
        it.line = it.at + 1;
    }
    return it;
}

const Milestone *source_milestones(Arena *arena, const Source *source) {
    const size_t count = source->length / MILESTONE_BYTES + 1;
    Milestone *milestones = ARENA_ARRAY(arena, Milestone, count);
    milestones[0] = first_milestone(source);
    for (size_t i = 1; i < count; i++)
        milestones[i] = advance(milestones[i - 1], source, i * MILESTONE_BYTES);
    return milestones;
}

static Position position_from(const Milestone *milestones, Span span) {
    if (!span.source) return (Position){.file = ""};
    const Milestone from =
        milestones ? milestones[span.start / MILESTONE_BYTES] : first_milestone(span.source);
    return advance(from, span.source, (size_t)span.start).position;
}

Position span_position(Span span) { return position_from(NULL, span); }

const char *span_location_from(Arena *arena, const Milestone *milestones, Span span) {
    Position at = position_from(milestones, span);
    return arena_printf(arena, "%.*s:%d:%d", at.file_length, at.file, at.line, at.column);
}

const char *span_location(Arena *arena, Span span) { return span_location_from(arena, NULL, span); }

void diag_add(Diags *diags, DiagLevel level, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag diag = {level, span, arena_vprintf(diags->arena, format, args)};
    va_end(args);
    LIST_PUSH(diags->arena, diags->list, diag);
    diags->n_errors += level == DIAG_ERROR;
}

bool diags_fail(const Diags *diags, BmodError *error) {
    const Diag *first = diags->list.items;
    while (first->level != DIAG_ERROR) first++;
    if (!first->span.source) return bmod_fail(error, "%s", first->message);
    bmod_fail(error, "%s: %s", span_location(diags->arena, first->span), first->message);
    const Position at = span_position(first->span);
    snprintf(error->file, sizeof error->file, "%.*s", at.file_length, at.file);
    error->line = at.line;
    error->column = at.column;
    return false;
}

static void print_harmless(const char *text, const char *end, FILE *out) {
    text_print_disarmed(out, text, end, DISARM_DECEIT);
}

static void print_excerpt(Span span, const char *colour, const char *reset, FILE *out) {
    const char *first = first_character(span.source), *last = span.source->text + span.source->length;
    const char *caret = span.source->text + span.start, *start = caret, *end = caret;
    while (start > first && !ends_line(start - 1) &&
           (caret - start < CONTEXT_BYTES || continues_character(*start)))
        start--;
    while (end < last && *end != '\n' && *end != '\r' &&
           (end - caret < CONTEXT_BYTES || continues_character(*end)))
        end++;
    fputs("  ", out);
    print_harmless(start, end, out);
    fputs("\n  ", out);
    for (const char *at = start; at < caret; at++)
        if (!continues_character(*at)) fputc(*at == '\t' ? '\t' : ' ', out);
    fprintf(out, "%s^", colour);
    for (const char *at = caret + 1; at < end && at < span.source->text + span.end; at++)
        if (!continues_character(*at)) fputc('~', out);
    fprintf(out, "%s\n", reset);
}

static void print_diag(const Diag *diag, bool in_colour, FILE *out) {
    static const char *const names[] = {"error", "warning", "note"};
    static const char *const colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
    const char *colour = in_colour ? colours[diag->level] : "", *reset = in_colour ? "\033[0m" : "";
    if (diag->span.source) {
        Position at = span_position(diag->span);
        print_harmless(at.file, at.file + at.file_length, out);
        fprintf(out, ":%d:%d: ", at.line, at.column);
    }
    fprintf(out, "%s%s:%s ", colour, names[diag->level], reset);
    print_harmless(diag->message, strchr(diag->message, '\0'), out);
    fputc('\n', out);
    if (diag->span.source && diag->span.source->length) print_excerpt(diag->span, colour, reset, out);
}

void diags_print(const Diags *diags, FILE *out) {
    const bool in_colour = shows_colour(out);
    int n_errors = 0;
    for (int i = 0; i < diags->list.count; i++) {
        n_errors += diags->list.items[i].level == DIAG_ERROR;
        if (n_errors > MOST_ERRORS_SHOWN) {
            fprintf(out, "... and %d more\n", diags->n_errors - MOST_ERRORS_SHOWN);
            return;
        }
        print_diag(&diags->list.items[i], in_colour, out);
    }
}
