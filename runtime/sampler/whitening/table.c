#include "runtime/sampler/whitening/table.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

typedef struct BmodTableCell {
    BmodKey key;
    int value;
    bool is_used;
} Cell;

static Cell *cell_for(const BmodTable *table, const BmodKey *key) {
    uint64_t hash = 0;
    for (int i = 0; i < BMOD_KEY_PARTS; i++) hash = bmod_mix_hash(hash, (uint32_t)key->parts[i]);
    for (;; hash++) {
        Cell *cell = &table->cells[hash & (uint64_t)(table->capacity - 1)];
        if (!cell->is_used || memcmp(&cell->key, key, sizeof *key) == 0) return cell;
    }
}

static void grow(Arena *arena, BmodTable *table) {
    const BmodTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->cells = ARENA_ARRAY(arena, Cell, table->capacity);
    for (int i = 0; i < old.capacity; i++)
        if (old.cells[i].is_used) *cell_for(table, &old.cells[i].key) = old.cells[i];
}

int *bmod_table_at(Arena *arena, BmodTable *table, const BmodKey *key) {
    if (2 * table->count >= table->capacity) grow(arena, table);
    Cell *cell = cell_for(table, key);
    if (!cell->is_used) {
        *cell = (Cell){*key, -1, true};
        table->count++;
    }
    return &cell->value;
}
