/* Removes whatever no effect depends on, including writes that no read can follow. */
#include "ir/opt/passes.h"

#include <limits.h>

typedef struct {
    IrList writes; /* in program order */
    int n_live;
} Writes;

typedef struct {
    Arena *arena;
    int first_id;  /* what is older is left alone */
    bool *is_live; /* by id, from that one */
    IrMap writes;
    Ir **pending; /* a stack, since an input tends to lie near its user */
    int n_pending;
} Liveness;

static bool is_live(const Liveness *live, const Ir *instruction) {
    return instruction->id < live->first_id || live->is_live[instruction->id - live->first_id];
}

static void keep(Liveness *live, Ir *instruction) {
    if (!instruction || is_live(live, instruction)) return;
    live->is_live[instruction->id - live->first_id] = true;
    live->pending[live->n_pending++] = instruction;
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

static void keep_all_inputs(Liveness *live) {
    while (live->n_pending) keep_inputs(live, live->pending[--live->n_pending]);
}

static void note_write(Liveness *live, Ir *write) {
    const Ir *buffer = write->args[0];
    if (buffer->op != OP_ALLOC && buffer->op != OP_GROWING) keep(live, write);
    Writes *to = ir_map_get(&live->writes, buffer->id);
    if (!to) {
        to = ARENA_NEW(live->arena, Writes);
        ir_map_set(live->arena, &live->writes, buffer->id, to);
    }
    LIST_PUSH(live->arena, to->writes, write);
}

/* Also numbers the instructions, on from `last`, and returns the last number. */
static int find_roots(Liveness *live, IrBlock *block, int last) {
    for (Ir *it = block ? block->first : NULL; it; it = it->next) {
        it->position = ++last;
        ir_resolve_args(it);
        if (ir_class(it) == CLASS_EFFECT) keep(live, it);
        if (ir_class(it) == CLASS_WRITE) note_write(live, it);
        if (it->body) last = find_roots(live, it->otherwise, find_roots(live, it->body, last));
        it->end = last;
    }
    return last;
}

static void sweep(const Liveness *live, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block) {
        if (!is_live(live, it)) ir_remove(it);
        sweep(live, it->block ? it->body : NULL);
        sweep(live, it->block ? it->otherwise : NULL);
    }
}

static Liveness liveness_from(const IrModule *module, int first_id) {
    Liveness live = {.arena = arena_new(), .first_id = first_id};
    live.is_live = ARENA_ARRAY(live.arena, bool, module->n_ids + 1 - first_id);
    live.pending = ARENA_ARRAY(live.arena, Ir *, module->n_ids + 1 - first_id);
    return live;
}

void opt_remove_dead_code_in_clone(IrModule *module, Ir *loop) {
    Liveness live = liveness_from(module, loop->id + 1);
    find_roots(&live, loop->body, 0);
    keep_all_inputs(&live);
    sweep(&live, loop->body);
    arena_free(live.arena);
}

void opt_remove_dead_code(IrModule *module) {
    Liveness live = liveness_from(module, 0);
    for (int i = 0; i < module->functions.count; i++) find_roots(&live, module->functions.items[i].body, 0);
    if (module->dimension) module->dimension = ir_resolved(module->dimension);
    keep(&live, module->dimension);
    keep_all_inputs(&live);
    for (int i = 0; i < module->functions.count; i++) sweep(&live, module->functions.items[i].body);
    arena_free(live.arena);
}
