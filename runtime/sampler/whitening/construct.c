/* Makes a plan's two ways: the steps, and a triangular solve for each stage.
 *
 * A marginal stage has no z of its own for the border. Let Y be the border's rows of the factor under the
 * sparse columns, S the factor's own corner, and C the factor of the border's corner of G, so that C C' = S
 * S' + Y Y'. The stage solves as if the border's z were -(C + S)^-1 Y z. That gives the sparse states their
 * marginal covariance exactly, and multiplies the Jacobian by det C / det S. */
#include "runtime/sampler/whitening/builder.h"

#include <math.h>
#include <string.h>

enum { FACTOR_BITS = 40 };

static int *new_nodes(BmodBuilder *b, int count) { return ARENA_ARRAY(b->graph.arena, int, count); }

static int scaled(BmodBuilder *b, BmodCoefficient coefficient) {
    const int node = b->expressions[coefficient.expression];
    if (coefficient.factor == 1) return node;
    return bmod_graph_product(&b->graph, node, bmod_graph_knob(&b->graph, coefficient.factor));
}

/* a + sign c */
static int combine(BmodBuilder *b, int a, int sign, int c) {
    BmodTerms terms = {0};
    bmod_add_term(&b->graph, &terms, 1, a, BMOD_ONE_NODE);
    bmod_add_term(&b->graph, &terms, sign, c, BMOD_ONE_NODE);
    return bmod_graph_sum(&b->graph, &terms);
}

static int inverse_of(BmodBuilder *b, int node) {
    return bmod_graph_unary(&b->graph, BMOD_NODE_INVERSE, node);
}

static void build_expressions(BmodBuilder *b) {
    const BmodExpressions *all = &b->structure->expressions;
    b->expressions = new_nodes(b, all->list.count);
    for (int i = 0; i < all->list.count; i++) {
        const BmodExpression *it = &all->list.items[i];
        int *node = &b->expressions[i];
        switch (it->op) {
        case BMOD_UNIT: *node = BMOD_ONE_NODE; break;
        case BMOD_COORDINATE: *node = BMOD_FIRST_INPUT + it->which; break;
        case BMOD_SUM: *node = combine(b, scaled(b, it->a), 1, scaled(b, it->b)); break;
        case BMOD_PRODUCT: *node = bmod_graph_product(&b->graph, scaled(b, it->a), scaled(b, it->b)); break;
        default: *node = bmod_graph_call(&b->graph, (BmodFunction)it->which, scaled(b, it->a));
        }
    }
}

/* The elements' nodes, and those of the coefficients in their definitions. */
typedef struct {
    const bool *is_whitened;
    int *nodes;
    BmodTable coefficients;
} Steps;

/* Factors are rounded, so that those which differ by rounding alone share a node. */
static int coefficient_node(BmodBuilder *b, Steps *steps, BmodCoefficient coefficient) {
    BmodKey key = {{coefficient.expression}};
    int exponent = 0;
    const double fraction = frexp(coefficient.factor, &exponent),
                 factor = ldexp(round(ldexp(fraction, FACTOR_BITS)), exponent - FACTOR_BITS);
    memcpy(&key.parts[1], &factor, sizeof factor);
    int *node = bmod_table_at(b->graph.arena, &steps->coefficients, &key);
    if (*node < 0) *node = scaled(b, (BmodCoefficient){factor, coefficient.expression});
    return *node;
}

static bool is_whitened_element(const BmodBuilder *b, const Steps *steps, int element) {
    const int place = b->structure->elements[element].place;
    return place < b->structure->n && steps->is_whitened[place];
}

/* Of an element's definition, all but its successor. One that stays as written must not wait for a whitened
 * one. */
static void add_other_parts(BmodBuilder *b, Steps *steps, int element, int sign, BmodTerms *terms) {
    const BmodForm definition = b->structure->elements[element].definition;
    for (const BmodPart *part = definition.items + 1; part < definition.items + definition.count; part++)
        if (is_whitened_element(b, steps, element) || !is_whitened_element(b, steps, part->element))
            bmod_add_term(&b->graph, terms, sign, steps->nodes[part->element],
                          coefficient_node(b, steps, part->coefficient));
}

