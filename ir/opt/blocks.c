/* Makes each loop over rows that may be long a piece that runs any range of its iterations, for
 * abi/blocks.h. The loop is first put in a region, which also receives what vectorising adds before and
 * after it. That region then becomes the piece. */
#include "abi/blocks.h"
#include "ir/opt/passes.h"
#include "ir/piece.h"

/* The operands of a region. */
enum { REGION_COUNT, REGION_CYCLES, REGION_SUMS };

static bool reads_data(const IrModule *module, const IrAccesses *accesses) {
    for (int i = 0; i < accesses->list.count; i++)
        if (ir_is_prepared(module, accesses->list.items[i]->buffer)) return true;
    return false;
}

/* Otherwise, vector code may rewrite the elements of other iterations with what they held. */
static bool is_written_in_step(const IrAccess *access) {
    return ir_rank(access->buffer) == 1 && access->own_dimensions && !access->shifts[0].base &&
           access->shifts[0].constant >= 0;
}

/* Appends the arrays that each block needs its own copy of. False if blocks would be in each other's way. */
static bool find_sums(Arena *arena, const IrAccesses *accesses, IrList *sums) {
    for (int i = 0; i < accesses->list.count; i++) {
        const IrAccess *access = accesses->list.items[i];
        if (!ir_access_writes(access) || is_written_in_step(access)) continue;
        Ir *buffer = access->buffer;
        bool has_size = buffer->op == OP_ALLOC || buffer->op == OP_VIEW;
        if (access->is_stored || access->is_read || buffer->type != IR_REAL || !has_size) return false;
        if (ir_rank(buffer) > 0) LIST_PUSH(arena, *sums, buffer);
    }
    return true;
}

static void consider(IrModule *module, Ir *loop) {
    if (ir_has_mark(loop, MARK_BRIEF) || !ir_is_prepared(module, loop->args[0])) return;
    IrBuilder prepare = ir_at_end(module, ir_entry(module, ENTRY_PREPARE));
    Ir *cycles = module->is_fine_grained ? ir_real(module, 1e18) : opt_cycles(&prepare, loop);
    if (cycles->op == OP_CONST && cycles->real < BMOD_LEAST_SPLIT_CYCLES) return;
    IrAccesses accesses = ir_accesses(module->arena, loop);
    IrList operands = {0};
    LIST_PUSH(module->arena, operands, loop->args[0]);
    LIST_PUSH(module->arena, operands, cycles);
    if (!ir_is_parallel(&accesses) || !reads_data(module, &accesses) ||
        !find_sums(module->arena, &accesses, &operands))
        return;
    IrBuilder b = ir_before(module, loop);
    b = ir_at_end(module, ir_emit(&b, OP_BLOCKS, IR_VOID, operands.items, operands.count)->body);
    ir_move(&b, loop);
    ir_mark(loop, MARK_BLOCKED);
}

static void find_in(IrModule *module, IrBlock *block) {
    IR_EACH (it, block) {
        if (it->op == OP_FOR) consider(module, it);
        if (it->op != OP_IF) continue;
        find_in(module, it->body);
        find_in(module, it->otherwise);
    }
}

void opt_find_blocks(IrModule *module) { find_in(module, ir_entry(module, ENTRY_LOG_DENSITY)); }

void opt_loop_range(IrBuilder *b, const Ir *loop, Ir **first, Ir **end) {
    Ir *frame = ir_has_mark(loop, MARK_BLOCKED) ? ir_argument(b, IR_REAL, ARGUMENT_IN) : NULL,
       *zero = ir_int(b->module, 0);
    *first = frame ? ir_restore(b, frame, BMOD_LOOP_FIRST, zero) : zero;
    *end = frame ? ir_restore(b, frame, BMOD_LOOP_END, zero) : loop->args[0];
}

/* For a loop that was not vectorised. */
static void keep_to_range(IrModule *module, Ir *loop) {
    IrBuilder b = ir_before(module, loop);
    Ir *first = NULL, *end = NULL;
    opt_loop_range(&b, loop, &first, &end);
    Ir *part = ir_open_for(&b, ir_sub(&b, end, first)), *iteration = ir_add(&b, first, part);
    ir_move_all(&b, loop->body);
    ir_replace(loop, iteration);
    ir_apply_replacements(part->body);
}

typedef struct {
    IrModule *module;
    Ir *region;
    IrBuilder caller, piece;
    Ir *outer_frame, *inner_frame;
    int64_t n_slots;
    IrMap copies;
    IrList operands; /* of the call */
    IrList scalars;  /* buffers of one element that the loop adds to */
} Outliner;

static Ir *pass_in_slot(Outliner *o, Ir *value, int64_t slot) {
    ir_save(&o->caller, o->outer_frame, slot, value);
    if (ir_is_buffer(value)) LIST_PUSH(o->module->arena, o->operands, value);
    Ir *copy = ir_restore(&o->piece, o->inner_frame, slot, value);
    ir_map_set(o->module->arena, &o->copies, value->id, copy);
    return copy;
}

