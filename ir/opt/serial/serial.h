/* ir/opt/serial/serial.h: the parts of a loop whose iterations depend on each other. */
#ifndef BMOD_IR_OPT_SERIAL_SERIAL_H
#define BMOD_IR_OPT_SERIAL_SERIAL_H

#include "ir/opt/passes.h"

/* Sets of the statements of the loop's body. */
typedef struct {
    IrModule *module;
    Ir *loop;
    IrList carried;   /* the buffers that one iteration leaves to the next */
    IrMap leading;    /* what those depend on */
    IrMap following;  /* what depends on those. The recurrence itself is in both. */
    IrMap not_before; /* all but what the recurrence waits for */
} Dependence;

/* dependence.c. False if there is no recurrence, or if the statements must stay together. */
bool find_dependence(IrModule *module, Ir *loop, Dependence *dependence);
/* Moves some statements to a second loop, just after the first, and returns that. Unless it will run in
 * lanes, it computes nothing again that the first can leave in a table. */
Ir *split_loop(IrModule *module, Ir *loop, const IrMap *later, bool will_have_lanes);

/* scan.c. False, with nothing changed, unless the recurrence is x = a x + u. */
bool replace_by_scan(const Dependence *dependence);

#endif
