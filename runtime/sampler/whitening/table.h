/* runtime/sampler/whitening/table.h: a hash table from eight ints to one. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_TABLE_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_TABLE_H

#include "support/arena.h"

#include <stdint.h>

enum { BMOD_KEY_PARTS = 8 };

typedef struct {
    int32_t parts[BMOD_KEY_PARTS];
} BmodKey;

/* All zeros is the empty table. */
typedef struct {
    struct BmodTableCell *cells;
    int count, capacity;
} BmodTable;

/* Where the key's value is, until the next call. That of a new key is -1. */
int *bmod_table_at(Arena *arena, BmodTable *table, const BmodKey *key);

static inline uint64_t bmod_mix_hash(uint64_t hash, uint64_t word) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    hash = (hash ^ word) * golden_ratio;
    return hash ^ (hash >> 32);
}

#endif
