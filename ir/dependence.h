/* ir/dependence.h: which values and buffers follow from some sources, through operands, branches and memory.
 * What is a source, and what stops the spread, is each caller's own rule. */
#ifndef BMOD_IR_DEPENDENCE_H
#define BMOD_IR_DEPENDENCE_H

#include "ir/ir.h"

/* How the dependence arrives at an instruction, if at all. */
typedef struct {
    bool by_operand;
    bool by_control; /* it decides whether, or how often, the instruction runs */
} IrArrival;

typedef struct IrDependence IrDependence;
struct IrDependence {
    /* Whether the instruction is one of `values`. It may look at those that are known so far. */
    bool (*depends)(const IrDependence *dependence, Ir *it, IrArrival arrival);
    /* Whether an instruction that is dependent or controlled passes that on to a buffer among its operands.
     * If NULL, every instruction that writes does. */
    bool (*spreads_to)(const IrDependence *dependence, Ir *it, const Ir *buffer);
    const void *context; /* for those two */

    IrMap values;     /* the result, which may hold some sources beforehand */
    IrMap controlled; /* the instructions at which it arrives by control */
};

/* Adds to `values` and `controlled` until nothing more in the block follows. */
void ir_follow_dependence(Arena *arena, IrDependence *dependence, IrBlock *block);

#endif
