/* ir/piece.h: statements moved into a function of their own. Its one argument is a frame of 8-byte slots,
 * through which all values pass. */
#ifndef BMOD_IR_PIECE_H
#define BMOD_IR_PIECE_H

#include "ir/build.h"

/* Appends a function that is a piece of function `of`. It begins with its frame, which is returned. */
Ir *ir_add_piece(IrModule *module, int of);
/* Calls the piece that was added last. The first of `buffers` is the frame. */
Ir *ir_call_last_piece(IrBuilder *b, Ir *const *buffers, int n_buffers);

/* Takes room for a value from a frame that has `*n_slots` so far, and returns its first slot. */
int64_t ir_take_slots(const IrModule *module, int64_t *n_slots, const Ir *value);
/* With no frame, these use the model's state. Of a cell, the content is saved, and restored to a new one. */
void ir_save(IrBuilder *b, Ir *frame, int64_t slot, Ir *value);
Ir *ir_restore(IrBuilder *b, Ir *frame, int64_t slot, const Ir *like);

#endif
