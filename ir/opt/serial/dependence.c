#include "ir/carry.h"
#include "ir/opt/serial/serial.h"

typedef struct {
    Ir *from, *to;
} Edge;

typedef struct {
    Dependence *d;
    LIST(Edge) edges; /* the second statement may not go to an earlier loop than the first */
} Graph;

static void add_edge(Graph *g, Ir *from, Ir *to) {
    Edge edge = {ir_statement_in(g->d->loop->body, from), ir_statement_in(g->d->loop->body, to)};
    if (edge.from && edge.to && edge.from != edge.to) LIST_PUSH(g->d->module->arena, g->edges, edge);
}

/* One load and one store, of which the load is always the first to reach an element. */
static bool is_read_ahead(const Ir *loop, const IrList *uses) {
    if (uses->count != 2) return false;
    const Ir *load = uses->items[0], *store = uses->items[1];
    if (load->op != OP_LOAD || store->op != OP_STORE) return false;
    for (int d = 1; d <= ir_index_count(load); d++) {
        IrShift read, written;
        if (ir_is_shifted_iteration(load->args[d], loop, &read) &&
            ir_is_shifted_iteration(store->args[d], loop, &written) && read.base == written.base)
            return ir_has_mark(loop, MARK_REVERSED) ? read.constant < written.constant
                                                    : read.constant > written.constant;
    }
    return false;
}

static void add_buffer(Graph *g, const IrAccess *access, const IrList *uses) {
    Dependence *d = g->d;
    if (!ir_access_is_ordered(access)) return;
    for (int i = 1; i < uses->count; i++) add_edge(g, uses->items[i - 1], uses->items[i]);
    if (access->own_dimensions || is_read_ahead(d->loop, uses)) return;
    LIST_PUSH(d->module->arena, d->carried, access->buffer);
    for (int i = 0; i < uses->count; i++) {
        ir_set_add(d->module->arena, &d->leading, ir_statement_in(d->loop->body, uses->items[i]));
        ir_set_add(d->module->arena, &d->following, ir_statement_in(d->loop->body, uses->items[i]));
    }
}

static bool add_operands(Graph *g) {
    Ir *index_check = NULL;
    IR_WALK_BLOCK (it, g->d->loop->body) {
        if (it->op == OP_WHILE || it->op == OP_GROW || it->op == OP_GROWING) return false;
        for (int i = 0; i < it->n_args; i++) {
            add_edge(g, it->args[i], it);
            if (ir_is_buffer(it->args[i])) add_edge(g, it, it->args[i]);
        }
        if (index_check && (ir_is_index_check(it) || !(ir_is_speculatable(it) || it->op == OP_CHECK)))
            add_edge(g, index_check, it);
        if (ir_is_index_check(it)) index_check = it;
    }
    return true;
}

bool find_dependence(IrModule *module, Ir *loop, Dependence *d) {
    *d = (Dependence){.module = module, .loop = loop};
    IrAccesses accesses = ir_accesses(module->arena, loop);
    Graph g = {.d = d};
    if (accesses.has_runtime_call || !add_operands(&g)) return false;
    IrMap uses = ir_buffer_uses(module->arena, loop->body);
    for (int i = 0; i < accesses.list.count; i++)
        add_buffer(&g, accesses.list.items[i], ir_map_get(&uses, accesses.list.items[i]->buffer->id));
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < g.edges.count; i++) {
            Edge first = g.edges.items[i], last = g.edges.items[g.edges.count - 1 - i];
            if (ir_set_has(&d->following, first.from))
                has_changed |= ir_set_add(module->arena, &d->following, first.to);
            if (ir_set_has(&d->leading, last.to))
                has_changed |= ir_set_add(module->arena, &d->leading, last.from);
        }
    }
    IR_EACH (it, loop->body)
        if (!ir_set_has(&d->leading, it) || ir_set_has(&d->following, it))
            ir_set_add(module->arena, &d->not_before, it);
    return d->carried.count > 0;
}

static bool is_no_slower_than_table(const Carrier *carrier, const Ir *value) {
    return (value->type != IR_REAL || value->op == OP_LOAD) && carry_is_quick_to_recompute(carrier, value);
}

/* Whether a few quick operations give the value from what is at hand and one more, which `*needed` receives.
 */
static bool needs_one_table(const Carrier *carrier, const Ir *value, const Ir **needed, int *budget) {
    if (value == *needed || carry_has(carrier, value) || ir_is_loop(value)) return true;
    if (--*budget < 0) return false;
    if (value->op == OP_LOAD ? !carry_load_is_settled(carrier, value)
                             : ir_class(value) != CLASS_PURE || ir_ops[value->op].cost > 1) {
        if (*needed) return false;
        *needed = value;
        return true;
    }
    for (int i = 0; i < value->n_args; i++)
        if (!needs_one_table(carrier, value->args[i], needed, budget)) return false;
    return true;
}

/* In lanes, operations cost less than tables, and many values may follow from the same one. */
static bool is_cheaper_in_lanes(const Carrier *carrier, const Ir *value) {
    enum { SEARCH_BUDGET = 200 };
    const Ir *needed = NULL;
    return carry_is_quick_to_recompute(carrier, value) ||
           (needs_one_table(carrier, value, &needed, &(int){SEARCH_BUDGET}) && needed != value);
}

Ir *split_loop(IrModule *module, Ir *loop, const IrMap *later, bool will_have_lanes) {
    IrMap uses = ir_buffer_uses(module->arena, loop->body);
    loop->position = 1; /* only writes within the loop can unsettle a load */
    Carrier carrier = {.module = module,
                       .root = loop,
                       .uses = &uses,
                       .recomputes = will_have_lanes ? is_cheaper_in_lanes : is_no_slower_than_table};
    IrBuilder b = ir_after(module, loop);
    Ir *second = ir_emit_like(&b, loop, loop->args, 1);
    carry_enter(&carrier, loop->body, second, second->body);
    IR_EACH (statement, loop->body)
        if (ir_set_has(later, statement)) carry_statement(&carrier, statement);
    return second;
}
