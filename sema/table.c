/* The functions of the user and of the library, by name. Overloads keep the order of their definition. */
#include "sema/checker.h"

#include <string.h>

unsigned name_hash(const char *name) {
    unsigned hash = 0;
    for (; *name; name++) hash = 31 * hash + (unsigned char)*name;
    return hash;
}

static unsigned bucket_of(const char *name) { return name_hash(name) % N_BUCKETS; }

Definition *table_add(Checker *checker, Function *function, bool is_library) {
    Definition **end = &checker->buckets[bucket_of(function->name)];
    while (*end) end = &(*end)->next;
    *end = ARENA_NEW(checker->arena, Definition);
    **end = (Definition){.function = function, .is_library = is_library};
    return *end;
}

Definition *table_next(const Checker *checker, const char *name, const Definition *previous) {
    Definition *at = previous ? previous->next : checker->buckets[bucket_of(name)];
    while (at && strcmp(at->function->name, name) != 0) at = at->next;
    return at;
}

bool table_is_visible(const Definition *definition, bool from_library) {
    if (from_library) return definition->is_library;
    const Function *function = definition->function;
    return !definition->is_library || !(function->is_private || strstr(function->name, "__"));
}

bool table_has(const Checker *checker, const char *name, bool from_library) {
    for (const Definition *at = NULL; (at = table_next(checker, name, at));)
        if (table_is_visible(at, from_library)) return true;
    return builtin_named(name, from_library) != BUILTIN_NONE;
}
