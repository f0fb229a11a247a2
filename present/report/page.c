#include "present/report/page.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { FIGURE_WIDTH = 360, FIGURE_HEIGHT = 210, LONGEST_NAME = 100 };

Section *page_section(Page *page, const char *title) {
    Section *section = ARENA_NEW(page->arena, Section);
    *section = (Section){.page = page, .title = title, .chapter = page->chapter};
    LIST_PUSH(page->arena, page->sections, section);
    return section;
}

void section_say(Section *section, ItemKind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Item item = {kind, .text = arena_vprintf(section->page->arena, format, args)};
    va_end(args);
    LIST_PUSH(section->page->arena, section->items, item);
}

BmodTable *section_table(Section *section, const char *corner, const char *folded_under) {
    Arena *arena = section->page->arena;
    BmodTable *table = ARENA_NEW(arena, BmodTable);
    *table = (BmodTable){.arena = arena, .corner = corner};
    LIST_PUSH(arena, section->items, ((Item){ITEM_TABLE, folded_under, .table = table}));
    return table;
}

/* Letters, digits and underscores, with one hyphen for each run of anything else. */
static const char *plain_name(Arena *arena, const char *text) {
    char name[LONGEST_NAME];
    int length = 0;
    for (; *text && length < LONGEST_NAME; text++)
        if (isalnum((unsigned char)*text) || *text == '_')
            name[length++] = *text;
        else if (length && name[length - 1] != '-')
            name[length++] = '-';
    return arena_strndup(arena, name, (size_t)(length - (length && name[length - 1] == '-')));
}

/* Some file systems ignore case. */
static const char *unused_name(Page *page, const char *base) {
    const char *name = base;
    for (int i = 0, number = 1; i < page->figure_names.count; i++)
        if (!strcasecmp(name, page->figure_names.items[i]))
            name = arena_printf(page->arena, "%s-%d", base, ++number), i = -1;
    LIST_PUSH(page->arena, page->figure_names, name);
    return name;
}

Figure *section_figure(Section *section, const char *kind, const char *subject, const char *title) {
    Arena *arena = section->page->arena;
    Figure *figure = figure_new(arena, title);
    figure->panel_width = FIGURE_WIDTH, figure->panel_height = FIGURE_HEIGHT;
    const char *words =
        arena_printf(arena, "%s %s %s", section->chapter ? basename(section->chapter) : "", kind, subject);
    const char *name = unused_name(section->page, plain_name(arena, words));
    LIST_PUSH(arena, section->items, ((Item){ITEM_FIGURE, name, .figure = figure}));
    return figure;
}

const char *grouped(Arena *arena, int64_t number) {
    if (number < 1000) return arena_printf(arena, "%" PRId64, number);
    return arena_printf(arena, "%s,%03" PRId64, grouped(arena, number / 1000), number % 1000);
}

const char *counted(Arena *arena, int64_t count, const char *noun) {
    return arena_printf(arena, "%s %s%s", grouped(arena, count), noun, count == 1 ? "" : "s");
}

static bool visit_figures(const Page *page, const char *folder, bool saves, BmodError *error) {
    for (int s = 0; s < page->sections.count; s++)
        for (int i = 0; i < page->sections.items[s]->items.count; i++) {
            const Item *item = &page->sections.items[s]->items.items[i];
            if (!item->figure) continue;
            const char *path = arena_printf(page->arena, "%s/%s.svg", folder, item->text);
            if (!(saves ? figure_save(item->figure, path, error) : figure_can_save(path, error)))
                return false;
        }
    return true;
}

bool page_save_figures(const Page *page, const char *folder, BmodError *error) {
    if (mkdir(folder, 0777) && errno != EEXIST)
        return bmod_fail(error, "cannot create the directory %s: %s", folder, strerror(errno));
    return visit_figures(page, folder, false, error) && visit_figures(page, folder, true, error);
}

static json_t *texts_json(const Section *section, ItemKind kind) {
    json_t *texts = json_array();
    for (int i = 0; i < section->items.count; i++)
        if (section->items.items[i].kind == kind)
            json_array_append_new(texts, json_string(section->items.items[i].text));
    return texts;
}

json_t *page_json(const Page *page) {
    json_t *sections = json_array();
    for (int s = 0; s < page->sections.count; s++) {
        const Section *section = page->sections.items[s];
        if (!section->items.count) continue;
        const Item *first = &section->items.items[0];
        bool is_verdict = item_is_verdict(first);
        json_array_append_new(sections, json_pack("{ss so* so* so* so so so}", "title", section->title, "fit",
                                                  json_string(section->chapter), "verdict",
                                                  is_verdict ? json_string(first->text) : NULL, "passed",
                                                  is_verdict ? json_boolean(first->kind == ITEM_GOOD) : NULL,
                                                  "warnings", texts_json(section, ITEM_WARNING), "left_out",
                                                  texts_json(section, ITEM_OMISSION), "figures",
                                                  texts_json(section, ITEM_FIGURE)));
    }
    return sections;
}
