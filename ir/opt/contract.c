/* Gives each buffer the smallest life and size that will do. One that every iteration overwrites moves into
 * the loop; one of which each iteration uses its own part moves in too, and loses that dimension. */
#include "ir/opt/passes.h"

#include <string.h>

static void remove_arg(Ir *instruction, int position) {
    instruction->n_args--;
    memmove(instruction->args + position, instruction->args + position + 1,
            (size_t)(instruction->n_args - position) * sizeof(Ir *));
}

/* Whether the first use is a store that sets every element each time `block` runs, before any other use. */
static bool starts_by_overwriting(const Ir *buffer, const IrList *uses, const IrBlock *block) {
    const Ir *store = uses->items[0], *statement = store;
    if (store->op != OP_STORE || ir_stored_value(store)->is_vector) return false;
    unsigned covered = 0;
    while (statement->block != block) {
        statement = statement->block->owner;
        int d = 0;
        while (d < ir_rank(buffer) && (store->args[d + 1] != statement || (covered >> d & 1))) d++;
        if (d == ir_rank(buffer) || statement->op != OP_FOR || statement->args[0] != ir_sizes(buffer)[d])
            return false;
        covered |= 1U << d;
    }
    return covered == (1U << ir_rank(buffer)) - 1 &&
           (uses->count == 1 || uses->items[1]->position > statement->end);
}

static IrBlock *innermost_common_block(const IrList *uses) {
    IrBlock *block = uses->items[0]->block;
    while (!ir_statement_in(block, uses->items[uses->count - 1])) block = block->owner->block;
    return block;
}

/* The dimension whose index is the same shifted iteration in every use, or -1. */
static int own_dimension(const Ir *buffer, const IrList *uses, const Ir *loop) {
    for (int d = 0; d < ir_rank(buffer); d++) {
        IrShift shift;
        int i = 0;
        while (i < uses->count && ir_is_access(uses->items[i]) &&
               uses->items[i]->args[d + 1] == uses->items[0]->args[d + 1])
            i++;
        if (i == uses->count && ir_is_shifted_iteration(uses->items[0]->args[d + 1], loop, &shift)) return d;
    }
    return -1;
}

static void move_to_start(IrModule *module, Ir *buffer, IrBlock *block) {
    IrBuilder start = ir_at_start(module, block);
    ir_move(&start, buffer);
}

static void contract(IrModule *module, Ir *buffer, const IrList *uses) {
    IrBlock *common = innermost_common_block(uses);
    while (buffer->block != common) {
        Ir *region = ir_statement_in(buffer->block, uses->items[0]);
        int d = ir_is_loop(region) ? own_dimension(buffer, uses, region) : -1;
        if (ir_is_loop(region) && d < 0) break;
        for (int i = 0; d >= 0 && i < uses->count; i++) remove_arg(uses->items[i], d + 1);
        if (d >= 0) remove_arg(buffer, d + 1);
        move_to_start(module, buffer,
                      ir_statement_in(region->body, uses->items[0]) ? region->body : region->otherwise);
    }
    if (!starts_by_overwriting(buffer, uses, common)) return;
    buffer->args[0] = ir_undefined(module);
    if (buffer->block != common) move_to_start(module, buffer, common);
}

void opt_contract(IrModule *module, IrBlock *function) {
    IrMap uses = ir_buffer_uses(module->arena, function);
    IrList buffers = {0};
    IR_WALK_BLOCK (it, function)
        if (it->op == OP_ALLOC && ir_set_has(&uses, it)) LIST_PUSH(module->arena, buffers, it);
    for (int i = 0; i < buffers.count; i++)
        contract(module, buffers.items[i], ir_map_get(&uses, buffers.items[i]->id));
}
