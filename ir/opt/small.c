/* Loops and arrays of a few elements, known when compiling, become straight code on scalars. */
#include "ir/opt/passes.h"

enum {
    MAX_UNROLLED_TRIPS = 4,
    MAX_UNROLLED_INSTRUCTIONS = 400,
    MAX_LIGHT_TRIPS = 32,
    LIGHT_BODY_INSTRUCTIONS = 7,
    MANY_ROWS = 256,
    MAX_SPLIT_ELEMENTS = 16
};

static bool is_within_limits(Ir *loop, int max_trips, int max_instructions) {
    if (loop->op != OP_FOR || loop->args[0]->op != OP_CONST || loop->args[0]->integer > max_trips)
        return false;
    int64_t size = 0;
    IR_WALK (it, loop) size += loop->args[0]->integer;
    return size <= max_instructions;
}

/* Returns whether it found any. */
static bool unroll_in(IrModule *module, IrBlock *block, int max_trips, int max_instructions) {
    if (!block) return false;
    bool has_changed = false;
    IR_EACH (loop, block) {
        has_changed |= unroll_in(module, loop->body, max_trips, max_instructions);
        has_changed |= unroll_in(module, loop->otherwise, max_trips, max_instructions);
        if (!is_within_limits(loop, max_trips, max_instructions)) continue;
        IrBuilder b = ir_before(module, loop);
        int64_t count = loop->args[0]->integer;
        for (int64_t i = 0; i < count; i++) {
            IrMap copies = {0};
            ir_map_set(module->arena, &copies, loop->id,
                       ir_int(module, ir_has_mark(loop, MARK_REVERSED) ? count - 1 - i : i));
            IR_EACH (it, loop->body) ir_clone(&b, it, &copies);
        }
        ir_remove(loop);
        has_changed = true;
    }
    return has_changed;
}

/* What `generate` would gain does not repay the time to compile it. */
void opt_unroll(IrModule *module, IrBlock *function) {
    if (function != ir_entry(module, ENTRY_GENERATE))
        unroll_in(module, function, MAX_UNROLLED_TRIPS, MAX_UNROLLED_INSTRUCTIONS);
}

bool opt_unroll_within(IrModule *module, Ir *outer, int max_trips, int max_instructions) {
    return unroll_in(module, outer->body, max_trips, max_instructions);
}

/* Only many rows repay the time to compile long runs. */
bool opt_unroll_light_loops(IrModule *module, Ir *outer) {
    const Ir *count = outer->args[0];
    bool has_few_rows = count->op == OP_CONST && count->integer < MANY_ROWS;
    int trips = has_few_rows ? MAX_LIGHT_TRIPS / 4 : MAX_LIGHT_TRIPS;
    return unroll_in(module, outer->body, trips, trips * LIGHT_BODY_INSTRUCTIONS);
}

/* The position of an access among the buffer's elements, or -1 unless that is a constant within it. */
static int64_t constant_position(const Ir *access) {
    if (!ir_is_access(access)) return -1;
    int64_t position = 0;
    for (int d = 0; d < ir_index_count(access); d++) {
        const Ir *index = access->args[d + 1], *size = ir_sizes(access->args[0])[d];
        if (index->op != OP_CONST || size->op != OP_CONST || index->integer < 0 ||
            index->integer >= size->integer)
            return -1;
        position = position * size->integer + index->integer;
        if (position >= MAX_SPLIT_ELEMENTS) return -1;
    }
    return position;
}

static void split(IrModule *module, Ir *buffer, const IrList *uses) {
    for (int i = 0; i < uses->count; i++)
        if (constant_position(uses->items[i]) < 0) return;
    Ir *cells[MAX_SPLIT_ELEMENTS] = {0};
    IrBuilder b = ir_before(module, buffer);
    for (int i = 0; i < uses->count; i++) {
        Ir *access = uses->items[i], **cell = &cells[constant_position(access)];
        if (!*cell) *cell = ir_emit_like(&b, buffer, buffer->args, 1);
        access->args[0] = *cell;
        access->args[1] = ir_stored_value(access);
        access->n_args -= ir_rank(buffer);
    }
}

void opt_split_small_arrays(IrModule *module, IrBlock *function) {
    IrMap uses = ir_buffer_uses(module->arena, function);
    IR_WALK_BLOCK (it, function)
        if (it->op == OP_ALLOC && ir_rank(it) > 0 && ir_set_has(&uses, it))
            split(module, it, ir_map_get(&uses, it->id));
}
