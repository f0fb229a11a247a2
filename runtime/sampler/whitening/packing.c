/* Packs a graph into lanes. Nodes of one level depend only on lower ones. Those of one kind were made by the
 * same operations from the same shared values, so their operands lie side by side too, and need no gathering.
 */
#include "runtime/sampler/whitening/circuit.h"

#include "runtime/sampler/whitening/table.h"
#include "runtime/simd.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert((int)BMOD_KEY_PARTS == (int)BMOD_LANES, "a vector's nodes are a key");

enum { COUNT_BITS = 28 }; /* of a shape, for each of its counts of terms */
enum { NOWHERE = INT_MIN, SPARE = -1 };
/* A value with this many uses is a kind of its own. A kind with fewer nodes than this shares lanes with
 * others. */
enum { LEAST_USES_OF_SHARED = 32, LEAST_OF_KIND = 5 };

/* Cycles, forward and back. */
enum { PACK_CYCLES = 8, PRODUCT_CYCLES = 4, SPLAT_CYCLES = 6, GATHER_CYCLES = 16, DIVISION_CYCLES = 20 };
enum { CALL_CYCLES = 25, INPUT_CYCLES = 4 };

typedef struct {
    int node, level;
    uint64_t shape, kind; /* nodes of one shape can share a pack */
} Item;

typedef struct {
    Arena *arena, *scratch;
    const BmodGraph *graph;
    BmodCircuit circuit;
    int *slots;
    BmodTable vectors; /* those that have been gathered or filled with knobs: their numbers, by their nodes */
    LIST(int) vector_slots;
} Packer;

static const BmodNode *node_at(const Packer *p, int node) { return &p->graph->nodes.items[node]; }
static bool is_knob(const Packer *p, int node) { return node_at(p, node)->op == BMOD_NODE_KNOB; }

static BmodProduct product_of(const Packer *p, int node, int k) {
    const BmodProduct product = p->graph->products.items[node_at(p, node)->first + k];
    return is_knob(p, product.a) && !is_knob(p, product.b) ? (BmodProduct){product.b, product.a} : product;
}

static int take_slots(Packer *p, int count) { return (p->circuit.n_slots += count) - count; }

static int place_knobs(Packer *p, const BmodKey *nodes) {
    for (int lane = BMOD_LANES - 1; lane >= 0; lane--)
        LIST_PUSH(p->arena, p->circuit.knob_at,
                  node_at(p, nodes->parts[lane] == SPARE ? BMOD_ZERO_NODE : nodes->parts[lane])->which);
    return -(p->circuit.n_knob_slots += BMOD_LANES);
}

static int slot_of(Packer *p, int node) {
    if (p->slots[node] == NOWHERE) p->slots[node] = place_knobs(p, &(BmodKey){{node}});
    return p->slots[node];
}

static void add_pack(Packer *p, BmodPack pack, const int *operands, int n_operands, double cycles) {
    pack.first = p->circuit.operands.count;
    for (int k = 0; k < n_operands; k++) LIST_PUSH(p->arena, p->circuit.operands, operands[k]);
    LIST_PUSH(p->arena, p->circuit.packs, pack);
    p->circuit.cycles += PACK_CYCLES + cycles;
}

typedef enum { IN_A_ROW, ALL_KNOBS, ALL_ALIKE, SCATTERED } Layout;

/* Spare lanes come last. */
static Layout layout_of(const Packer *p, const BmodKey *nodes) {
    const int *lanes = nodes->parts;
    bool is_row = true, are_knobs = true, are_alike = true;
    for (int k = 0; k < BMOD_LANES && lanes[k] != SPARE; k++) {
        are_knobs &= is_knob(p, lanes[k]);
        is_row &= !is_knob(p, lanes[k]) && p->slots[lanes[k]] == p->slots[lanes[0]] + k;
        are_alike &= lanes[k] == lanes[0];
    }
    return is_row ? IN_A_ROW : are_knobs ? ALL_KNOBS : are_alike ? ALL_ALIKE : SCATTERED;
}

static int cycles_to_fetch(const Packer *p, const BmodKey *nodes) {
    const Layout layout = layout_of(p, nodes);
    return layout == SCATTERED ? PACK_CYCLES + GATHER_CYCLES : layout == ALL_ALIKE ? SPLAT_CYCLES : 0;
}

static int make_vector(Packer *p, const BmodKey *nodes, Layout layout) {
    if (layout == ALL_KNOBS) return place_knobs(p, nodes);
    int slots[BMOD_LANES], n_lanes = 0;
    for (int k = 0; k < BMOD_LANES; k++) {
        n_lanes += nodes->parts[k] != SPARE;
        slots[k] = slot_of(p, nodes->parts[nodes->parts[k] == SPARE ? 0 : k]);
    }
    const bool is_splat = layout == ALL_ALIKE;
    const BmodPack pack = {is_splat ? BMOD_PACK_SPLAT : BMOD_PACK_GATHER, .n_lanes = n_lanes,
                           .result = take_slots(p, BMOD_LANES)};
    add_pack(p, pack, slots, is_splat ? 1 : BMOD_LANES, is_splat ? SPLAT_CYCLES : GATHER_CYCLES);
    return pack.result;
}

