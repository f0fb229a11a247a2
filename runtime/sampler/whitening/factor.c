#include "runtime/sampler/whitening/builder.h"

/* A stage looks at states that are already placed if it has no more cells with them than this for each of its
 * own. */
enum { MOST_COUPLINGS_FOR_EACH_STATE = 3 };

/* The diagonal is raised by this share, so that rounding does not take a pivot to 0. */
static const double jitter = 1e-13;

/* A sum of multiples of expressions. Each multiple is a knob, plus knobs times states. */
typedef struct {
    int expression, knob;
    BmodTerms coupled;
} Multiple;

typedef struct {
    LIST(Multiple) multiples;
    BmodTerms terms;
} Entry;

static Multiple *multiple_of(BmodBuilder *b, Entry *entry, int expression) {
    for (int k = 0; k < entry->multiples.count; k++)
        if (entry->multiples.items[k].expression == expression) return &entry->multiples.items[k];
    LIST_PUSH(b->graph.arena, entry->multiples,
              ((Multiple){expression, bmod_graph_knob(&b->graph, 0), {{0}, {0}}}));
    return &entry->multiples.items[entry->multiples.count - 1];
}

/* Adds `weight` times a cell, times the mean of a state, to a knob. */
static void add_share(BmodBuilder *b, int node, int part, const BmodCell *cell, int state, double weight) {
    const int knob = b->graph.nodes.items[node].which;
    const BmodShare known = {knob, state, -1, weight * cell->coefficient.factor};
    const BmodShare learnt = {knob, state, (int)(cell - b->structure->parts[part].cells), weight};
    if (part != BMOD_LEARNT_PART && state == b->structure->n)
        b->graph.knobs.items[knob] += known.factor;
    else
        LIST_PUSH(b->arena, b->way.shares, part == BMOD_LEARNT_PART ? learnt : known);
}

static int finish_entry(BmodBuilder *b, Entry *entry) {
    for (Multiple *it = entry->multiples.items; it < entry->multiples.items + entry->multiples.count; it++) {
        bmod_add_term(&b->graph, &it->coupled, 1, it->knob, BMOD_ONE_NODE);
        bmod_add_term(&b->graph, &entry->terms, 1, b->expressions[it->expression],
                      bmod_graph_sum(&b->graph, &it->coupled));
    }
    return bmod_graph_sum(&b->graph, &entry->terms);
}

static bool is_placed(const BmodBuilder *b, int state) {
    return state < b->structure->n && b->positions[state] < 0 && b->states[state] >= 0;
}

static bool couples_cheaply(const BmodBuilder *b, const BmodStage *stage) {
    int64_t count = 0;
    for (int j = 0; j < stage->n_sparse; j++)
        for (int part = 0; part < BMOD_PART_COUNT; part++)
            BMOD_EACH_CELL (cell, &b->structure->parts[part], stage->states.items[j])
                count += is_placed(b, cell->column);
    return count <= (int64_t)MOST_COUPLINGS_FOR_EACH_STATE * stage->n_sparse;
}

/* Column j of G, and its element of b, by position. */
static void assemble(BmodBuilder *b, const BmodStage *stage, int j, bool is_coupled, Entry *entries) {
    const int unit = b->structure->n;
    for (int part = 0; part < BMOD_PART_COUNT; part++) {
        BMOD_EACH_CELL (cell, &b->structure->parts[part], stage->states.items[j]) {
            const int i = b->positions[cell->column];
            if (i >= 0 && i < j) continue;
            Multiple *multiple =
                multiple_of(b, &entries[i < 0 ? stage->states.count : i], cell->coefficient.expression);
            if (i >= 0) {
                add_share(b, multiple->knob, part, cell, unit, i == j ? 1 + jitter : 1);
            } else if (is_coupled && is_placed(b, cell->column)) {
                const int knob = bmod_graph_knob(&b->graph, 0);
                add_share(b, knob, part, cell, unit, -1);
                bmod_add_term(&b->graph, &multiple->coupled, 1, b->states[cell->column], knob);
            } else {
                add_share(b, multiple->knob, part, cell, cell->column, -1);
            }
        }
    }
}

static int row_at(const BmodStage *stage, int j, int k) {
    return k < stage->columns[j].count ? stage->columns[j].items[k] : stage->states.count;
}

/* A value of the factor. */
typedef struct {
    int column, place;
} Value;
typedef LIST(Value) Row;

/* Each column is what G has there, less the products of the earlier ones that reach its row. */
BmodFactor bmod_build_factor(BmodBuilder *b, const BmodStage *stage) {
    BmodGraph *graph = &b->graph;
    const int count = stage->states.count;
    BmodFactor factor = {stage, ARENA_ARRAY(graph->arena, int *, count),
                         ARENA_ARRAY(graph->arena, int, count)};
    Entry *entries = ARENA_ARRAY(graph->arena, Entry, count + 1);
    Row *rows = ARENA_ARRAY(graph->arena, Row, count + 1);
    for (int j = 0; j < count; j++) b->positions[stage->states.items[j]] = j;
    const bool is_coupled = !stage->is_marginal || couples_cheaply(b, stage);
    for (int j = 0; j < count; j++) {
        assemble(b, stage, j, is_coupled, entries);
        for (const Value *in = rows[j].items; in < rows[j].items + rows[j].count; in++) {
            const int *values = factor.values[in->column];
            for (int k = in->place; k <= stage->columns[in->column].count; k++)
                bmod_add_term(graph, &entries[row_at(stage, in->column, k)].terms, -1, values[k],
                              values[in->place]);
        }
        factor.inverses[j] = bmod_graph_unary(graph, BMOD_NODE_INVERSE_ROOT, finish_entry(b, &entries[j]));
        factor.values[j] = ARENA_ARRAY(graph->arena, int, stage->columns[j].count + 1);
        for (int k = 0; k <= stage->columns[j].count; k++) {
            const int i = row_at(stage, j, k);
            factor.values[j][k] = bmod_graph_product(graph, finish_entry(b, &entries[i]), factor.inverses[j]);
            entries[i] = (Entry){0};
            LIST_PUSH(graph->arena, rows[i], ((Value){j, k}));
        }
    }
    for (int j = 0; j < count; j++) b->positions[stage->states.items[j]] = -1;
    return factor;
}

void bmod_solve_back(BmodBuilder *b, const BmodFactor *factor, int first, int *right) {
    for (int j = factor->stage->states.count - 1; j >= first; j--) {
        const BmodInts rows = factor->stage->columns[j];
        BmodTerms terms = {0};
        bmod_add_term(&b->graph, &terms, 1, right[j], BMOD_ONE_NODE);
        for (int k = 0; k < rows.count; k++)
            bmod_add_term(&b->graph, &terms, -1, factor->values[j][k], right[rows.items[k]]);
        right[j] = bmod_graph_product(&b->graph, bmod_graph_sum(&b->graph, &terms), factor->inverses[j]);
    }
}
