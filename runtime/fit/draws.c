#include "runtime/fit/draws.h"

#include "runtime/fit/columns.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 1 << 21, MOST_BYTES_AT_FIRST_DRAW = 1 << 27 };

BmodDraws *bmod_draws_new(void) {
    Arena *arena = arena_new();
    BmodDraws *draws = ARENA_NEW(arena, BmodDraws);
    *draws = (BmodDraws){.arena = arena, .log_evidence = NAN};
    return draws;
}

static size_t block_count(const BmodDraws *draws) {
    return ((size_t)draws->columns.count + BMOD_BLOCK_WIDTH - 1) / BMOD_BLOCK_WIDTH;
}

static size_t chain_bytes(const BmodDraws *draws, int64_t capacity) {
    return (block_count(draws) * (size_t)capacity + 1) * BMOD_BLOCK_WIDTH * sizeof(double);
}

void bmod_draws_free(BmodDraws *draws) {
    if (!draws) return;
    for (int c = 0; c < draws->chains.count; c++)
        munmap(draws->chains.items[c].blocks, chain_bytes(draws, draws->chains.items[c].capacity));
    arena_free(draws->arena);
}

/* a.1.2 as a[1,2], with labels[dimension][index] in place of any index that has one. */
static const char *bracketed(Arena *arena, const BmodColumn *column, const json_t *labels) {
    const char *shown = column->variable, *rest = column->name + strlen(column->variable);
    for (size_t dimension = 0; *rest; dimension++) {
        char *end = NULL;
        unsigned long index = strtoul(rest + 1, &end, 10);
        if (end == rest + 1 || (*end && *end != '.')) return column->name;
        const char *label = json_string_value(json_array_get(json_array_get(labels, dimension), index - 1));
        shown = arena_printf(arena, "%s%c%.*s%s", shown, dimension ? ',' : '[',
                             (int)(label ? strlen(label) : (size_t)(end - rest - 1)),
                             label ? label : rest + 1, *end ? "" : "]");
        rest = end;
    }
    return shown;
}

void bmod_draws_add_column(BmodDraws *draws, const char *name, bool dotted) {
    size_t length = strlen(name);
    BmodColumn column = {.name = arena_strndup(draws->arena, name, length),
                         .variable = arena_strndup(draws->arena, name, strcspn(name, dotted ? "." : "[")),
                         .is_sampler = length > 2 && !strcmp(name + length - 2, "__")};
    column.shown = dotted ? bracketed(draws->arena, &column, NULL) : column.name;
    LIST_PUSH(draws->arena, draws->columns, column);
}

void bmod_draws_add_variable(BmodDraws *draws, const char *name, int rank, const int64_t *sizes) {
    const BmodVariable variable = {.name = name, .rank = rank, .sizes = sizes};
    int64_t count = 1;
    for (int d = 0; d < rank; d++) count *= sizes[d];
    for (int64_t i = 0; i < count; i++)
        bmod_draws_add_column(draws, bmod_dotted_name(draws->arena, &variable, i), true);
}

void bmod_draws_describe(BmodDraws *draws, const json_t *variables) {
    for (int i = 0; i < draws->columns.count; i++) {
        BmodColumn *column = &draws->columns.items[i];
        const char *tuple = arena_strndup(draws->arena, column->variable, strcspn(column->variable, ":"));
        if (!json_object_get(variables, column->variable) && json_object_get(variables, tuple))
            column->variable = tuple;
        const json_t *variable = json_object_get(variables, column->variable);
        const json_t *labels = json_object_get(variable, "labels");
        if (labels) column->shown = bracketed(draws->arena, column, labels);
        column->is_free = json_is_true(json_object_get(variable, "free"));
        column->is_discrete = json_is_true(json_object_get(variable, "discrete"));
        column->is_hidden = json_is_true(json_object_get(variable, "hidden"));
    }
}

