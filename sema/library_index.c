/* Finds the library's definitions by name. Parsing them all would take longer than the rest of a small
 * model's analysis, so the text is only cut into items, and each is parsed when its name is first looked up.
 */
#include "parser/parser.h"
#include "sema/checker.h"
#include "sema/modifiers.h"
#include "sema/stdlib.h"

#include <ctype.h>
#include <string.h>

/* One function or distribution, with the comments before it. */
typedef struct {
    Span span;
    int line;
    const char *name;
    bool is_distribution;
    const Program *program; /* once it is parsed */
} LibraryItem;

typedef LIST(LibraryItem *) LibraryItems;

static const char *word_before(Arena *arena, const char *end) {
    const char *start = end;
    while (isalnum((unsigned char)start[-1]) || start[-1] == '_') start--;
    return arena_strndup(arena, start, (size_t)(end - start));
}

/* An item is named just before its first parenthesis that is not a tuple's, and ends with a semicolon or a
 * brace outside all braces. NULL where only comments are left. */
static LibraryItem *next_item(Arena *arena, const Source *source, int start, int *line) {
    static const char keyword[] = "\ndistribution ";
    LibraryItem item = {.span = {source, start, start}, .line = *line};
    int depth = 0;
    for (const char *at = source->text + start; (at = strpbrk(at, "\n/\"({};")); at++) {
        switch (*at) {
        case '\n':
            ++*line;
            item.is_distribution |= !item.name && !strncmp(at, keyword, strlen(keyword));
            break;
        case '/':
            if (at[1] == '/') at += strcspn(at, "\n") - 1;
            break;
        case '"': at += 1 + strcspn(at + 1, "\""); break;
        case '(':
            if (!item.name) item.name = word_before(arena, at);
            if (!strcmp(item.name, "tuple")) item.name = NULL;
            break;
        case '{': depth++; break;
        default:
            if (*at == '}') depth--;
            if (depth > 0) break;
            item.span.end = (int)(at + 1 - source->text);
            return arena_copy(arena, &item, 1, sizeof item);
        }
    }
    return NULL;
}

static void file_under(Checker *checker, const char *name, LibraryItem *item) {
    LibraryItems *items = text_map_get(&checker->library, name);
    if (!items) {
        items = ARENA_NEW(checker->arena, LibraryItems);
        text_map_set(checker->arena, &checker->library, name, items);
    }
    LIST_PUSH(checker->arena, *items, item);
}

static void file_item(Checker *checker, LibraryItem *item) {
    static const char *const endings[] = {"lpdf", "lpmf", "lcdf", "lccdf", "cdf", "rng"};
    if (!item->is_distribution) file_under(checker, item->name, item);
    for (int i = 0; item->is_distribution && i < COUNT_OF(endings); i++)
        file_under(checker, arena_printf(checker->arena, "%s_%s", item->name, endings[i]), item);
}

void library_index(Checker *checker) {
    Arena *arena = checker->arena;
    for (const Source *source = stdlib_sources; source->name; source++) {
        LibraryItems distributions = {0};
        int line = 1;
        for (LibraryItem *item = next_item(arena, source, 0, &line); item;
             item = next_item(arena, source, item->span.end, &line)) {
            if (item->is_distribution)
                LIST_PUSH(arena, distributions, item);
            else
                file_item(checker, item);
        }
        LIST_EACH (item, distributions) file_item(checker, *item);
    }
}

static const char *item_text(Arena *arena, const LibraryItem *item) {
    return arena_strndup(arena, item->span.source->text + item->span.start,
                         (size_t)(item->span.end - item->span.start));
}

/* Empty lines before it keep the positions of its faults right. */
static const Program *parse_item(Checker *checker, const LibraryItem *item, const char *own_text) {
    const size_t n_before = (size_t)item->line - 1, length = strlen(own_text);
    char *text = arena_alloc(checker->arena, n_before + length + 1, 1);
    memset(text, '\n', n_before);
    memcpy(text + n_before, own_text, length + 1);
    const Source source = {item->span.source->name, text, n_before + length, .is_library = true};
    return parse_program(checker->arena, arena_copy(checker->arena, &source, 1, sizeof source),
                         checker->diags);
}

/* Files the item that a modifier's pattern gives for this name. Its members share one distribution. */
static void file_modified(Checker *checker, const char *name) {
    Arena *arena = checker->arena;
    Modified modified;
    if (!modifier_read_name(checker, name, &modified)) return;
    const LibraryItems *patterns =
        text_map_get(&checker->library, arena_printf(arena, "%s%s", modified.pattern, modified.ending));
    if (!patterns) return;
    LibraryItem item = *patterns->items[0];
    const char *text = modifier_fill(checker, &modified, item_text(arena, &item), item.is_distribution);
    item.program = text ? parse_item(checker, &item, text) : NULL;
    if (!item.program) return;
    if (item.is_distribution) modifier_inherit(&modified, item.program->distributions.items[0]);
    item.name = item.is_distribution ? modified.distribution : name;
    file_item(checker, arena_copy(arena, &item, 1, sizeof item));
}

void library_define(Checker *checker, const char *name) {
    if (!text_map_get(&checker->library, name)) file_modified(checker, name);
    LibraryItems *waiting = text_map_get(&checker->library, name);
    if (!waiting || modifier_is_pattern(name)) return;
    const LibraryItems items = *waiting;
    waiting->count = 0;
    for (int i = 0; i < items.count; i++) {
        LibraryItem *item = items.items[i];
        if (!item->program) item->program = parse_item(checker, item, item_text(checker->arena, item));
        if (!item->program) continue;
        if (item->is_distribution)
            distribution_define(checker, item->program->distributions.items[0], name);
        else
            table_add(checker, item->program->functions.items[0], true);
    }
}

void library_define_all(Checker *checker) {
    LIST_EACH (name, checker->library.keys.list) library_define(checker, *name);
}
