#include "ir/build.h"

#include <stddef.h>
#include <string.h>

enum { SLAB_BYTES = 1 << 16 };

/* Passes spend most of their time walking, so instructions and their operands lie side by side. */
static Ir *allocate_instruction(IrModule *module, int n_args) {
    ptrdiff_t bytes = (ptrdiff_t)(sizeof(Ir) + (size_t)n_args * sizeof(Ir *));
    if (!module->room || module->room_end - module->room < bytes) {
        module->room = arena_alloc(module->arena, (size_t)bytes + SLAB_BYTES, 1);
        module->room_end = module->room + bytes + SLAB_BYTES;
    }
    module->room += bytes;
    return (Ir *)(module->room - bytes);
}

static Ir *emit_copy(IrBuilder *b, Ir made, Ir *const *args, int n_args) {
    IrModule *module = b->module;
    Ir *instruction = allocate_instruction(module, n_args);
    *instruction = made;
    instruction->id = ++module->n_ids;
    instruction->n_args = n_args;
    instruction->args = (Ir **)(instruction + 1);
    for (int i = 0; i < n_args; i++) instruction->args[i] = args[i];
    instruction->replacement = NULL;
    if (ir_class(instruction) == CLASS_REGION) instruction->body = ir_block_new(module, instruction);
    if (instruction->op == OP_IF) instruction->otherwise = ir_block_new(module, instruction);
    ir_insert(b, instruction);
    return instruction;
}

Ir *ir_emit(IrBuilder *b, IrOp op, IrType type, Ir *const *args, int n_args) {
    return emit_copy(b, (Ir){.op = op, .type = type}, args, n_args);
}

Ir *ir_emit_like(IrBuilder *b, const Ir *model, Ir *const *args, int n_args) {
    return emit_copy(b, *model, args, n_args);
}

static IrType result_type(IrOp op, Ir *const *args) {
    switch (op) {
    case OP_LT:
    case OP_LE:
    case OP_EQ:
    case OP_NE: return IR_BOOL;
    case OP_SELECT: return args[1]->type;
    case OP_TO_REAL:
    case OP_FROM_BITS: return IR_REAL;
    case OP_IOTA:
    case OP_TO_INT:
    case OP_TO_BITS: return IR_INT;
    default: return args[0]->type;
    }
}

static bool result_is_vector(IrOp op, Ir *const *args) {
    if (op == OP_SPLAT || op == OP_IOTA) return true;
    return op != OP_EXTRACT && op != OP_SUM && op != OP_GREATEST && op != OP_ANY && args[0]->is_vector;
}

Ir *ir_op(IrBuilder *b, IrOp op, Ir *const *args) {
    Ir made = {.op = op, .type = result_type(op, args), .is_vector = result_is_vector(op, args)};
    made.n_args = ir_ops[op].arity;
    made.args = (Ir **)args;
    Ir *folded = ir_fold(b, &made);
    return folded ? folded : emit_copy(b, made, args, made.n_args);
}

Ir *ir_combine(IrBuilder *b, IrOp op, Ir *x, Ir *y) {
    if (op == OP_NEG) return x ? ir_unary(b, op, x) : NULL;
    if (op == OP_MUL) return x && y ? ir_mul(b, x, y) : NULL;
    if (!y) return x;
    return x ? ir_binary(b, op, x, y) : ir_combine(b, op == OP_SUB ? OP_NEG : OP_ADD, y, NULL);
}

Ir *ir_at_least_zero(IrBuilder *b, Ir *count) {
    Ir *zero = ir_int(b->module, 0);
    return ir_select(b, ir_binary(b, OP_LT, count, zero), zero, count);
}

Ir *ir_product(IrBuilder *b, Ir *const *sizes, int rank) {
    Ir *product = ir_int(b->module, 1);
    for (int d = 0; d < rank; d++) product = ir_mul(b, product, sizes[d]);
    return product;
}

Ir *ir_flat_index(IrBuilder *b, Ir *const *sizes, Ir *const *indices, int rank) {
    Ir *flat = ir_int(b->module, 0);
    for (int d = 0; d < rank; d++) flat = ir_add(b, d ? ir_mul(b, flat, sizes[d]) : flat, indices[d]);
    return flat;
}

/* A small whole number, with lanes if `like` has them. */
static Ir *number_like(IrBuilder *b, const Ir *like, IrType type, int number) {
    Ir *scalar = type == IR_REAL ? ir_real(b->module, number) : ir_int(b->module, number);
    return like->is_vector ? ir_unary(b, OP_SPLAT, scalar) : scalar;
}

Ir *ir_convert(IrBuilder *b, Ir *value, IrType type) {
    if (value->type == type) return value;
    if (type == IR_BOOL) return ir_binary(b, OP_NE, value, number_like(b, value, value->type, 0));
    if (value->type != IR_BOOL) return ir_unary(b, type == IR_REAL ? OP_TO_REAL : OP_TO_INT, value);
    Ir *one = number_like(b, value, type, 1);
    return ir_select(b, value, one, number_like(b, value, type, 0));
}