static void take_step(BmodBuilder *b, Steps *steps, int element) {
    const BmodPart successor = b->structure->elements[element].definition.items[0];
    BmodTerms terms = {0};
    bmod_add_term(&b->graph, &terms, 1, steps->nodes[element], BMOD_ONE_NODE);
    add_other_parts(b, steps, element, -1, &terms);
    steps->nodes[successor.element] =
        bmod_graph_product(&b->graph, bmod_graph_sum(&b->graph, &terms),
                           inverse_of(b, coefficient_node(b, steps, successor.coefficient)));
}

static void undo_step(BmodBuilder *b, Steps *steps, int element) {
    const BmodPart successor = b->structure->elements[element].definition.items[0];
    BmodTerms terms = {0};
    bmod_add_term(&b->graph, &terms, 1, steps->nodes[successor.element],
                  coefficient_node(b, steps, successor.coefficient));
    add_other_parts(b, steps, element, 1, &terms);
    steps->nodes[element] = bmod_graph_sum(&b->graph, &terms);
}

static void add_log_jacobian_of_steps(BmodBuilder *b, Steps *steps, int sign, BmodTerms *terms) {
    const BmodStructure *structure = b->structure;
    int *counts = new_nodes(b, b->graph.nodes.count);
    const int n_nodes = b->graph.nodes.count;
    for (const int *old = structure->steps; old < structure->steps + structure->n_steps; old++)
        if (is_whitened_element(b, steps, *old))
            counts[coefficient_node(b, steps, structure->elements[*old].definition.items[0].coefficient)]++;
    for (int node = BMOD_ONE_NODE + 1; node < n_nodes; node++)
        if (counts[node])
            bmod_add_term(&b->graph, terms, sign, bmod_graph_call(&b->graph, BMOD_LOG, node),
                          bmod_graph_knob(&b->graph, counts[node]));
}

/* The border's corners of a marginal stage, as dense lower triangles. */
typedef struct {
    int count;
    BmodFactor own; /* C */
    const BmodFactor *whole;
} Corners;

static Corners build_corners(BmodBuilder *b, const BmodFactor *whole) {
    const BmodStage *stage = whole->stage;
    const int count = stage->states.count - stage->n_sparse;
    BmodStage *border = ARENA_NEW(b->graph.arena, BmodStage);
    bmod_order_stage(b->graph.arena, b->structure, (BmodInts){0},
                     (BmodInts){stage->states.items + stage->n_sparse, count}, INT64_MAX, border);
    const Corners corners = {count, bmod_build_factor(b, border), whole};
    for (int j = 0; j < count; j++) {
        LIST_PUSH(b->graph.arena, b->multipliers, whole->inverses[stage->n_sparse + j]);
        LIST_PUSH(b->graph.arena, b->divisors, corners.own.inverses[j]);
    }
    return corners;
}

/* C + S, as a factor of the border alone. */
static BmodFactor add_corners(BmodBuilder *b, const Corners *corners) {
    const int first = corners->whole->stage->n_sparse;
    BmodFactor sum = {corners->own.stage, ARENA_ARRAY(b->graph.arena, int *, corners->count),
                      new_nodes(b, corners->count)};
    for (int j = 0; j < corners->count; j++) {
        sum.inverses[j] = inverse_of(b, combine(b, inverse_of(b, corners->own.inverses[j]), 1,
                                                inverse_of(b, corners->whole->inverses[first + j])));
        sum.values[j] = new_nodes(b, corners->count - j);
        for (int k = 0; k < corners->count - 1 - j; k++)
            sum.values[j][k] = combine(b, corners->own.values[j][k], 1, corners->whole->values[first + j][k]);
    }
    return sum;
}

/* corner^-1 Y x, for a dense corner. */
static int *project(BmodBuilder *b, const BmodFactor *whole, const BmodFactor *corner, const int *x) {
    const int first = whole->stage->n_sparse, count = corner->stage->states.count;
    BmodTerms *terms = ARENA_ARRAY(b->graph.arena, BmodTerms, count);
    for (int j = 0; j < first; j++) {
        const BmodInts rows = whole->stage->columns[j];
        for (int k = 0; k < rows.count; k++)
            if (rows.items[k] >= first)
                bmod_add_term(&b->graph, &terms[rows.items[k] - first], 1, whole->values[j][k], x[j]);
    }
    int *result = new_nodes(b, count);
    for (int j = 0; j < count; j++) {
        result[j] = bmod_graph_product(&b->graph, bmod_graph_sum(&b->graph, &terms[j]), corner->inverses[j]);
        for (int i = j + 1; i < count; i++)
            bmod_add_term(&b->graph, &terms[i], -1, corner->values[j][i - j - 1], result[j]);
    }
    return result;
}