/* The first slot of a vector that holds the nodes. */
static int fetch(Packer *p, BmodKey nodes) {
    const Layout layout = layout_of(p, &nodes);
    if (layout == IN_A_ROW) return p->slots[nodes.parts[0]];
    for (int k = 0; layout == ALL_ALIKE && k < BMOD_LANES; k++) nodes.parts[k] = nodes.parts[0];
    int *number = bmod_table_at(p->scratch, &p->vectors, &nodes);
    if (*number < 0) {
        *number = p->vector_slots.count;
        LIST_PUSH(p->scratch, p->vector_slots, make_vector(p, &nodes, layout));
    }
    return p->vector_slots.items[*number];
}

/* The operands of one vector of products. */
typedef struct {
    BmodKey a, b;
} Pair;

/* Product k of each of several nodes. */
static Pair across_nodes(const Packer *p, const Item *items, int count, int k) {
    Pair pair;
    for (int lane = 0; lane < BMOD_LANES; lane++) {
        const BmodProduct product =
            lane < count ? product_of(p, items[lane].node, k) : (BmodProduct){SPARE, SPARE};
        pair.a.parts[lane] = product.a;
        pair.b.parts[lane] = product.b;
    }
    return pair;
}

/* Products `first` on of one node. Every lane counts in a sum, so the spare ones are multiplied by 0. */
static Pair along_node(const Packer *p, int node, int first, int end) {
    Pair pair;
    for (int lane = 0; lane < BMOD_LANES; lane++) {
        const BmodProduct product = first + lane < end ? product_of(p, node, first + lane)
                                                       : (BmodProduct){BMOD_ZERO_NODE, BMOD_ZERO_NODE};
        pair.a.parts[lane] = product.a;
        pair.b.parts[lane] = product.b;
    }
    return pair;
}

static int cycles_of(const Packer *p, Pair pair) {
    return PRODUCT_CYCLES + cycles_to_fetch(p, &pair.a) + cycles_to_fetch(p, &pair.b);
}

/* The products of a node that are next to be taken a vector at a time end here. */
static int end_of_sign(const BmodNode *node, int k) {
    return k < node->n_added ? node->n_added : node->n_terms;
}
static int next_vector(const BmodNode *node, int k) {
    return k + BMOD_LANES < end_of_sign(node, k) ? k + BMOD_LANES : end_of_sign(node, k);
}

static bool are_better_apart(const Packer *p, const Item *items, int count) {
    const BmodNode *like = node_at(p, items->node);
    if (like->n_terms < BMOD_LANES) return false;
    int64_t together = 0, apart = (int64_t)count * (PACK_CYCLES + SPLAT_CYCLES);
    for (int k = 0; k < like->n_terms; k++) together += cycles_of(p, across_nodes(p, items, count, k));
    for (int i = 0; i < count && apart < together; i++)
        for (int k = 0; k < like->n_terms; k = next_vector(like, k))
            apart += cycles_of(p, along_node(p, items[i].node, k, end_of_sign(like, k)));
    return apart < together;
}

static void pack_dot(Packer *p, int node, int result, int *operands) {
    const BmodNode *it = node_at(p, node);
    BmodPack pack = {BMOD_PACK_DOT, .n_lanes = BMOD_LANES, .result = result};
    int count = 0;
    for (int k = 0; k < it->n_terms; k = next_vector(it, k)) {
        const Pair pair = along_node(p, node, k, end_of_sign(it, k));
        operands[count++] = fetch(p, pair.a);
        operands[count++] = fetch(p, pair.b);
        pack.n_added += k < it->n_added;
        pack.n_terms++;
    }
    add_pack(p, pack, operands, count, SPLAT_CYCLES + PRODUCT_CYCLES * pack.n_terms);
}

static void pack_together(Packer *p, const Item *items, int count, int result, int *operands) {
    static const BmodPackOp ops[] = {[BMOD_NODE_SUM] = BMOD_PACK_SUM,
                                     [BMOD_NODE_INVERSE] = BMOD_PACK_INVERSE,
                                     [BMOD_NODE_INVERSE_ROOT] = BMOD_PACK_INVERSE_ROOT,
                                     [BMOD_NODE_CALL] = BMOD_PACK_CALL};
    const BmodNode *like = node_at(p, items->node);
    int n_operands = 0;
    for (int k = 0; k < like->n_terms; k++) {
        const Pair pair = across_nodes(p, items, count, k);
        operands[n_operands++] = fetch(p, pair.a);
        if (like->op == BMOD_NODE_SUM) operands[n_operands++] = fetch(p, pair.b);
    }
    const int cycles = like->op == BMOD_NODE_SUM    ? PRODUCT_CYCLES * like->n_terms
                       : like->op == BMOD_NODE_CALL ? CALL_CYCLES * count
                                                    : DIVISION_CYCLES;
    add_pack(p, (BmodPack){ops[like->op], like->which, count, result, 0, like->n_added, like->n_terms},
             operands, n_operands, cycles);
}

