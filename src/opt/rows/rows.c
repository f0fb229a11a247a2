/* Compiles the data: merges equal rows of a likelihood into weights, brings rows of one group together so
 * that they share its parameters, and collapses normal likelihoods (runtime/rows.h). Only the data can tell
 * whether merging pays, so the original loop stays as the other choice. */
#include "opt/rows/nest.h"

enum { MAX_LEAVES = 4, GATHER_COST = 3, MAX_NEST_INSTRUCTIONS = 2500 };

typedef struct {
    IrModule *module;
    IrMap *data;
    IrMap leaves; /* by effect: the block whose rows it belongs to */
    LIST(IrBlock *) blocks;
} Splitter;

static void assign_leaves(Splitter *s, IrBlock *block, int depth) {
    bool has_effects = false;
    for (Ir *statement = block ? block->first : NULL; statement; statement = statement->next) {
        if (depth < MAX_NEST_DEPTH && can_lead_to_rows(s->module, s->data, statement)) {
            assign_leaves(s, statement->body, depth + 1);
            assign_leaves(s, statement->otherwise, depth + 1);
            continue;
        }
        IR_WALK (it, statement) {
            if (ir_class(it) != CLASS_EFFECT) continue;
            ir_map_set(s->module->arena, &s->leaves, it->id, block);
            has_effects = true;
        }
    }
    if (has_effects) LIST_PUSH(s->module->arena, s->blocks, block);
}

/* A copy of the loop, put before it, with only what one leaf's effects need. */
static bool isolate(const Splitter *s, Ir *loop, const IrBlock *leaf, Nest *nest) {
    IrMap copies = {0};
    IrBuilder b = ir_before(s->module, loop);
    Ir *copy = ir_clone(&b, loop, &copies);
    IR_WALK (it, loop)
        if (ir_class(it) == CLASS_EFFECT && ir_map_get(&s->leaves, it->id) != leaf)
            ir_remove(ir_map_get(&copies, it->id));
    opt_remove_dead_code_in_clone(s->module, copy);
    find_data(s->module, s->data, copy);
    const Ir *owner = ir_map_get(&copies, leaf->owner->id);
    return nest_analyse(s->module, s->data, copy, leaf == leaf->owner->body ? owner->body : owner->otherwise,
                        nest);
}

/* Cycles for each row, where vector code shares all but the loads of parameters among its lanes. */
static Ir *begin_table(const Nest *nest, IrBuilder *b) {
    double chunk_cost = 0, row_cost = 0, branch_cost = 0;
    const Ir *branch = nest->depth > 1 && nest->path[1]->owner->op == OP_IF ? nest->path[1]->owner : NULL;
    IR_WALK (it, nest_loop(nest)) {
        bool is_gathered = false, is_shared = nest->squares.count > 0;
        for (int i = 1; it->op == OP_LOAD && i < it->n_args; i++) {
            is_gathered |= nest_consumes(nest, it, it->args[i]);
            is_shared |= it->args[i] == nest->group;
        }
        double cost = is_gathered ? GATHER_COST : ir_ops[it->op].cost / 8.0;
        *(is_gathered && is_shared ? &chunk_cost : &row_cost) += cost;
        if (branch && ir_is_within(it, branch)) branch_cost += cost;
    }
    Ir *costs[] = {ir_real(b->module, nest->is_grouped ? chunk_cost + 1 : 0), ir_real(b->module, row_cost),
                   ir_real(b->module, branch_cost)};
    return call_rows(b, "begin", IR_INT, costs, COUNT_OF(costs));
}

static bool regroup(IrModule *module, Ir *loop, IrMap *data) {
    Splitter s = {.module = module, .data = data};
    assign_leaves(&s, loop->body, 1);
    if (s.blocks.count == 0 || s.blocks.count > MAX_LEAVES ||
        loop->end - loop->position > MAX_NEST_INSTRUCTIONS)
        return false;
    Nest nests[MAX_LEAVES];
    bool has_choice = false;
    for (int i = 0; i < s.blocks.count; i++) {
        if (!isolate(&s, loop, s.blocks.items[i], &nests[i])) {
            for (; i >= 0; i--) ir_remove(nest_loop(&nests[i]));
            return false;
        }
        has_choice |= nests[i].squares.count == 0;
    }
    Ir *tables[MAX_LEAVES], *zero = ir_real(module, 0), *saving = zero;
    IrBuilder b = ir_before(module, loop);
    for (int i = 0; i < s.blocks.count; i++) {
        IrBuilder before = ir_before(module, nest_loop(&nests[i]));
        tables[i] = begin_table(&nests[i], &before);
        saving = ir_add(&b, saving, call_rows(&b, "end", IR_REAL, &tables[i], 1));
    }
    Ir *pays = has_choice ? ir_binary(&b, OP_LT, zero, saving) : ir_bool(module, true);
    for (int i = 0; i < s.blocks.count; i++) {
        Ir *n_chunks = ir_select(&b, pays, call_rows(&b, "chunks", IR_INT, &tables[i], 1), ir_int(module, 0));
        nest_emit_chunks(&nests[i], b, tables[i], n_chunks);
        nest_describe_rows(&nests[i], tables[i]);
    }
    ir_open_if(&b, ir_unary(&b, OP_NOT, pays));
    ir_move(&b, loop);
    return true;
}

static void find_loops(IrModule *module, const IrMap *data, IrBlock *block, IrList *loops) {
    IR_EACH (it, block) {
        if (it->op == OP_FOR && can_lead_to_rows(module, data, it)) LIST_PUSH(module->arena, *loops, it);
        if (it->op != OP_IF || !ir_set_has(data, it)) continue;
        find_loops(module, data, it->body, loops);
        find_loops(module, data, it->otherwise, loops);
    }
}

void opt_rows(IrModule *module) {
    IrBlock *density = ir_entry(module, ENTRY_LOG_DENSITY);
    IrMap data = {0};
    IR_EACH (statement, density) find_data(module, &data, statement);
    ir_number(density);
    IrList loops = {0};
    find_loops(module, &data, density, &loops);
    bool has_changed = false;
    for (int i = 0; i < loops.count; i++) has_changed |= regroup(module, loops.items[i], &data);
    if (!has_changed) return;
    opt_simplify(module);
    opt_remove_dead_code(module);
    opt_stage(module);
}