/* An instruction whose operands are `head`, then `middle`, then `tail` if there is one. */
static Ir *emit_spliced(IrBuilder *b, IrOp op, IrType type, Ir *head, Ir *const *middle, int n_middle,
                        Ir *tail) {
    Ir *args[IR_MAX_RANK + 3] = {head};
    if (n_middle) memcpy(args + 1, middle, (size_t)n_middle * sizeof(Ir *));
    args[n_middle + 1] = tail;
    return ir_emit(b, op, type, args, n_middle + (tail ? 2 : 1));
}

Ir *ir_alloc(IrBuilder *b, IrType type, Ir *initial, Ir *const *sizes, int rank) {
    return emit_spliced(b, OP_ALLOC, type, initial ? initial : ir_undefined(b->module), sizes, rank, NULL);
}

Ir *ir_argument(IrBuilder *b, IrType type, int number) {
    return emit_copy(b, (Ir){.op = OP_ARGUMENT, .type = type, .integer = number}, NULL, 0);
}

Ir *ir_view(IrBuilder *b, Ir *argument, Ir *offset, Ir *const *sizes, int rank) {
    Ir *rest[IR_MAX_RANK + 1] = {offset};
    for (int d = 0; d < rank; d++) rest[d + 1] = sizes[d];
    return emit_spliced(b, OP_VIEW, argument->type, argument, rest, rank + 1, NULL);
}

Ir *ir_load(IrBuilder *b, Ir *buffer, Ir *const *indices) {
    Ir *load = emit_spliced(b, OP_LOAD, buffer->type, buffer, indices, indices ? ir_rank(buffer) : 0, NULL);
    load->is_vector = buffer->is_vector;
    return load;
}

Ir *ir_write(IrBuilder *b, IrOp op, Ir *buffer, Ir *const *indices, Ir *value) {
    return emit_spliced(b, op, IR_VOID, buffer, indices, indices ? ir_rank(buffer) : 0, value);
}

void ir_grow(IrBuilder *b, Ir *buffer, Ir *size) { ir_emit(b, OP_GROW, IR_VOID, (Ir *[]){buffer, size}, 2); }

Ir *ir_call_runtime(IrBuilder *b, const char *name, IrType type, Ir *const *args, int n_args) {
    return emit_copy(b, (Ir){.op = OP_RUNTIME, .type = type, .text = name}, args, n_args);
}

static Ir *open_region(IrBuilder *b, IrOp op, IrType type, Ir *operand) {
    Ir *region = ir_emit(b, op, type, &operand, 1);
    *b = ir_at_end(b->module, region->body);
    return region;
}

Ir *ir_open_for(IrBuilder *b, Ir *count) { return open_region(b, OP_FOR, IR_INT, count); }
Ir *ir_open_if(IrBuilder *b, Ir *condition) { return open_region(b, OP_IF, IR_VOID, condition); }
void ir_open_else(IrBuilder *b, Ir *branch) { *b = ir_at_end(b->module, branch->otherwise); }
void ir_close(IrBuilder *b, Ir *region) { *b = ir_after(b->module, region); }

void ir_open_loops(IrBuilder *b, Ir *const *sizes, int rank, Ir **indices) {
    for (int d = 0; d < rank; d++) indices[d] = ir_open_for(b, sizes[d]);
}

void ir_close_loops(IrBuilder *b, Ir *const *indices, int rank) {
    if (rank > 0) ir_close(b, indices[0]);
}

Ir *ir_vector_count(IrBuilder *b, Ir *count) {
    int lanes = b->module->lanes;
    return ir_binary(b, OP_QUOT, ir_offset(b, count, lanes - 1), ir_int(b->module, lanes));
}

void ir_fill(IrBuilder *b, Ir *buffer, Ir *count, Ir *value) {
    if (b->module->lanes > 1) value = ir_unary(b, OP_SPLAT, value);
    Ir *loop = ir_open_for(b, ir_vector_count(b, count));
    ir_store(b, buffer, (Ir *[]){ir_mul(b, loop, ir_int(b->module, b->module->lanes))}, value);
    ir_close(b, loop);
}

void ir_redirect_target(IrModule *module, Ir *target, Ir *cell) {
    target->op = OP_ACCUM;
    target->args = arena_copy(module->arena, (Ir *[]){cell, target->args[0]}, 2, sizeof(Ir *));
    target->n_args = 2;
}

static void clone_block(IrModule *module, const IrBlock *from, IrBlock *to, IrMap *copies) {
    if (!from) return;
    IrBuilder b = ir_at_end(module, to);
    IR_EACH (instruction, from) ir_clone(&b, instruction, copies);
}

Ir *ir_clone(IrBuilder *b, Ir *statement, IrMap *copies) {
    Ir *copy = ir_emit_like(b, statement, statement->args, statement->n_args);
    for (int i = 0; i < copy->n_args; i++) copy->args[i] = ir_copy_of(copies, copy->args[i]);
    ir_map_set(b->module->arena, copies, statement->id, copy);
    clone_block(b->module, statement->body, copy->body, copies);
    clone_block(b->module, statement->otherwise, copy->otherwise, copies);
    return copy;
}

Ir *ir_recompute(IrBuilder *b, Ir *value, const Ir *region, IrMap *copies) {
    Ir *copy = ir_map_get(copies, value->id);
    if (copy || !ir_is_within(value, region)) return copy ? copy : value;
    for (int i = 0; i < value->n_args; i++) ir_recompute(b, value->args[i], region, copies);
    return ir_clone(b, value, copies);
}