int bmod_draws_find(const BmodDraws *draws, const char *name) {
    for (int i = 0; i < draws->columns.count; i++)
        if (!strcmp(draws->columns.items[i].name, name)) return i;
    return -1;
}

static void *map_memory(size_t bytes) {
    bool is_small = bytes < HUGE_PAGE_BYTES;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | (is_small ? MAP_POPULATE : 0), -1, 0);
    if (memory != MAP_FAILED && !is_small) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* The space is claimed first: a full disk met through a mapping would be a crash. */
static void *map_file(Arena *arena, const char *directory, size_t bytes) {
    char *path = arena_printf(arena, "%s/.bmod-draws-XXXXXX", directory);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return MAP_FAILED;
    unlink(path);
    errno = posix_fallocate(file, 0, (off_t)bytes);
    void *memory = errno ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return memory;
}

bool bmod_draws_add_chain(BmodDraws *draws, int64_t id, int64_t capacity, const char *spill_directory,
                          BmodError *error) {
    size_t bytes = chain_bytes(draws, capacity);
    size_t budget = (size_t)sysconf(_SC_PHYS_PAGES) / 4 * (size_t)sysconf(_SC_PAGESIZE);
    draws->n_bytes += bytes;
    void *blocks =
        draws->n_bytes <= budget ? map_memory(bytes) : map_file(draws->arena, spill_directory, bytes);
    if (blocks == MAP_FAILED)
        return bmod_fail(error, "no room for %.3g GB of draws: %s", (double)draws->n_bytes / 1e9,
                         strerror(errno));
    LIST_PUSH(draws->arena, draws->chains,
              ((BmodChainDraws){.id = id, .capacity = capacity, .blocks = blocks}));
    return true;
}

/* A row touches every block, so with huge pages the first one would wait for all the memory to be cleared. */
void bmod_draws_grow_gradually(const BmodDraws *draws) {
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainDraws *chain = &draws->chains.items[c];
        const size_t bytes = chain_bytes(draws, chain->capacity);
        if (bytes > MOST_BYTES_AT_FIRST_DRAW &&
            block_count(draws) * HUGE_PAGE_BYTES > MOST_BYTES_AT_FIRST_DRAW)
            madvise(chain->blocks, bytes, MADV_NOHUGEPAGE);
    }
}

void bmod_draws_append(const BmodDraws *draws, BmodChainDraws *chain, const double *row) {
    for (int column = 0; column < draws->columns.count; column += BMOD_BLOCK_WIDTH)
        memcpy(bmod_draw_at(chain, chain->count, column), row + column, BMOD_BLOCK_WIDTH * sizeof *row);
    chain->count++;
}

void bmod_draws_copy_row(const BmodDraws *draws, const BmodChainDraws *chain, int64_t draw, double *row) {
    for (int column = 0; column < draws->columns.count; column++)
        row[column] = *bmod_draw_at(chain, draw, column);
}

static const char *text_in(Arena *arena, const json_t *manifest, const char *section, const char *key) {
    const char *text = json_string_value(json_object_get(json_object_get(manifest, section), key));
    return text ? arena_printf(arena, "%s", text) : NULL;
}

void bmod_draws_take_modes(BmodDraws *draws, const json_t *manifest) {
    draws->modes_note = text_in(draws->arena, manifest, "modes", "note");
    draws->modes_warning = text_in(draws->arena, manifest, "modes", "warning");
}

void bmod_draws_take_approximation(BmodDraws *draws, const json_t *manifest) {
    draws->approximation_note = text_in(draws->arena, manifest, "approximation", "note");
    draws->approximation_warning = text_in(draws->arena, manifest, "approximation", "warning");
}

void bmod_draws_take_evidence(BmodDraws *draws, const json_t *manifest) {
    const json_t *evidence = json_object_get(manifest, "log_evidence");
    if (json_is_number(evidence)) draws->log_evidence = json_number_value(evidence);
    draws->has_transformed_outcome = json_is_true(json_object_get(manifest, "transformed_outcome"));
}
