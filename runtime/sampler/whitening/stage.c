/* Orders by minimum degree, but takes many states that are not neighbours in each round, and is lenient about
 * the degree. That fills in a little more, and gives work that runs side by side: a series is reduced
 * cyclically, where strict minimum degree would go through it from one end. */
#include "runtime/sampler/whitening/stage.h"

#include <limits.h>
#include <stdlib.h>

/* A state is taken if its degree is within this, or a half, of the least. */
enum { DEGREE_SLACK = 3 };
/* For each value of the factor: its scaling, its assembly and two solves. */
enum { PRODUCTS_FOR_EACH_VALUE = 4 };

typedef struct {
    BmodInts neighbours;
    int degree;   /* of those, the ones that are not in the border */
    int position; /* -1 until it is eliminated */
    int stamp;    /* of the latest list that has it */
    bool is_touched;
} Vertex;

typedef struct {
    Arena *arena;
    Vertex *vertices;
    int n_sparse, stamp;
    BmodInts remaining, order;
    int64_t n_products;
} Graph;

static void begin_neighbours(Graph *g, int v) {
    g->vertices[v] = (Vertex){.position = -1, .stamp = ++g->stamp};
}

static void add_neighbour(Graph *g, int v, int other) {
    if (g->vertices[other].stamp == g->stamp) return;
    g->vertices[other].stamp = g->stamp;
    LIST_PUSH(g->arena, g->vertices[v].neighbours, other);
    g->vertices[v].degree += other < g->n_sparse;
}

static void connect(Graph *g, const BmodStructure *structure, BmodInts states) {
    int *vertex_after = ARENA_ARRAY(g->arena, int, structure->n + 1); /* 0 for none */
    for (int v = 0; v < states.count; v++) {
        vertex_after[states.items[v]] = v + 1;
        g->vertices[v].position = -1;
    }
    for (int v = 0; v < g->n_sparse; v++) {
        begin_neighbours(g, v);
        for (int part = 0; part < BMOD_PART_COUNT; part++)
            BMOD_EACH_CELL (cell, &structure->parts[part], states.items[v])
                if (vertex_after[cell->column]) add_neighbour(g, v, vertex_after[cell->column] - 1);
        LIST_PUSH(g->arena, g->remaining, v);
    }
}

static int64_t products_for(int64_t n_below) {
    return n_below * (n_below + 1) / 2 + PRODUCTS_FOR_EACH_VALUE * (n_below + 1);
}

/* The neighbours of an eliminated vertex become each other's. */
static void fill_in(Graph *g, int v) {
    const BmodInts old = g->vertices[v].neighbours;
    begin_neighbours(g, v);
    for (int k = 0; k < old.count; k++) {
        const Vertex *other = &g->vertices[old.items[k]];
        if (other->position < 0) add_neighbour(g, v, old.items[k]);
        for (int j = 0; other->position >= 0 && j < other->neighbours.count; j++)
            add_neighbour(g, v, other->neighbours.items[j]);
    }
}

static void eliminate_round(Graph *g, int64_t most_products) {
    int least = INT_MAX, n_left = 0;
    for (int k = 0; k < g->remaining.count; k++)
        if (g->vertices[g->remaining.items[k]].degree < least)
            least = g->vertices[g->remaining.items[k]].degree;
    const int most = least + (least / 2 > DEGREE_SLACK ? least / 2 : DEGREE_SLACK);
    for (int k = 0; k < g->remaining.count; k++) {
        Vertex *it = &g->vertices[g->remaining.items[k]];
        if (it->is_touched || it->degree > most) {
            g->remaining.items[n_left++] = g->remaining.items[k];
            continue;
        }
        it->position = g->order.count;
        LIST_PUSH(g->arena, g->order, g->remaining.items[k]);
        g->n_products += products_for(it->neighbours.count);
        for (int j = 0; j < it->neighbours.count; j++) g->vertices[it->neighbours.items[j]].is_touched = true;
    }
    g->remaining.count = n_left;
    for (int k = 0; k < n_left && g->n_products <= most_products; k++)
        if (g->vertices[g->remaining.items[k]].is_touched) fill_in(g, g->remaining.items[k]);
}

static int compare_ints(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void write_stage(Arena *arena, const Graph *g, BmodInts states, BmodStage *stage) {
    *stage = (BmodStage){.n_sparse = g->n_sparse,
                         .columns = ARENA_ARRAY(arena, BmodInts, states.count),
                         .n_products = g->n_products};
    for (int j = 0; j < states.count; j++) {
        const int v = j < g->n_sparse ? g->order.items[j] : j;
        const BmodInts neighbours = g->vertices[v].neighbours;
        const int count = j < g->n_sparse ? neighbours.count : states.count - 1 - j;
        int *rows = ARENA_ARRAY(arena, int, count);
        for (int k = 0; k < count; k++) {
            const int other = j < g->n_sparse ? neighbours.items[k] : j + 1 + k;
            rows[k] = other < g->n_sparse ? g->vertices[other].position : other;
        }
        qsort(rows, (size_t)count, sizeof *rows, compare_ints);
        stage->columns[j] = (BmodInts){rows, count};
        LIST_PUSH(arena, stage->states, states.items[v]);
    }
}

bool bmod_order_stage(Arena *arena, const BmodStructure *structure, BmodInts sparse, BmodInts border,
                      int64_t most_products, BmodStage *stage) {
    Graph g = {.arena = arena_new(), .n_sparse = sparse.count};
    const int count = sparse.count + border.count;
    const BmodInts states = {ARENA_ARRAY(g.arena, int, count), count};
    for (int k = 0; k < count; k++)
        states.items[k] = k < sparse.count ? sparse.items[k] : border.items[k - sparse.count];
    g.vertices = ARENA_ARRAY(g.arena, Vertex, states.count);
    connect(&g, structure, states);
    for (int k = 0; k < border.count; k++) g.n_products += products_for(k);
    while (g.remaining.count && g.n_products <= most_products) eliminate_round(&g, most_products);
    const bool is_affordable = g.n_products <= most_products;
    if (is_affordable) write_stage(arena, &g, states, stage);
    arena_free(g.arena);
    return is_affordable;
}
