#include "ir/ir.h"

#include <string.h>

const IrOpInfo ir_ops[OP_COUNT] = {
#define OP(id, spelling, arity, cost, class) {spelling, arity, cost, class},
#include "ir/ops.def"
#undef OP
};

const IrMarkInfo ir_marks[MARK_COUNT] = {
#define MARK(id, spelling, ...) {spelling, {__VA_ARGS__}},
#include "ir/marks.def"
#undef MARK
};

IrModule *ir_module_new(Arena *arena) {
    IrModule *module = ARENA_NEW(arena, IrModule);
    module->arena = arena;
    module->lanes = 1;
    return module;
}

IrBlock *ir_block_new(IrModule *module, Ir *owner) {
    IrBlock *block = ARENA_NEW(module->arena, IrBlock);
    *block = (IrBlock){.id = ++module->n_ids, .owner = owner};
    return block;
}

IrBlock *ir_add_function(IrModule *module, const char *name) {
    IrBlock *body = ir_block_new(module, NULL);
    int number = module->functions.count;
    LIST_PUSH(module->arena, module->functions, ((IrFunction){.name = name, .body = body, .whole = number}));
    return body;
}

static Ir *new_constant(IrModule *module, IrType type) {
    Ir *constant = ARENA_NEW(module->arena, Ir);
    *constant = (Ir){.op = OP_CONST, .type = type, .id = ++module->n_ids};
    return constant;
}

/* A real is keyed by its bits, so that NaN equals itself and the two zeros differ. */
static Ir *intern_constant(IrModule *module, IrType type, int64_t bits) {
    intptr_t hash = (intptr_t)(((uint64_t)bits * 0x9E3779B97F4A7C15U) >> 34) + 1;
    IrList *bucket = ir_map_get(&module->constants, hash);
    if (!bucket) {
        bucket = ARENA_NEW(module->arena, IrList);
        ir_map_set(module->arena, &module->constants, hash, bucket);
    }
    for (int i = 0; i < bucket->count; i++)
        if (bucket->items[i]->type == type && bucket->items[i]->integer == bits) return bucket->items[i];
    Ir *constant = new_constant(module, type);
    constant->integer = bits;
    if (type == IR_REAL) memcpy(&constant->real, &bits, sizeof bits);
    LIST_PUSH(module->arena, *bucket, constant);
    return constant;
}

Ir *ir_int(IrModule *module, int64_t value) { return intern_constant(module, IR_INT, value); }
Ir *ir_bool(IrModule *module, bool value) { return intern_constant(module, IR_BOOL, value); }
Ir *ir_zero(IrModule *module, IrType type) { return intern_constant(module, type, 0); }
Ir *ir_undefined(IrModule *module) { return intern_constant(module, IR_VOID, 0); }

Ir *ir_real(IrModule *module, double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return intern_constant(module, IR_REAL, bits);
}

Ir *ir_text(IrModule *module, const char *text) {
    Ir *constant = new_constant(module, IR_TEXT);
    constant->text = text;
    return constant;
}

bool ir_is_int(const Ir *value, int64_t constant) {
    return value->op == OP_CONST && value->type == IR_INT && value->integer == constant;
}

bool ir_is_real(const Ir *value, double constant) {
    return value->op == OP_CONST && value->type == IR_REAL && value->real == constant;
}

bool ir_is_bool(const Ir *value, bool constant) {
    return value->op == OP_CONST && value->type == IR_BOOL && value->integer == constant;
}

bool ir_is_primitive(const Ir *value, const char *name) {
    return value->op == OP_PRIMITIVE && strcmp(value->text, name) == 0;
}

void ir_insert(IrBuilder *builder, Ir *instruction) {
    IrBlock *block = builder->block;
    instruction->block = block;
    instruction->next = builder->before;
    instruction->prev = builder->before ? builder->before->prev : block->last;
    *(instruction->prev ? &instruction->prev->next : &block->first) = instruction;
    *(instruction->next ? &instruction->next->prev : &block->last) = instruction;
}

void ir_remove(Ir *instruction) {
    IrBlock *block = instruction->block;
    *(instruction->prev ? &instruction->prev->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->prev : &block->last) = instruction->prev;
    instruction->block = NULL;
}

void ir_move(IrBuilder *builder, Ir *instruction) {
    if (builder->before == instruction) return;
    ir_remove(instruction);
    ir_insert(builder, instruction);
}

void ir_move_all(IrBuilder *builder, IrBlock *block) {
    IR_EACH (instruction, block) ir_move(builder, instruction);
}

void ir_replace(Ir *instruction, Ir *value) {
    instruction->replacement = value;
    ir_remove(instruction);
}

void ir_resolve_args(Ir *instruction) {
    for (int i = 0; i < instruction->n_args; i++) instruction->args[i] = ir_resolved(instruction->args[i]);
}

void ir_apply_replacements(IrBlock *block) {
    IR_WALK_BLOCK (instruction, block) ir_resolve_args(instruction);
}

Ir *ir_walk_next(const IrBlock *root, const Ir *instruction) {
    if (instruction->body && instruction->body->first) return instruction->body->first;
    if (instruction->otherwise && instruction->otherwise->first) return instruction->otherwise->first;
    while (!instruction->next) {
        const IrBlock *block = instruction->block;
        if (block == root) return NULL;
        instruction = block->owner;
        if (block == instruction->body && instruction->otherwise && instruction->otherwise->first)
            return instruction->otherwise->first;
    }
    return instruction->next;
}

bool ir_is_within(const Ir *value, const Ir *region) {
    while (value && value != region) value = value->block ? value->block->owner : NULL;
    return value != NULL;
}

Ir *ir_statement_in(const IrBlock *block, Ir *instruction) {
    while (instruction && instruction->block != block)
        instruction = instruction->block ? instruction->block->owner : NULL;
    return instruction;
}

Ir *ir_enclosing_loop(const IrBlock *block) {
    Ir *region = block->owner;
    while (region && !ir_is_loop(region)) region = region->block->owner;
    return region;
}

static int number_from(IrBlock *block, int last) {
    if (!block) return last;
    IR_EACH (instruction, block) {
        instruction->position = ++last;
        last = number_from(instruction->otherwise, number_from(instruction->body, last));
        instruction->end = last;
    }
    return last;
}

int ir_number(IrBlock *block) { return number_from(block, 0); }

int ir_rank(const Ir *buffer) {
    if (buffer->op == OP_ALLOC) return buffer->n_args - 1;
    if (buffer->op == OP_RESULT) return buffer->n_args;
    return buffer->op == OP_VIEW ? buffer->n_args - 2 : 1;
}

Ir **ir_sizes(const Ir *buffer) { return buffer->args + buffer->n_args - ir_rank(buffer); }

bool ir_is_speculatable(const Ir *instruction) {
    if (instruction->op == OP_QUOT || instruction->op == OP_REM)
        return instruction->args[1]->op == OP_CONST && instruction->args[1]->integer > 0;
    return ir_class(instruction) == CLASS_PURE;
}
