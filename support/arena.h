/* support/arena.h: zero-filled memory that is released all at once. Running out of memory ends the
 * process with a message, so callers never check. */
#ifndef BMOD_SUPPORT_ARENA_H
#define BMOD_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

typedef struct Arena Arena;

_Noreturn void out_of_memory(void);

Arena *arena_new(void);
void arena_free(Arena *arena);
/* Has `release` called on the resource when the arena is freed, the latest first; not if it is NULL. Returns
 * the resource. */
void *arena_defer(Arena *arena, void (*release)(void *), void *resource);

void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list args) __attribute__((format(printf, 2, 0)));

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))

/* A growing array in an arena; all zeros is the empty list. Only LIST_PUSH may lengthen it, since the
 * capacity is implied by the count. */
#define LIST(Type) \
    struct { \
        Type *items; \
        int count; \
    }

void *arena_grow_list(Arena *arena, void *items, int count, size_t size);

#define LIST_PUSH(arena, list, item) \
    do { \
        __typeof__(*(list).items) pushed_ = (item); \
        (list).items = arena_grow_list(arena, (list).items, (list).count, sizeof pushed_); \
        (list).items[(list).count++] = pushed_; \
    } while (0)

/* `item` points at each element in turn. The list must not grow meanwhile. */
#define LIST_EACH(item, list) \
    for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
