/* The functions of the user and of the library, by name. Overloads keep the order of their definition. */
#include "sema/checker.h"

#include <string.h>

Definition *table_add(Checker *checker, Function *function, bool is_library) {
    Definition *added = ARENA_NEW(checker->arena, Definition),
               *last = table_next(checker, function->name, NULL);
    *added = (Definition){.function = function, .is_library = is_library};
    while (last && last->next) last = last->next;
    if (last)
        last->next = added;
    else
        text_map_set(checker->arena, &checker->definitions, function->name, added);
    return added;
}

Definition *table_next(const Checker *checker, const char *name, const Definition *previous) {
    if (previous) return previous->next;
    /* No caller can tell that the name was not there before. */
    library_define((Checker *)checker, name);
    return text_map_get(&checker->definitions, name);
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
