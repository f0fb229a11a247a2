#include "runtime/memory.h"

#include "abi/model.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, PER_LINE = ALIGNMENT / sizeof(double) };

static void *required(void *memory) {
    if (!memory) out_of_memory();
    return memory;
}

double *bmod_array_try(int64_t count) {
    if (count < 0 || count > INT64_MAX / ALIGNMENT) return NULL;
    size_t bytes = ((size_t)count + BMOD_PADDING + PER_LINE - 1) / PER_LINE * ALIGNMENT;
    double *array = aligned_alloc(ALIGNMENT, bytes);
    return array ? memset(array, 0, bytes) : NULL;
}

double *bmod_array_new(int64_t count) { return required(bmod_array_try(count)); }

double *bmod_array_in(Arena *arena, int64_t count) {
    char *memory = arena_alloc(arena, (size_t)count + BMOD_PADDING + PER_LINE, sizeof(double));
    return (double *)(memory + (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) % ALIGNMENT);
}

void *bmod_resize(void *memory, int64_t count, size_t size) {
    return required(reallocarray(memory, count ? (size_t)count : 1, size));
}
