/* Keeps one slice of an array whose slices are all the same. Programs that are written for the general case
 * give each individual its own table of transitions, say, and then fill them all alike. */
#include "ir/opt/passes.h"

/* The one dimension that the loop runs through whole, in every access that it makes to the buffer; or -1. */
static int repeated_dimension(const IrAccess *access, const Ir *loop) {
    const Ir *buffer = access->buffer;
    if (buffer->op != OP_ALLOC || ir_rank(buffer) < 2) return -1;
    for (int d = 0; d < ir_rank(buffer); d++)
        if (access->own_dimensions == 1U << d && !access->shifts[d].base && !access->shifts[d].constant &&
            ir_sizes(buffer)[d] == loop->args[0])
            return d;
    return -1;
}

static bool is_only_loaded_outside(const IrList *uses, const Ir *loop) {
    for (int i = 0; i < uses->count; i++)
        if (uses->items[i]->op != OP_LOAD && !ir_is_within(uses->items[i], loop)) return false;
    return true;
}

/* Whether that operand is the index by which an access picks the slice of a buffer that the loop fills. */
static bool picks_slice(const IrAccesses *accesses, const Ir *loop, const Ir *it, int operand) {
    const IrAccess *access = ir_is_access(it) ? ir_map_get(&accesses->by_buffer, it->args[0]->id) : NULL;
    return access && ir_access_writes(access) && operand == 1 + repeated_dimension(access, loop);
}

/* Each iteration fills its own slices, and knows its number in no other way. Nothing else writes to those
 * buffers. */
static bool is_repetitive(const IrAccesses *accesses, const IrMap *uses, Ir *loop) {
    if (accesses->has_runtime_call || !ir_writes_outside(accesses)) return false;
    for (int i = 0; i < accesses->list.count; i++) {
        const IrAccess *access = accesses->list.items[i];
        if (ir_access_writes(access) && (repeated_dimension(access, loop) < 0 ||
                                         !is_only_loaded_outside(ir_map_get(uses, access->buffer->id), loop)))
            return false;
    }
    IR_WALK_BLOCK (it, loop->body) {
        if (it->op == OP_TARGET) return false;
        for (int i = 0; i < it->n_args; i++)
            if (it->args[i] == loop && !picks_slice(accesses, loop, it, i)) return false;
    }
    return true;
}

static void run_once(IrModule *module, const IrAccesses *accesses, const IrMap *uses, Ir *loop) {
    Ir *zero = ir_int(module, 0), *one = ir_int(module, 1);
    for (int i = 0; i < accesses->list.count; i++) {
        const IrAccess *access = accesses->list.items[i];
        if (!ir_access_writes(access)) continue;
        const int d = repeated_dimension(access, loop);
        const IrList *of_buffer = ir_map_get(uses, access->buffer->id);
        for (int k = 0; k < of_buffer->count; k++) of_buffer->items[k]->args[1 + d] = zero;
        ir_sizes(access->buffer)[d] = one;
    }
    IrBuilder b = ir_before(module, loop);
    loop->args[0] = ir_select(&b, ir_binary(&b, OP_LT, zero, loop->args[0]), one, zero);
}

void opt_share_repeats(IrModule *module, IrBlock *function) {
    const IrMap uses = ir_buffer_uses(module->arena, function);
    IR_WALK_BLOCK (it, function) {
        if (it->op != OP_FOR) continue;
        const IrAccesses accesses = ir_accesses(module->arena, it);
        if (is_repetitive(&accesses, &uses, it)) run_once(module, &accesses, &uses, it);
    }
}
