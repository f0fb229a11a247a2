/* Decides where each buffer lives, and passes values from `prepare` to the other functions
 * through the model's state. Each function then stands alone. */
#include "abi/kernel.h"
#include "ir/opt/passes.h"
#include "ir/piece.h"

enum { MAX_STACK_ELEMENTS = 128 };

typedef struct {
    IrModule *module;
    IrMap saves; /* by value of `prepare`: a constant, its slot in the state */
    IrMap slots; /* by growing buffer: a constant, its number in the context */
} Placer;

static Ir *emit_numbered(IrBuilder *b, IrOp op, IrType type, int64_t number, Ir *operand) {
    Ir *instruction = ir_emit(b, op, type, &operand, operand != NULL);
    instruction->integer = number;
    return instruction;
}

static Ir *restore(Placer *p, IrBlock *function, Ir *value) {
    IrModule *module = p->module;
    Ir *slot = ir_map_get(&p->saves, value->id);
    if (!slot) {
        IrBuilder end = ir_at_end(module, ir_entry(module, ENTRY_PREPARE));
        slot = ir_int(module, module->n_slots++);
        ir_save(&end, NULL, slot->integer, value);
        ir_map_set(module->arena, &p->saves, value->id, slot);
    }
    IrBuilder start = ir_at_start(module, function);
    return ir_restore(&start, NULL, slot->integer, value);
}

/* A cell of `prepare` is gone when that returns, and a vector has no slot; both are rebuilt from scalars. */
static Ir *import(Placer *p, IrBlock *function, IrMap *imported, Ir *value) {
    if (value->block != ir_entry(p->module, ENTRY_PREPARE)) return value;
    Ir *local = ir_map_get(imported, value->id);
    if (local) return local;
    if (ir_is_cell(value) || value->op == OP_SPLAT) {
        IrBuilder b = ir_at_end(p->module, value->block);
        Ir *scalar =
            import(p, function, imported, ir_is_cell(value) ? ir_load(&b, value, NULL) : value->args[0]);
        b = scalar->block ? ir_after(p->module, scalar) : ir_at_start(p->module, function);
        local = ir_emit_like(&b, value, &scalar, 1);
    } else {
        local = restore(p, function, value);
    }
    ir_map_set(p->module->arena, imported, value->id, local);
    return local;
}

/* Storage is claimed outside the loops that do not change its size, but under the same conditions. */
static IrBuilder outermost_place(IrModule *module, Ir *buffer, const Ir *size) {
    Ir *statement = buffer;
    while (statement->block->owner && ir_is_loop(statement->block->owner) &&
           !ir_is_within(size, statement->block->owner))
        statement = statement->block->owner;
    return ir_before(module, statement);
}

static void place_array(Placer *p, Ir *buffer) {
    Ir *size = *ir_sizes(buffer), *placed = NULL;
    IrBuilder b = outermost_place(p->module, buffer, size);
    bool is_small = size->op == OP_CONST && size->integer >= 0 && size->integer <= MAX_STACK_ELEMENTS;
    if (buffer->op == OP_ALLOC && is_small && !ir_set_has(&p->saves, buffer)) {
        placed = emit_numbered(&b, OP_LOCAL, buffer->type, size->integer + BMOD_PADDING, NULL);
    } else {
        int64_t slot = buffer->op == OP_RESULT ? BMOD_RESULT_BUFFER : p->module->n_buffers++;
        emit_numbered(&b, OP_RESERVE, IR_VOID, slot, size);
        placed = emit_numbered(&b, OP_WORKSPACE, buffer->type, slot, NULL);
    }
    placed->name = buffer->name;
    ir_replace(buffer, placed);
}

static void place_growing(Placer *p, Ir *buffer) {
    IrBuilder b = ir_before(p->module, buffer);
    Ir *slot = ir_int(p->module, p->module->n_buffers++);
    ir_map_set(p->module->arena, &p->slots, buffer->id, slot);
    emit_numbered(&b, OP_RESERVE, IR_VOID, slot->integer, ir_int(p->module, 0));
    if (ir_has_mark(buffer, MARK_CLEARED)) ir_call_runtime(&b, "bmod_rt_clear", IR_VOID, &slot, 1);
    ir_remove(buffer);
}

/* A growing buffer moves, so each use looks it up. */
static void place_operands(Placer *p, Ir *user) {
    for (int i = 0; i < user->n_args; i++) {
        Ir *slot = user->args[i]->op == OP_GROWING ? ir_map_get(&p->slots, user->args[i]->id) : NULL;
        if (!slot) continue;
        IrBuilder b = ir_before(p->module, user);
        if (user->op == OP_GROW) {
            emit_numbered(&b, OP_RESERVE, IR_VOID, slot->integer, user->args[1]);
            ir_remove(user);
        } else if (user->op == OP_CALL) {

            user->op = OP_RUNTIME;
            user->args[i] = slot;
        } else {
            user->args[i] = emit_numbered(&b, OP_WORKSPACE, user->args[i]->type, slot->integer, NULL);
        }
    }
}

static void place_block(Placer *p, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block) {
        ir_resolve_args(it);
        place_block(p, it->body);
        place_block(p, it->otherwise);
        if (it->op == OP_GROWING)
            place_growing(p, it);
        else if ((it->op == OP_ALLOC && !ir_is_cell(it)) || it->op == OP_RESULT)
            place_array(p, it);
        else
            place_operands(p, it);
    }
}

void opt_place(IrModule *module) {
    Placer p = {.module = module};
    module->n_buffers = BMOD_RESULT_BUFFER + 1;
    for (int i = ENTRY_PREPARE + 1; i < module->functions.count; i++) {
        IrBlock *function = module->functions.items[i].body;
        IrMap imported = {0};
        IR_WALK_BLOCK (it, function)
            for (int a = 0; a < it->n_args; a++) it->args[a] = import(&p, function, &imported, it->args[a]);
    }
    for (int i = 0; i < module->functions.count; i++) place_block(&p, module->functions.items[i].body);
}
