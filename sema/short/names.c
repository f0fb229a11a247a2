/* Looking things up by name, and making names that nothing else has. */
#include "sema/short/expansion.h"

/* All that is known under one text. */
typedef struct {
    Symbol *symbol;
    const char *memo;
    bool is_taken;
    int n_numbered; /* names made from it, as text_2 */
} Entry;

static Entry *find_entry(const Expansion *x, const char *text) { return text_map_get(&x->names, text); }

static Entry *entry_for(Expansion *x, const char *text) {
    if (!find_entry(x, text)) text_map_set(x->arena, &x->names, text, ARENA_NEW(x->arena, Entry));
    return find_entry(x, text);
}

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
