/* OpenBLAS without threads hands out its work areas with no lock, so two chains could get the same one, and
 * it tries for ever when there is no room for one. The linker sends its requests here instead (--wrap). Each
 * thread has an area to itself while the address space allows, and otherwise they take turns. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* OpenBLAS does not say how much it wants. This covers its BUFFER_SIZE on x86-64 and ARM64, and its slack.
 * Only the pages that it touches take memory. */
enum { AREA_BYTES = 129 << 20, HEAD_BYTES = 1 << 16 };

/* It takes the first HEAD_BYTES of a mapping, and the area follows. None is ever unmapped. */
typedef struct Head {
    pthread_mutex_t in_use;
    struct Head *next;
} Head;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Head *_Atomic heads;
static _Thread_local Head *last_used;
static _Thread_local int n_held;

/* An area that the thread could do without must leave as much again for the rest of the program. */
static Head *map_area(bool is_needed) {
    const size_t spare = is_needed ? 0 : AREA_BYTES;
    char *start = mmap(NULL, AREA_BYTES + spare, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return NULL;
    if (spare) munmap(start + AREA_BYTES, spare);
    Head *head = (Head *)start;
    *head = (Head){PTHREAD_MUTEX_INITIALIZER, heads};
    pthread_mutex_lock(&head->in_use);
    heads = head;
    return head;
}

/* A thread that holds an area never waits for another, which could deadlock. */
static Head *take_any(void) {
    for (Head *head = heads; head; head = head->next)
        if (pthread_mutex_trylock(&head->in_use) == 0) return head;
    pthread_mutex_lock(&list_lock);
    const bool is_needed = !heads || n_held;
    Head *head = map_area(is_needed);
    if (!head && is_needed) {
        fputs("bmod: out of memory: linear algebra needs 129 MB more of address space; raise the limit "
              "(ulimit -v), or use fewer threads\n",
              stderr);
        _Exit(1);
    }
    pthread_mutex_unlock(&list_lock);
    if (head) return head;
    head = last_used ? last_used : heads;
    pthread_mutex_lock(&head->in_use);
    return head;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *__real_blas_memory_alloc(int position), *__wrap_blas_memory_alloc(int position);
void __wrap_blas_memory_free(void *area);

/* Never called. It links the file that also holds OpenBLAS's constructor, which picks the processor's code.
 */
__attribute__((used)) static void *(*const unused_allocator)(int) = __real_blas_memory_alloc;

void *__wrap_blas_memory_alloc(int position) {
    (void)position;
    if (!last_used || pthread_mutex_trylock(&last_used->in_use) != 0) last_used = take_any();
    n_held++;
    return (char *)last_used + HEAD_BYTES;
}

void __wrap_blas_memory_free(void *area) {
    n_held--;
    pthread_mutex_unlock(&((Head *)((char *)area - HEAD_BYTES))->in_use);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
