/* Removes whatever no effect depends on, including writes that no read can follow. */
#include "opt/passes.h"

#include <limits.h>

typedef struct {
    IrList writes; /* in program order */
    int n_live;
} Writes;

typedef struct {
    Arena *arena;
    bool *is_live; /* by id */
    IrMap writes;
    IrList pending;
} Liveness;

static void keep(Liveness *live, Ir *instruction) {
    if (!instruction || live->is_live[instruction->id]) return;
    live->is_live[instruction->id] = true;
    LIST_PUSH(live->arena, live->pending, instruction);
}

/* The last position from which a write can reach this read. */
static int horizon(Ir *read, const Ir *buffer) {
    if (!ir_statement_in(buffer->block, read)) return INT_MAX;
    int last = read->end;
    for (const Ir *region = read; region->block != buffer->block;) {
        region = region->block->owner;
        if (ir_is_loop(region)) last = region->end;
    }
    return last;
}

static void keep_inputs(Liveness *live, Ir *instruction) {
    if (instruction->block) keep(live, instruction->block->owner);
    for (int i = 0; i < instruction->n_args; i++) {
        Ir *arg = instruction->args[i];
        keep(live, arg);
        Writes *to = ir_reads(instruction) && ir_is_buffer(arg) ? ir_map_get(&live->writes, arg->id) : NULL;
        int last = to ? horizon(instruction, arg) : 0;
        while (to && to->n_live < to->writes.count && to->writes.items[to->n_live]->position <= last)
            keep(live, to->writes.items[to->n_live++]);
    }
}

static void find_roots(Liveness *live, IrBlock *function) {
    ir_number(function);
    IR_WALK_BLOCK (it, function) {
        ir_resolve_args(it);
        if (ir_class(it) == CLASS_EFFECT) keep(live, it);
        if (ir_class(it) != CLASS_WRITE) continue;
        const Ir *buffer = it->args[0];
        if (buffer->op != OP_ALLOC && buffer->op != OP_GROWING) keep(live, it);
        Writes *to = ir_map_get(&live->writes, buffer->id);
        if (!to) {
            to = ARENA_NEW(live->arena, Writes);
            ir_map_set(live->arena, &live->writes, buffer->id, to);
        }
        LIST_PUSH(live->arena, to->writes, it);
    }
}

static void sweep(const Liveness *live, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block) {
        if (!live->is_live[it->id]) ir_remove(it);
        sweep(live, it->block ? it->body : NULL);
        sweep(live, it->block ? it->otherwise : NULL);
    }
}

void opt_remove_dead_code(IrModule *module) {
    Liveness live = {.arena = arena_new()};
    live.is_live = ARENA_ARRAY(live.arena, bool, module->n_ids + 1);
    for (int i = 0; i < module->functions.count; i++) find_roots(&live, module->functions.items[i].body);
    while (module->dimension && module->dimension->replacement)
        module->dimension = module->dimension->replacement;
    keep(&live, module->dimension);
    for (int i = 0; i < live.pending.count; i++) keep_inputs(&live, live.pending.items[i]);
    for (int i = 0; i < module->functions.count; i++) sweep(&live, module->functions.items[i].body);
    arena_free(live.arena);
}