static int count_placed(const BmodStage *stage) {
    return stage->is_marginal ? stage->n_sparse : stage->states.count;
}

/* From z to the states. */
static void place_stage(BmodBuilder *b, const BmodFactor *factor, const int *scores) {
    const BmodStage *stage = factor->stage;
    int *right = new_nodes(b, stage->states.count);
    for (int j = 0; j < count_placed(stage); j++) right[j] = scores[stage->states.items[j]];
    if (stage->is_marginal) {
        const Corners corners = build_corners(b, factor);
        const BmodFactor sum = add_corners(b, &corners);
        const int *borrowed = project(b, factor, &sum, right);
        for (int j = 0; j < corners.count; j++) right[stage->n_sparse + j] = borrowed[j];
    }
    for (int j = 0; j < stage->states.count; j++)
        right[j] = combine(b, bmod_solved_row(factor, j), j < count_placed(stage) ? 1 : -1, right[j]);
    bmod_solve_back(b, factor, 0, right);
    for (int j = 0; j < count_placed(stage); j++) b->states[stage->states.items[j]] = right[j];
}

/* The inverse of a marginal stage's borrowing: t - Y' (C + S)'^-1 C^-1 Y t. */
static void give_back(BmodBuilder *b, const BmodFactor *factor, int *t) {
    const Corners corners = build_corners(b, factor);
    const BmodFactor sum = add_corners(b, &corners);
    const int first = factor->stage->n_sparse;
    int *borrowed = project(b, factor, &corners.own, t);
    bmod_solve_back(b, &sum, 0, borrowed);
    for (int j = 0; j < first; j++) {
        const BmodInts rows = factor->stage->columns[j];
        BmodTerms terms = {0};
        bmod_add_term(&b->graph, &terms, 1, t[j], BMOD_ONE_NODE);
        for (int k = 0; k < rows.count; k++)
            if (rows.items[k] >= first)
                bmod_add_term(&b->graph, &terms, -1, factor->values[j][k], borrowed[rows.items[k] - first]);
        t[j] = bmod_graph_sum(&b->graph, &terms);
    }
}

/* From the states to z: L' u - L^-1 b, with a marginal stage's border at its mean. */
static void score_stage(BmodBuilder *b, const BmodFactor *factor, const int *states, int *scores) {
    const BmodStage *stage = factor->stage;
    const int count = count_placed(stage);
    int *u = new_nodes(b, stage->states.count), *z = new_nodes(b, count);
    for (int j = 0; j < stage->states.count; j++)
        u[j] = j < count ? states[stage->states.items[j]] : bmod_solved_row(factor, j);
    bmod_solve_back(b, factor, count, u);
    for (int j = 0; j < count; j++) {
        BmodTerms terms = {0};
        bmod_add_term(&b->graph, &terms, 1, u[j], inverse_of(b, factor->inverses[j]));
        for (int k = 0; k < stage->columns[j].count; k++)
            bmod_add_term(&b->graph, &terms, 1, factor->values[j][k], u[stage->columns[j].items[k]]);
        bmod_add_term(&b->graph, &terms, -1, bmod_solved_row(factor, j), BMOD_ONE_NODE);
        z[j] = bmod_graph_sum(&b->graph, &terms);
    }
    if (stage->is_marginal) give_back(b, factor, z);
    for (int j = 0; j < count; j++) {
        scores[stage->states.items[j]] = z[j];
        b->states[stage->states.items[j]] = u[j];
    }
}

