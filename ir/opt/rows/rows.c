/* Compiles the data: merges equal rows of a likelihood into weights, brings rows of one group together so
 * that they share its parameters, and collapses normal likelihoods (abi/rows.h). Only the data can tell
 * whether merging pays, so the original loop stays as the other choice. */
#include "ir/opt/rows/nest.h"

enum { MAX_LEAVES = 4, GATHER_COST = 8, MAX_NEST_INSTRUCTIONS = 2500 };

typedef struct {
    IrModule *module;
    IrMap *data;
    IrMap leaves; /* by effect: the block whose rows it belongs to */
    LIST(IrBlock *) blocks;
} Splitter;

/* With `keeps_blocks`, a block that has several statements with effects is a leaf. */
static void assign_leaves(Splitter *s, IrBlock *block, int depth, bool keeps_blocks) {
    if (!block) return;
    bool has_effects = false, is_leaf = keeps_blocks && count_acting(block) > 1;
    IR_EACH (statement, block) {
        if (depth < MAX_NEST_DEPTH && !is_leaf && can_lead_to_rows(s->module, s->data, statement)) {
            assign_leaves(s, statement->body, depth + 1, keeps_blocks);
            assign_leaves(s, statement->otherwise, depth + 1, keeps_blocks);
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

/* The cost of each row, where vector code shares all but the loads of parameters among its lanes. Such a load
 * also stands for the addition to its adjoint. */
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

/* Returns how many there are, or 0 if some rows cannot be described. */
static int find_nests(IrModule *module, IrMap *data, Ir *loop, bool keeps_blocks, Nest *nests) {
    Splitter s = {.module = module, .data = data};
    assign_leaves(&s, loop->body, 1, keeps_blocks);
    if (s.blocks.count > MAX_LEAVES) return 0;
    for (int i = 0; i < s.blocks.count; i++) {
        if (isolate(&s, loop, s.blocks.items[i], &nests[i])) continue;
        for (; i >= 0; i--) ir_remove(nest_loop(&nests[i]));
        return 0;
    }
    return s.blocks.count;
}

static bool regroup(IrModule *module, Ir *loop, IrMap *data) {
    if (loop->end - loop->position > MAX_NEST_INSTRUCTIONS) return false;
    Nest nests[MAX_LEAVES];
    Ir *by_arms = gather_into_arms(module, data, loop);
    int n_nests = find_nests(module, data, by_arms, false, nests);
    if (n_nests == 0) n_nests = find_nests(module, data, by_arms, true, nests);
    ir_remove(by_arms);
    if (n_nests == 0) return false;
    bool has_choice = false;
    for (int i = 0; i < n_nests; i++) has_choice |= nests[i].squares.count == 0;
    Ir *tables[MAX_LEAVES], *zero = ir_real(module, 0), *saving = zero;
    IrBuilder b = ir_before(module, loop);
    for (int i = 0; i < n_nests; i++) {
        IrBuilder before = ir_before(module, nest_loop(&nests[i]));
        tables[i] = begin_table(&nests[i], &before);
        saving = ir_add(&b, saving, call_rows(&b, "end", IR_REAL, &tables[i], 1));
    }
    Ir *pays = has_choice ? ir_binary(&b, OP_LT, zero, saving) : ir_bool(module, true);
    for (int i = 0; i < n_nests; i++) {
        Ir *n_chunks = ir_select(&b, pays, call_rows(&b, "chunks", IR_INT, &tables[i], 1), ir_int(module, 0));
        nest_emit_chunks(&nests[i], b, tables[i], n_chunks);
        nest_describe_rows(&nests[i], tables[i]);
    }
    ir_open_if(&b, ir_unary(&b, OP_NOT, pays));
    ir_move(&b, loop);
    return true;
}

static void find_loops(IrModule *module, IrMap *data, IrBlock *block, IrList *loops) {
    IR_EACH (it, block) {
        Ir *counts = it->op == OP_FOR && ir_set_has(data, it) ? separate_counts(module, it) : NULL;
        if (counts) find_data(module, data, counts);
        if (counts && can_lead_to_rows(module, data, counts)) LIST_PUSH(module->arena, *loops, counts);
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
    IrList loops = {0};
    find_loops(module, &data, density, &loops);
    ir_number(density);
    bool has_changed = false, is_under_branch = false;
    for (int i = 0; i < loops.count; i++) {
        is_under_branch |= loops.items[i]->block != density;
        has_changed |= regroup(module, loops.items[i], &data);
    }
    if (!has_changed) return;
    opt_simplify(module);
    opt_remove_dead_code(module);
    /* A table is rectangular only if its sizes are known outside the branch, so the sizes go first. */
    if (is_under_branch) opt_stage(module);
    IR_WALK_BLOCK (it, density)
        if (is_row_field(it)) ir_mark(it, MARK_STAGED);
    opt_stage(module);
}
