#include "tests/report/pages.h"

#include "runtime/owned.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

const Page *page_of(const char *first, const char *second) {
    Arena *arena = test_arena();
    const char *paths[] = {first, second};
    const BmodFit *fits[2] = {0};
    const int count = second ? 2 : 1;
    BmodError error;
    for (int f = 0; f < count; f++) {
        fits[f] = bmod_own_fit(arena, bmod_fit_read(&(BmodWords){&paths[f], 1}, &error));
        if (!fits[f]) fail_msg("%s", error.text);
    }
    Page *page = ARENA_NEW(arena, Page);
    if (!report_on(arena, fits, count, &(BmodWords){0}, page, &error)) fail_msg("%s", error.text);
    return page;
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
