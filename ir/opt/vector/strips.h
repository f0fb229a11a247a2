/* ir/opt/vector/strips.h: where the body of a loop over vectors is divided into steps (see strips.c). */
#ifndef BMOD_IR_OPT_VECTOR_STRIPS_H
#define BMOD_IR_OPT_VECTOR_STRIPS_H

#include "ir/opt/passes.h"

typedef struct {
    Ir *loop;
    IrAccesses accesses;
    IrMap starts;     /* statements that begin a step */
    IrMap entered;    /* inner loops and branches whose bodies are divided in turn */
    IrMap recomputed; /* values that a later step gets as cheaply from their operands as from a table */
} Steps;

/* False if the loop is best left whole. */
bool find_steps(IrModule *module, Ir *loop, Steps *steps);

#endif
