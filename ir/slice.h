/* ir/slice.h: the part of a function that some of its values need, without the function's effects. */
#ifndef BMOD_IR_SLICE_H
#define BMOD_IR_SLICE_H

#include "ir/build.h"

/* A function that has not yet been optimised, and what in it follows from its first argument. */
typedef struct {
    IrModule *module;
    IrBlock *function;
    IrMap uses, varying;
} IrSlicer;

typedef struct {
    const IrSlicer *of;
    IrList members;
    IrMap set;
    IrMap copies, block_copies; /* by the original's id, after ir_slice_copy */
} IrSlice;

IrSlicer ir_slicer(IrModule *module, IrBlock *function);
bool ir_slicer_varies(const IrSlicer *slicer, const Ir *value);
/* Whether the argument decides if, or how often, the block runs. */
bool ir_slicer_block_varies(const IrSlicer *slicer, const IrBlock *block);

/* Adds a value, which may be NULL, and all that it needs. */
void ir_slice_add(IrSlice *slice, Ir *value);
/* Whether it calls nothing, and touches the same memory whatever the argument. Then one successful run of the
 * whole function shows that the slice needs none of its checks. */
bool ir_slice_stands_alone(const IrSlice *slice);

void ir_slice_copy(IrSlice *slice, IrBlock *to);
/* What stands for a value in the latest copy. */
Ir *ir_slice_copy_of(const IrSlice *slice, Ir *value);

#endif
