#include "runtime/sampler/whitening/graph.h"

/* Eight factors share a logarithm. Their product is in range while each is within 1e38 of 1. */
enum { HALVINGS_BEFORE_LOG = 3 };

static int add_node(BmodGraph *graph, BmodNode node) {
    LIST_PUSH(graph->arena, graph->nodes, node);
    return graph->nodes.count - 1;
}

BmodGraph bmod_graph_in(Arena *arena, int n_inputs) {
    BmodGraph graph = {.arena = arena, .n_inputs = n_inputs};
    bmod_graph_knob(&graph, 0);
    bmod_graph_knob(&graph, 1);
    for (int i = 0; i < n_inputs; i++) add_node(&graph, (BmodNode){.op = BMOD_NODE_INPUT, .which = i});
    return graph;
}

int bmod_graph_knob(BmodGraph *graph, double value) {
    LIST_PUSH(graph->arena, graph->knobs, value);
    return add_node(graph, (BmodNode){.op = BMOD_NODE_KNOB, .which = graph->knobs.count - 1});
}

static int with_one_product(BmodGraph *graph, BmodNodeOp op, int which, int a, int b) {
    LIST_PUSH(graph->arena, graph->products, ((BmodProduct){a, b}));
    return add_node(graph, (BmodNode){op, which, graph->products.count - 1, 1, 1});
}

int bmod_graph_unary(BmodGraph *graph, BmodNodeOp op, int operand) {
    return with_one_product(graph, op, 0, operand, BMOD_ONE_NODE);
}

int bmod_graph_call(BmodGraph *graph, BmodFunction function, int operand) {
    return with_one_product(graph, BMOD_NODE_CALL, (int)function, operand, BMOD_ONE_NODE);
}

int bmod_graph_product(BmodGraph *graph, int a, int b) {
    if (a == BMOD_ZERO_NODE || b == BMOD_ZERO_NODE) return BMOD_ZERO_NODE;
    if (a == BMOD_ONE_NODE || b == BMOD_ONE_NODE) return a == BMOD_ONE_NODE ? b : a;
    return with_one_product(graph, BMOD_NODE_SUM, 0, a, b);
}

void bmod_add_term(BmodGraph *graph, BmodTerms *terms, int sign, int a, int b) {
    if (a == BMOD_ZERO_NODE || b == BMOD_ZERO_NODE) return;
    if (sign > 0)
        LIST_PUSH(graph->arena, terms->added, ((BmodProduct){a, b}));
    else
        LIST_PUSH(graph->arena, terms->subtracted, ((BmodProduct){a, b}));
}

int bmod_graph_sum(BmodGraph *graph, const BmodTerms *terms) {
    const int first = graph->products.count, n_added = terms->added.count,
              n_terms = n_added + terms->subtracted.count;
    if (!n_terms) return BMOD_ZERO_NODE;
    if (n_terms == 1 && n_added)
        return bmod_graph_product(graph, terms->added.items[0].a, terms->added.items[0].b);
    for (int k = 0; k < n_terms; k++)
        LIST_PUSH(graph->arena, graph->products,
                  k < n_added ? terms->added.items[k] : terms->subtracted.items[k - n_added]);
    return add_node(graph, (BmodNode){BMOD_NODE_SUM, 0, first, n_added, n_terms});
}

/* Each node is paired with one that is half the list away, which keeps neighbours in neighbouring lanes. */
int bmod_graph_log_product(BmodGraph *graph, int *nodes, int count) {
    for (int round = 0; round < HALVINGS_BEFORE_LOG; round++) {
        const int half = (count + 1) / 2;
        for (int i = half; i < count; i++)
            nodes[i - half] = bmod_graph_product(graph, nodes[i - half], nodes[i]);
        count = half;
    }
    BmodTerms terms = {0};
    for (int i = 0; i < count; i++)
        bmod_add_term(graph, &terms, 1, bmod_graph_call(graph, BMOD_LOG, nodes[i]), BMOD_ONE_NODE);
    return bmod_graph_sum(graph, &terms);
}
