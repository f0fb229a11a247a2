/* Looking things up by name, and making names that nothing else has. */
#include "sema/short/expansion.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* All that is known under one text. */
typedef struct {
    const char *text;
    Symbol *symbol;
    const char *memo;
    bool is_taken;
    int n_numbered; /* names made from it, as text_2 */
} Entry;

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const Entry *)a)->text, ((const Entry *)b)->text);
}

static Entry *find_entry(const Expansion *x, const char *text) {
    Entry *const *found = tfind(&(Entry){.text = text}, &x->names, compare_entries);
    return found ? *found : NULL;
}

static Entry *entry_for(Expansion *x, const char *text) {
    Entry *entry = find_entry(x, text);
    if (entry) return entry;
    entry = arena_copy(x->arena, &(Entry){.text = text}, 1, sizeof *entry);
    if (!tsearch(entry, &x->names, compare_entries)) abort();
    return entry;
}

static void leave_to_arena(void *entry) { (void)entry; }

void release_names(Expansion *x) { tdestroy(x->names, leave_to_arena); }

Symbol *symbol_named(const Expansion *x, const char *name) {
    const Entry *entry = find_entry(x, name);
    return entry ? entry->symbol : NULL;
}

void add_symbol(Expansion *x, Symbol *symbol) {
    entry_for(x, symbol->name)->symbol = symbol;
    LIST_PUSH(x->arena, x->symbols, symbol);
}

bool take_name(Expansion *x, const char *name) {
    Entry *entry = entry_for(x, name);
    const bool was_free = !entry->is_taken;
    entry->is_taken = true;
    return was_free;
}

const char *fresh_name(Expansion *x, const char *wish) {
    Entry *stem = entry_for(x, wish);
    const char *name = wish;
    while (symbol_named(x, name) || !take_name(x, name))
        name = arena_printf(x->arena, "%s_%d", wish, ++stem->n_numbered + 1);
    return name;
}

const char *memo_find(const Expansion *x, const char *key) {
    const Entry *entry = find_entry(x, key);
    return entry ? entry->memo : NULL;
}

void memo_add(Expansion *x, const char *key, const char *name) { entry_for(x, key)->memo = name; }