/* Takes the steps that can be taken from the inputs. Returns, for each place, the element that ends there. */
static int *take_steps(BmodBuilder *b, Steps *steps) {
    const BmodStructure *structure = b->structure;
    int *last = new_nodes(b, structure->n);
    for (int i = 0; i < structure->n; i++) steps->nodes[last[i] = i] = BMOD_FIRST_INPUT + i;
    steps->nodes[structure->n] = BMOD_ONE_NODE;
    for (const int *old = structure->steps; old < structure->steps + structure->n_steps; old++) {
        const BmodElement *element = &structure->elements[*old];
        if (!b->is_inwards || !is_whitened_element(b, steps, *old)) take_step(b, steps, *old);
        last[element->place] = element->definition.items[0].element;
    }
    return last;
}

static int build_log_jacobian(BmodBuilder *b, Steps *steps) {
    const int sign = b->is_inwards ? 1 : -1;
    BmodTerms terms = {0};
    add_log_jacobian_of_steps(b, steps, sign, &terms);
    bmod_add_term(&b->graph, &terms, sign,
                  bmod_graph_log_product(&b->graph, b->multipliers.items, b->multipliers.count),
                  BMOD_ONE_NODE);
    bmod_add_term(&b->graph, &terms, -sign,
                  bmod_graph_log_product(&b->graph, b->divisors.items, b->divisors.count), BMOD_ONE_NODE);
    return bmod_graph_sum(&b->graph, &terms);
}

static int *build_outputs(BmodBuilder *b, const bool *is_whitened, BmodStages stages) {
    const BmodStructure *structure = b->structure;
    const int n = structure->n;
    Steps steps = {.is_whitened = is_whitened, .nodes = new_nodes(b, structure->n_elements)};
    const int *last = take_steps(b, &steps);
    int *outer = new_nodes(b, n + 1), *states = new_nodes(b, n);
    for (int i = 0; i < n; i++) {
        states[i] = b->is_inwards && is_whitened[i] ? BMOD_FIRST_INPUT + i : steps.nodes[last[i]];
        outer[i] = is_whitened[i] ? states[i] : BMOD_FIRST_INPUT + i;
        b->states[i] = is_whitened[i] && stages.count ? -1 : states[i];
    }
    for (const BmodStage *stage = stages.items; stage < stages.items + stages.count; stage++) {
        const BmodFactor factor = bmod_build_factor(b, stage);
        for (int j = 0; j < count_placed(stage); j++)
            LIST_PUSH(b->graph.arena, b->multipliers, factor.inverses[j]);
        if (b->is_inwards)
            place_stage(b, &factor, outer);
        else
            score_stage(b, &factor, states, outer);
    }
    if (b->is_inwards) {
        for (int i = 0; i < n; i++) steps.nodes[last[i]] = b->states[i];
        for (int k = structure->n_steps - 1; k >= 0; k--)
            if (is_whitened_element(b, &steps, structure->steps[k]))
                undo_step(b, &steps, structure->steps[k]);
    }
    int *outputs = b->is_inwards ? memcpy(outer, steps.nodes, (size_t)n * sizeof *outer) : outer;
    outputs[n] = build_log_jacobian(b, &steps);
    return outputs;
}

static BmodWay build_way(Arena *arena, const BmodStructure *structure, const bool *is_whitened,
                         BmodStages stages, bool is_inwards) {
    BmodBuilder b = {arena, structure, is_inwards, .graph = bmod_graph_in(arena_new(), structure->n)};
    b.states = new_nodes(&b, structure->n);
    b.positions =
        memset(new_nodes(&b, structure->n + 1), -1, (size_t)(structure->n + 1) * sizeof *b.positions);
    build_expressions(&b);
    const int *outputs = build_outputs(&b, is_whitened, stages);
    b.way.circuit = bmod_pack_graph(arena, &b.graph, outputs);
    b.way.knobs.count = b.graph.knobs.count;
    b.way.knobs.items = arena_copy(arena, b.graph.knobs.items, (size_t)b.graph.knobs.count, sizeof(double));
    arena_free(b.graph.arena);
    return b.way;
}

BmodPlan bmod_construct_plan(Arena *arena, const BmodStructure *structure, const bool *is_whitened,
                             BmodStages stages) {
    BmodPlan plan = {is_whitened, 0, build_way(arena, structure, is_whitened, stages, true),
                     build_way(arena, structure, is_whitened, stages, false)};
    for (int i = 0; i < structure->n; i++) plan.n_whitened += is_whitened[i];
    return plan;
}
