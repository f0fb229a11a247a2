/* Open addressing on ids, which are dense and so need no mixing. */
#include "ir/ir.h"

struct IrMapEntry {
    intptr_t id;
    void *value;
};

static struct IrMapEntry *find_entry(const IrMap *map, intptr_t id) {
    intptr_t slot = id & (map->capacity - 1);
    for (int step = 1; map->entries[slot].id && map->entries[slot].id != id; step++)
        slot = (slot + step) & (map->capacity - 1);
    return &map->entries[slot];
}

void *ir_map_get(const IrMap *map, intptr_t id) { return map->capacity ? find_entry(map, id)->value : NULL; }

void ir_map_set(Arena *arena, IrMap *map, intptr_t id, void *value) {
    if (2 * map->count >= map->capacity) {
        IrMap old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 8;
        map->entries = ARENA_ARRAY(arena, struct IrMapEntry, map->capacity);
        for (int i = 0; i < old.capacity; i++)
            if (old.entries[i].id) *find_entry(map, old.entries[i].id) = old.entries[i];
    }
    struct IrMapEntry *entry = find_entry(map, id);
    map->count += !entry->id;
    *entry = (struct IrMapEntry){id, value};
}

Ir *ir_copy_of(const IrMap *copies, Ir *value) {
    Ir *copy = ir_map_get(copies, value->id);
    return copy ? copy : value;
}

bool ir_set_add(Arena *arena, IrMap *set, Ir *value) {
    if (ir_set_has(set, value)) return false;
    ir_map_set(arena, set, value->id, value);
    return true;
}

bool ir_set_has_any(const IrMap *set, Ir *const *values, int count) {
    for (int i = 0; i < count; i++)
        if (ir_set_has(set, values[i])) return true;
    return false;
}

IrMap ir_values_used_twice(Arena *arena, IrBlock *function) {
    IrMap once = {0}, twice = {0};
    IR_WALK_BLOCK (it, function)
        for (int i = 0; i < it->n_args; i++)
            if (!ir_set_add(arena, &once, it->args[i])) ir_set_add(arena, &twice, it->args[i]);
    return twice;
}
