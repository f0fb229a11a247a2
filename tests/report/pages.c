#include "tests/report/pages.h"

#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

static void release_report(void *report) { report_close(report); }

const Page *page_of(const char *first, const char *second) {
    Report *report = ARENA_NEW(test_arena(), Report);
    const char *paths[] = {first, second};
    BmodError error;
    test_defer(release_report, report);
    if (!report_open(test_arena(), &(ReportRequest){.paths = {paths, second ? 2 : 1}}, report, &error))
        fail_msg("%s", error.text);
    return &report->page;
}

const char *words_of(const Page *page, const char *title) {
    const char *words = "";
    for (int s = 0; s < page->sections.count; s++) {
        const Section *section = page->sections.items[s];
        for (int i = 0; i < section->items.count && !strcmp(section->title, title); i++)
            if (section->items.items[i].text)
                words = arena_printf(test_arena(), "%s%s\n", words, section->items.items[i].text);
    }
    return words;
}

const Figure *figure_of(const Page *page, const char *name) {
    for (int s = 0; s < page->sections.count; s++)
        for (int i = 0; i < page->sections.items[s]->items.count; i++) {
            const Item *item = &page->sections.items[s]->items.items[i];
            if (item->figure && !strcmp(item->text, name)) return item->figure;
        }
    fail_msg("no figure %s", name);
    abort();
}

const Layer *layer_of(const Page *page, const char *figure, int panel, const char *label) {
    const Panel *found = figure_of(page, figure)->panels.items[panel];
    for (const Layer *layer = found->layers.items; layer < found->layers.items + found->layers.count; layer++)
        if (!label || (layer->label && !strcmp(layer->label, label))) return layer;
    fail_msg("no layer '%s' in %s", label ? label : "", figure);
    abort();
}