static Ir *pass_sum(Outliner *o, Ir *array, int number) {
    ir_save(&o->caller, o->outer_frame, BMOD_LOOP_SUMS + 2 * number + 1, *ir_sizes(array));
    return pass_in_slot(o, array, BMOD_LOOP_SUMS + 2 * number);
}

static Ir *import(Outliner *o, Ir *value, bool is_written) {
    if (ir_is_prepared(o->module, value) || ir_is_within(value, o->region)) return value;
    Ir *copy = ir_map_get(&o->copies, value->id);
    if (copy) return copy;
    if (ir_is_buffer(value) && ir_rank(value) == 0) {
        Ir *content = is_written ? ir_real(o->module, 0) : import(o, ir_load(&o->caller, value, NULL), false);
        copy = ir_cell(&o->piece, value->type, content);
        if (is_written) LIST_PUSH(o->module->arena, o->scalars, value);
    } else if (value->op == OP_SPLAT || value->op == OP_IOTA) {
        copy = ir_op(&o->piece, value->op, (Ir *[]){value->n_args ? import(o, value->args[0], false) : NULL});
    } else {
        copy = pass_in_slot(o, value, ir_take_slots(o->module, &o->n_slots, value));
    }
    ir_map_set(o->module->arena, &o->copies, value->id, copy);
    return copy;
}

/* They make up one more array of sums. */
static void pass_scalars(Outliner *o, int number) {
    IrModule *module = o->module;
    Ir *outer = ir_alloc(&o->caller, IR_REAL, NULL, (Ir *[]){ir_int(module, o->scalars.count)}, 1);
    Ir *inner = pass_sum(o, outer, number);
    IrBuilder after = ir_after(module, o->region);
    ir_move_all(&o->piece, o->region->body);
    for (int i = 0; i < o->scalars.count; i++) {
        Ir *index = ir_int(module, i), *scalar = o->scalars.items[i];
        ir_store(&o->caller, outer, &index, ir_real(module, 0));
        ir_accum(&o->piece, inner, &index, ir_load(&o->piece, ir_map_get(&o->copies, scalar->id), NULL));
        ir_accum(&after, scalar, NULL, ir_load(&after, outer, &index));
    }
}

/* A short loop goes straight to its piece. */
static void call_piece(Outliner *o, int n_sums) {
    IrModule *module = o->module;
    IrBuilder *b = &o->caller;
    Ir *cycles = o->region->args[REGION_CYCLES];
    *ir_sizes(o->outer_frame) = ir_int(module, o->n_slots);
    ir_save(b, o->outer_frame, BMOD_LOOP_FIRST, ir_int(module, 0));
    ir_save(b, o->outer_frame, BMOD_LOOP_END, o->region->args[REGION_COUNT]);
    Ir *is_short = ir_open_if(b, ir_binary(b, OP_LT, cycles, ir_real(module, BMOD_LEAST_SPLIT_CYCLES)));
    ir_call_last_piece(b, o->operands.items, o->operands.count);
    ir_open_else(b, is_short);
    ir_save(b, o->outer_frame, BMOD_LOOP_CYCLES, cycles);
    ir_save(b, o->outer_frame, BMOD_LOOP_N_SLOTS, ir_int(module, o->n_slots));
    ir_save(b, o->outer_frame, BMOD_LOOP_N_SUMS, ir_int(module, n_sums));
    ir_call_last_piece(b, o->operands.items, o->operands.count)->text = "bmod_rt_run_blocks";
}

static void outline(IrModule *module, Ir *region) {
    IR_EACH (it, region->body)
        if (ir_has_mark(it, MARK_BLOCKED)) keep_to_range(module, it);
    int n_sums = region->n_args - REGION_SUMS + 1;
    Outliner o = {.module = module, .region = region, .n_slots = BMOD_LOOP_SUMS + 2 * n_sums};
    o.caller = ir_before(module, region);
    ir_open_if(&o.caller, ir_binary(&o.caller, OP_LT, ir_int(module, 0), region->args[REGION_COUNT]));
    ir_move(&o.caller, region);
    o.caller = ir_before(module, region);
    o.outer_frame = ir_alloc(&o.caller, IR_REAL, NULL, (Ir *[]){ir_int(module, 0)}, 1);
    o.inner_frame = ir_add_piece(module, ENTRY_LOG_DENSITY);
    o.piece = ir_at_end(module, o.inner_frame->block);
    LIST_PUSH(module->arena, o.operands, o.outer_frame);
    for (int i = 0; i + 1 < n_sums; i++) pass_sum(&o, region->args[REGION_SUMS + i], i);
    IR_WALK_BLOCK (it, region->body)
        for (int i = 0; i < it->n_args; i++) it->args[i] = import(&o, it->args[i], ir_writes(it));
    pass_scalars(&o, n_sums - 1);
    call_piece(&o, n_sums);
    ir_remove(region);
}

void opt_outline_blocks(IrModule *module) {
    IrList regions = {0};
    IR_WALK_BLOCK (it, ir_entry(module, ENTRY_LOG_DENSITY))
        if (it->op == OP_BLOCKS) LIST_PUSH(module->arena, regions, it);
    for (int i = 0; i < regions.count; i++) outline(module, regions.items[i]);
}
