/* ir/build.h: making instructions. Pure operations are folded as they are made, so the result may be an
 * existing value or a constant. */
#ifndef BMOD_IR_BUILD_H
#define BMOD_IR_BUILD_H

#include "ir/ir.h"

static inline IrBuilder ir_at_end(IrModule *module, IrBlock *block) {
    return (IrBuilder){module, block, NULL};
}
static inline IrBuilder ir_at_start(IrModule *module, IrBlock *block) {
    return (IrBuilder){module, block, block->first};
}
static inline IrBuilder ir_before(IrModule *module, Ir *at) { return (IrBuilder){module, at->block, at}; }
static inline IrBuilder ir_after(IrModule *module, Ir *at) {
    return (IrBuilder){module, at->block, at->next};
}

/* Exactly this instruction, with empty blocks if it is a region. */
Ir *ir_emit(IrBuilder *b, IrOp op, IrType type, Ir *const *args, int n_args);
/* The same operation and attributes on other operands; a region's blocks start empty. */
Ir *ir_emit_like(IrBuilder *b, const Ir *model, Ir *const *args, int n_args);

/* A pure operation of fixed arity; its type follows from the operands. */
Ir *ir_op(IrBuilder *b, IrOp op, Ir *const *args);
static inline Ir *ir_unary(IrBuilder *b, IrOp op, Ir *x) { return ir_op(b, op, (Ir *[]){x}); }
static inline Ir *ir_binary(IrBuilder *b, IrOp op, Ir *x, Ir *y) { return ir_op(b, op, (Ir *[]){x, y}); }
static inline Ir *ir_add(IrBuilder *b, Ir *x, Ir *y) { return ir_binary(b, OP_ADD, x, y); }
static inline Ir *ir_sub(IrBuilder *b, Ir *x, Ir *y) { return ir_binary(b, OP_SUB, x, y); }
static inline Ir *ir_mul(IrBuilder *b, Ir *x, Ir *y) { return ir_binary(b, OP_MUL, x, y); }
static inline Ir *ir_select(IrBuilder *b, Ir *c, Ir *x, Ir *y) {
    return ir_op(b, OP_SELECT, (Ir *[]){c, x, y});
}
static inline Ir *ir_offset(IrBuilder *b, Ir *x, int64_t k) { return ir_add(b, x, ir_int(b->module, k)); }
/* ADD, SUB, MUL or NEG, where NULL stands for zero, in the result too. */
Ir *ir_combine(IrBuilder *b, IrOp op, Ir *x, Ir *y);
Ir *ir_at_least_zero(IrBuilder *b, Ir *count);
Ir *ir_product(IrBuilder *b, Ir *const *sizes, int rank);
/* The position of an element among all, the last index fastest. */
Ir *ir_flat_index(IrBuilder *b, Ir *const *sizes, Ir *const *indices, int rank);
/* Between bool, int and real; a number is true unless it is 0. */
Ir *ir_convert(IrBuilder *b, Ir *value, IrType type);

Ir *ir_alloc(IrBuilder *b, IrType type, Ir *initial, Ir *const *sizes, int rank);
static inline Ir *ir_cell(IrBuilder *b, IrType type, Ir *initial) {
    return ir_alloc(b, type, initial, NULL, 0);
}
Ir *ir_argument(IrBuilder *b, IrType type, int number);
Ir *ir_view(IrBuilder *b, Ir *argument, Ir *offset, Ir *const *sizes, int rank);
/* These take as many indices as the buffer has dimensions. */
Ir *ir_load(IrBuilder *b, Ir *buffer, Ir *const *indices);
Ir *ir_write(IrBuilder *b, IrOp op, Ir *buffer, Ir *const *indices, Ir *value);
static inline Ir *ir_store(IrBuilder *b, Ir *buffer, Ir *const *indices, Ir *value) {
    return ir_write(b, OP_STORE, buffer, indices, value);
}
static inline Ir *ir_accum(IrBuilder *b, Ir *buffer, Ir *const *indices, Ir *value) {
    return ir_write(b, OP_ACCUM, buffer, indices, value);
}
void ir_grow(IrBuilder *b, Ir *buffer, Ir *size);
/* A RUNTIME: the C function of that name is given the context, and then `args`. */
Ir *ir_call_runtime(IrBuilder *b, const char *name, IrType type, Ir *const *args, int n_args);

/* These emit a region and move the builder into its body; ir_close moves it to just after the region. */
Ir *ir_open_for(IrBuilder *b, Ir *count);
Ir *ir_open_if(IrBuilder *b, Ir *condition);
void ir_open_else(IrBuilder *b, Ir *branch);
void ir_close(IrBuilder *b, Ir *region);
/* One loop per size, the first outermost; `indices` receives the loops. */
void ir_open_loops(IrBuilder *b, Ir *const *sizes, int rank, Ir **indices);
void ir_close_loops(IrBuilder *b, Ir *const *indices, int rank);

/* Sets the first `count` elements of a flat buffer, and perhaps some of its padding, a vector at a time. */
void ir_fill(IrBuilder *b, Ir *buffer, Ir *count, Ir *value);
/* How many vectors hold `count` elements, the last perhaps in part. */
Ir *ir_vector_count(IrBuilder *b, Ir *count);

/* Makes a TARGET add to a cell instead. */
void ir_redirect_target(IrModule *module, Ir *target, Ir *cell);

/* A deep copy of a statement. Operands go through `copies`, which also receives each new instruction. */
Ir *ir_clone(IrBuilder *b, Ir *statement, IrMap *copies);

/* Clones a value and whatever it needs from inside `region`, unless `copies` has that already. */
Ir *ir_recompute(IrBuilder *b, Ir *value, const Ir *region, IrMap *copies);

/* fold.c: a simpler equivalent of a pure instruction, which need not be in a block, or NULL. */
Ir *ir_fold(IrBuilder *b, const Ir *instruction);

/* fold_primitive.c: the same for a PRIMITIVE, and for a comparison of reals. */
Ir *ir_fold_primitive(IrBuilder *b, const Ir *call);
Ir *ir_fold_exponential_bound(IrBuilder *b, IrOp op, const Ir *x, const Ir *y);

/* linear.c: sums of ints have one spelling: terms in the order of their definition, then the constant. */
Ir *ir_fold_int_sum(IrBuilder *b, const Ir *sum);
/* Whether x <= y + slack follows from constants and the ranges of loops. */
bool ir_proves_at_most(const Ir *x, const Ir *y, int64_t slack);
bool ir_proves_nonnegative(const Ir *x);

#endif
