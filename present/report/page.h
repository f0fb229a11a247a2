/* present/report/page.h: what a page says, apart from how it is written. Every text here is plain, never
 * markup. */
#ifndef BMOD_PRESENT_REPORT_PAGE_H
#define BMOD_PRESENT_REPORT_PAGE_H

#include "present/plot/plot.h"
#include "runtime/diagnostics/columns.h"

#include <jansson.h>

typedef enum {
    ITEM_TEXT,
    ITEM_OMISSION, /* what is not shown, and why */
    ITEM_GOOD,     /* a verdict */
    ITEM_BAD,
    ITEM_OPEN, /* nothing failed, but a check could not be made */
    ITEM_WARNING,
    ITEM_CODE,
    ITEM_TABLE, /* folded away under its text, if it has one */
    ITEM_FIGURE,
} ItemKind;

typedef struct {
    ItemKind kind;
    const char *text; /* of a figure, its file's name without the extension */
    BmodTable *table;
    const Figure *figure;
} Item;

static inline bool item_is_verdict(const Item *item) {
    return item->kind == ITEM_GOOD || item->kind == ITEM_BAD || item->kind == ITEM_OPEN;
}

/* A cell that begins with this is marked as a problem. */
#define CELL_FLAG "▲ "

typedef struct Page Page;

typedef struct {
    Page *page;
    const char *title, *chapter;
    LIST(Item) items;
} Section;

static inline bool section_is_verdict(const Section *section) {
    return section->items.count && item_is_verdict(section->items.items);
}

struct Page {
    Arena *arena;
    const char *title;
    const char *chapter; /* of the sections to come; NULL in a page about one fit */
    LIST(Section *) sections;
    BmodWords figure_names;
};

/* One that stays empty is not written. */
Section *page_section(Page *page, const char *title);
void section_say(Section *section, ItemKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
BmodTable *section_table(Section *section, const char *corner, const char *folded_under);
/* Narrow enough for a telephone. Its file is named after the kind and the subject, which may be empty. */
Figure *section_figure(Section *section, const char *kind, const char *subject, const char *title);

/* "12,345" */
const char *grouped(Arena *arena, int64_t number);
/* "1 row", "12,345 rows" */
const char *counted(Arena *arena, int64_t count, const char *noun);

const char *page_html(Arena *arena, const Page *page);
bool page_can_save(const char *path, BmodError *error);
bool page_save(const Page *page, const char *path, BmodError *error);
/* Makes the folder if need be, and writes nothing if any name there is taken by something else. */
bool page_save_figures(const Page *page, const char *folder, BmodError *error);
/* For each section, its verdict, warnings, omissions and figures. */
json_t *page_json(const Page *page);

#endif