static void pack_items(Packer *p, const Item *items, int count, int *operands) {
    const int result =
        take_slots(p, node_at(p, items->node)->op == BMOD_NODE_CALL ? 2 * BMOD_LANES : BMOD_LANES);
    if (are_better_apart(p, items, count))
        for (int i = 0; i < count; i++) pack_dot(p, items[i].node, result + i, operands);
    else
        pack_together(p, items, count, result, operands);
    for (int i = 0; i < count; i++) p->slots[items[i].node] = result + i;
}

static int *count_uses(const Packer *p, const int *outputs) {
    const BmodGraph *graph = p->graph;
    int *uses = ARENA_ARRAY(p->scratch, int, graph->nodes.count);
    for (int i = 0; i <= graph->n_inputs; i++) uses[outputs[i]]++;
    for (int node = graph->nodes.count - 1; node >= 0; node--)
        for (int k = 0; uses[node] && k < node_at(p, node)->n_terms; k++) {
            uses[product_of(p, node, k).a]++;
            uses[product_of(p, node, k).b]++;
        }
    return uses;
}

/* Returns how many nodes the outputs need worked out, which come first. */
static int describe_nodes(const Packer *p, const int *uses, Item *items) {
    const int n_nodes = p->graph->nodes.count;
    for (int node = 0; node < n_nodes; node++) {
        const BmodNode *it = node_at(p, node);
        const uint64_t op = it->op + (it->op == BMOD_NODE_CALL ? (uint64_t)it->which : 0);
        Item item = {node, 0,
                     (op << 2 * COUNT_BITS) + ((uint64_t)it->n_added << COUNT_BITS) + (uint64_t)it->n_terms,
                     bmod_mix_hash(op + 1, 0)};
        for (int k = 0; uses[node] && k < it->n_terms; k++) {
            const int operands[] = {product_of(p, node, k).a, product_of(p, node, k).b};
            for (int side = 0; side < COUNT_OF(operands); side++) {
                const Item *operand = &items[operands[side]];
                if (operand->level >= item.level) item.level = operand->level + 1;
                const bool is_shared =
                    uses[operand->node] >= LEAST_USES_OF_SHARED && it->n_terms < BMOD_LANES;
                item.kind = bmod_mix_hash(item.kind, is_shared ? (uint64_t)operand->node : operand->kind);
            }
        }
        items[node] = item;
    }
    int count = 0;
    for (int node = 0; node < n_nodes; node++)
        if (items[node].level) items[count++] = items[node];
    return count;
}

static bool are_alike(const Item *a, const Item *b) {
    return a->level == b->level && a->shape == b->shape && a->kind == b->kind;
}

static int compare_items(const void *x, const void *y) {
    const Item *a = x, *b = y;
    if (a->level != b->level) return a->level - b->level;
    if (a->shape != b->shape) return a->shape < b->shape ? -1 : 1;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    return a->node - b->node;
}

static int count_alike(const Item *items, int count, int most) {
    int length = 1;
    while (length < count && length < most && are_alike(items, items + length)) length++;
    return length;
}

static void sort_items(Item *items, int count) {
    qsort(items, (size_t)count, sizeof *items, compare_items);
    for (int first = 0, length = 0; first < count; first += length) {
        length = count_alike(items + first, count - first, INT_MAX);
        for (int i = 0; length < LEAST_OF_KIND && i < length; i++) items[first + i].kind = 0;
    }
    qsort(items, (size_t)count, sizeof *items, compare_items);
}

BmodCircuit bmod_pack_graph(Arena *arena, const BmodGraph *graph, const int *outputs) {
    const int n = graph->n_inputs;
    Packer p = {arena, arena_new(), graph,
                .circuit = {.n_inputs = n, .n_slots = (int)bmod_whole_lanes(n), .cycles = INPUT_CYCLES * n}};
    p.slots = ARENA_ARRAY(p.scratch, int, graph->nodes.count);
    for (int node = 0; node < graph->nodes.count; node++)
        p.slots[node] = node_at(&p, node)->op == BMOD_NODE_INPUT ? node_at(&p, node)->which : NOWHERE;
    Item *items = ARENA_ARRAY(p.scratch, Item, graph->nodes.count);
    const int count = describe_nodes(&p, count_uses(&p, outputs), items);
    sort_items(items, count);
    int *operands = ARENA_ARRAY(p.scratch, int, 2 * graph->products.count);
    for (int first = 0, length = 0; first < count; first += length) {
        length = count_alike(items + first, count - first, BMOD_LANES);
        pack_items(&p, items + first, length, operands);
    }
    p.circuit.outputs = ARENA_ARRAY(arena, int, n + 1);
    for (int i = 0; i <= n; i++) p.circuit.outputs[i] = slot_of(&p, outputs[i]);
    arena_free(p.scratch);
    return p.circuit;
}
