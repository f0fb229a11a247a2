#include "analysis/hypothesis/saved.h"

#include "analysis/draws/quantities.h"

#include <stdlib.h>
#include <string.h>

/* So that a stray index in a header cannot ask for all of memory. */
enum { MOST_ELEMENTS = 1 << 26 };

typedef struct {
    int column;
    BmodWords indices;
} Element;

typedef LIST(Element) Elements;

/* From a.1.2, a[1,2] or a[north,2]. */
static BmodWords indices_of(Arena *arena, const BmodColumn *column) {
    BmodWords indices = {0};
    const char *rest = column->name + strlen(column->variable), *ends = *rest == '.' ? "." : ",]";
    while (*rest && *rest != ']') {
        rest += 1 + strspn(rest + 1, " ");
        LIST_PUSH(arena, indices, arena_strndup(arena, rest, strcspn(rest, ends)));
        rest += strcspn(rest, ends);
    }
    return indices;
}

/* 0 unless the text is a position. */
static int64_t position_in(const char *text) {
    char *end = NULL;
    long position = strtol(text, &end, 10);
    return *end || position < 1 || position > MOST_ELEMENTS ? 0 : position;
}

/* Fills in each element's place along the dimension, from 0. Indices that are not all positions are labels.
 */
static void place_along(Arena *arena, SavedVariable *variable, int dimension, Elements elements,
                        int64_t *places) {
    bool are_positions = true;
    for (int e = 0; e < elements.count; e++)
        are_positions = are_positions && position_in(elements.items[e].indices.items[dimension]);
    BmodWords *labels = &variable->labels[dimension];
    for (int e = 0; e < elements.count; e++) {
        const char *index = elements.items[e].indices.items[dimension];
        int64_t place = are_positions ? position_in(index) - 1 : 0;
        while (!are_positions && place < labels->count && strcmp(labels->items[place], index)) place++;
        if (!are_positions && place == labels->count) LIST_PUSH(arena, *labels, index);
        if (place >= variable->sizes[dimension]) variable->sizes[dimension] = place + 1;
        places[e] = place;
    }
}

static bool lay_out(Arena *arena, SavedVariable *variable, Elements elements) {
    int64_t *places = ARENA_ARRAY(arena, int64_t, elements.count),
            *offsets = ARENA_ARRAY(arena, int64_t, elements.count);
    variable->count = 1;
    for (int d = 0; d < type_rank(variable->type); d++) {
        place_along(arena, variable, d, elements, places);
        for (int e = 0; e < elements.count; e++) offsets[e] += places[e] * variable->count;
        variable->count *= variable->sizes[d];
        if (variable->count > MOST_ELEMENTS) return false;
    }
    variable->columns = ARENA_ARRAY(arena, int, variable->count);
    for (int64_t i = 0; i < variable->count; i++) variable->columns[i] = -1;
    for (int e = 0; e < elements.count; e++) variable->columns[offsets[e]] = elements.items[e].column;
    return true;
}

/* The model's own type if that has vectors or matrices. Arrays of numbers become those too, for the
 * arithmetic. */
static Type type_of(const Study *study, const char *name, int rank) {
    for (BlockKind block = BLOCK_PARAMETERS; study && block < BLOCK_COUNT; block++)
        for (int i = 0; block != BLOCK_MODEL && i < study->model->blocks[block].count; i++) {
            const Stmt *stmt = study->model->blocks[block].items[i];
            if (stmt->kind != STMT_DECLARE || strcmp(stmt->variable->name, name)) continue;
            Type declared = stmt->variable->type;
            if (type_rank(declared) == rank && declared.array_rank < rank) return declared;
        }
    return rank == 0   ? (Type){.base = BASE_REAL}
           : rank == 1 ? (Type){.base = BASE_VECTOR}
                       : (Type){.base = BASE_MATRIX, .array_rank = rank - 2};
}

static void read_manifest(Arena *arena, SavedVariable *variable, const json_t *manifest) {
    variable->is_int = json_is_true(manifest_entry(manifest, variable->name, "integer"));
    for (int d = 0; d < type_rank(variable->type); d++) {
        const json_t *labels = json_array_get(manifest_entry(manifest, variable->name, "labels"), (size_t)d);
        if (variable->labels[d].count || (int64_t)json_array_size(labels) != variable->sizes[d]) continue;
        for (size_t i = 0; i < json_array_size(labels); i++) {
            const char *label = json_string_value(json_array_get(labels, i));
            LIST_PUSH(arena, variable->labels[d], label ? label : "");
        }
    }
}

const SavedVariable *saved_find(const Saved *saved, const char *name) {
    Arena *arena = saved->arena;
    Elements elements = {0};
    int whole = bmod_draws_find(saved->draws, name);
    if (whole >= 0) LIST_PUSH(arena, elements, ((Element){.column = whole}));
    for (int i = 0; whole < 0 && i < saved->draws->columns.count; i++) {
        const BmodColumn *column = &saved->draws->columns.items[i];
        if (strcmp(column->variable, name)) continue;
        Element element = {i, indices_of(arena, column)};
        if (!elements.count || element.indices.count == elements.items[0].indices.count)
            LIST_PUSH(arena, elements, element);
    }
    if (!elements.count || elements.items[0].indices.count > MAX_RANK) return NULL;
    SavedVariable *variable = ARENA_NEW(arena, SavedVariable);
    *variable =
        (SavedVariable){.name = name, .type = type_of(saved->study, name, elements.items[0].indices.count)};
    if (!lay_out(arena, variable, elements)) return NULL;
    if (saved->study) read_manifest(arena, variable, saved->study->manifest);
    return variable;
}

bool have_same_levels(const SavedVariable *one, const SavedVariable *other) {
    for (int d = 0; d < MAX_RANK; d++) {
        if (one->labels[d].count != other->labels[d].count) return false;
        for (int i = 0; i < one->labels[d].count; i++)
            if (strcmp(one->labels[d].items[i], other->labels[d].items[i])) return false;
    }
    return true;
}
