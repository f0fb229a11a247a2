#include "support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, FIRST_LIST_CAPACITY = 4 };

typedef struct Chunk {
    struct Chunk *next;
    max_align_t bytes[];
} Chunk;

typedef struct Deferred {
    struct Deferred *earlier;
    void (*release)(void *resource);
    void *resource;
} Deferred;

struct Arena {
    Deferred *deferred;
    Chunk *chunks;
    char *free_space;
    size_t free_bytes;
};

_Noreturn void out_of_memory(void) {
    fputs("bmod: out of memory\n", stderr);
    _Exit(1);
}

static void *allocate_zeros(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) out_of_memory();
    return memory;
}

Arena *arena_new(void) { return allocate_zeros(sizeof(Arena)); }

void arena_free(Arena *arena) {
    if (!arena) return;
    for (const Deferred *it = arena->deferred; it; it = it->earlier) it->release(it->resource);
    while (arena->chunks) {
        Chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    free(arena);
}

void *arena_defer(Arena *arena, void (*release)(void *), void *resource) {
    if (resource)
        arena->deferred =
            arena_copy(arena, &(Deferred){arena->deferred, release, resource}, 1, sizeof(Deferred));
    return resource;
}

static void *add_chunk(Arena *arena, size_t bytes) {
    Chunk *chunk = allocate_zeros(sizeof *chunk + bytes);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 2) out_of_memory();
    bytes = (bytes + (bytes == 0) + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (bytes > CHUNK_BYTES / 4) return add_chunk(arena, bytes);
    if (bytes > arena->free_bytes) {
        arena->free_space = add_chunk(arena, CHUNK_BYTES);
        arena->free_bytes = CHUNK_BYTES;
    }
    void *memory = arena->free_space;
    arena->free_space += bytes;
    arena->free_bytes -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    if (count) memcpy(copy, items, count * size);
    return copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    if (length) memcpy(copy, text, length);
    return copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    char *text = NULL;
    int length = vasprintf(&text, format, args);
    if (length < 0) out_of_memory();
    char *copy = arena_strndup(arena, text, (size_t)length);
    free(text);
    return copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_grow_list(Arena *arena, void *items, int count, size_t size) {
    if (count == 0) return arena_alloc(arena, FIRST_LIST_CAPACITY, size);
    if (count < FIRST_LIST_CAPACITY || (count & (count - 1))) return items;
    return memcpy(arena_alloc(arena, 2 * (size_t)count, size), items, (size_t)count * size);
}
