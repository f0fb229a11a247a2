#include "tests/support/cases.h"

#include <stdbool.h>
#include <string.h>

Directives directives_in(const char *text, const char *key) {
    Arena *arena = test_arena();
    const char *opening = arena_printf(arena, "// %s: ", key);
    Directives found = {0};
    char *rest = arena_printf(arena, "%s", text);
    for (int line = 1; rest; line++) {
        const char *comment = strstr(strsep(&rest, "\n"), opening);
        if (comment) LIST_PUSH(arena, found, ((Directive){comment + strlen(opening), line}));
    }
    return found;
}

const char *directive_or(const char *text, const char *key, const char *otherwise) {
    const Directives found = directives_in(text, key);
    return found.count ? found.items[0].text : otherwise;
}

static const char INDENT[] = "    ", COMMENT[] = "// ", DOTS[] = "...";

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static const char *with_line_breaks(const char *text) {
    const char *escape = strstr(text, "\\n");
    if (!escape) return text;
    return arena_printf(test_arena(), "%.*s\n%s", (int)(escape - text), text, with_line_breaks(escape + 2));
}

static int count_lines(const char *text) {
    int count = 1;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static void add_line(FileCase *entry, const char *line) {
    Arena *arena = test_arena();
    const char *comment = strstr(line, COMMENT);
    int length = comment ? (int)(comment - line) : (int)strlen(line);
    while (length && line[length - 1] == ' ') length--;
    if (length)
        entry->code = arena_printf(arena, "%s%s%.*s", entry->code, *entry->code ? "\n" : "", length, line);
    if (!comment) return;
    const char *key = comment + strlen(COMMENT), *colon = strstr(key, ": ");
    if (!colon || !colon[2]) {
        fail_msg("%s: '%s' is not an expectation", entry->place, comment);
        return;
    }
    const Expectation expectation = {arena_strndup(arena, key, (size_t)(colon - key)),
                                     with_line_breaks(colon + 2), count_lines(entry->code)};
    LIST_PUSH(arena, entry->expectations, expectation);
}

static FileCases entries_in(const char *path) {
    Arena *arena = test_arena();
    FileCases entries = {0};
    char *rest = arena_printf(arena, "%s", test_read(path));
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (!*line || starts_with(line, COMMENT)) continue;
        if (entries.count && starts_with(line, INDENT))
            line += strlen(INDENT);
        else
            LIST_PUSH(arena, entries,
                      ((FileCase){.place = arena_printf(arena, "%s:%d", path, number), .code = ""}));
        add_line(&entries.items[entries.count - 1], line);
    }
    return entries;
}

static const char *on_one_line(const char *text) {
    char *joined = arena_printf(test_arena(), "%s", text);
    for (char *at = joined; (at = strchr(at, '\n'));) *at = ' ';
    return joined;
}

FileCases cases_in(const char *path) {
    const FileCases entries = entries_in(path);
    FileCases cases = {0};
    const char *frame = DOTS;
    for (int i = 0; i < entries.count; i++) {
        FileCase entry = entries.items[i];
        entry.frame = frame;
        if (entry.expectations.count)
            LIST_PUSH(test_arena(), cases, entry);
        else if (strstr(entry.code, DOTS))
            frame = on_one_line(entry.code);
        else
            fail_msg("%s: this case expects nothing", entry.place);
    }
    if (!cases.count) fail_msg("%s expects nothing", path);
    return cases;
}

const char *framed(const char *frame, const char *code) {
    const char *dots = strstr(frame, DOTS);
    return arena_printf(test_arena(), "%.*s%s%s", (int)(dots - frame), frame, code, dots + strlen(DOTS));
}
