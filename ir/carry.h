/* ir/carry.h: bringing the values of one statement into a mirror of its loops and branches that runs later.
 *
 * The reverse sweep needs the forward sweep's values, and the density needs those that `prepare` computed.
 * Each is either computed again or kept in a table with an element per iteration. Tables are allocated
 * beforehand where every trip count is known, and otherwise grow. */
#ifndef BMOD_IR_CARRY_H
#define BMOD_IR_CARRY_H

#include "ir/build.h"

typedef struct Carrier Carrier;

struct Carrier {
    IrModule *module;
    Ir *root;          /* the source statement; tables are allocated before it */
    const IrMap *uses; /* from ir_buffer_uses */
    /* Whether a value is better computed again from its operands. Never asked about buffers or loops. */
    bool (*recomputes)(const Carrier *carrier, const Ir *value);
    /* Leave out of a table the loops that its value does not depend on. It is then stored to repeatedly. */
    bool shares_elements;

    IrBlock *current; /* the mirror block being appended to; each one around it ends with the open region */
    IrMap carried, mirrors, ragged_loops;
};

/* Starts the mirror of a source block, and makes it current. `region` mirrors the block's owner. */
void carry_enter(Carrier *carrier, const IrBlock *source, const Ir *region, IrBlock *mirror);
IrBlock *carry_mirror(const Carrier *carrier, const IrBlock *source);

Ir *carry_value(Carrier *carrier, Ir *value);
/* Moves a statement of the source to the end of the current mirror, and carries the values that it uses. */
void carry_statement(Carrier *carrier, Ir *statement);
/* How many times a FOR or a WHILE ran. */
Ir *carry_trip_count(Carrier *carrier, Ir *loop);

/* Whether a value is at hand in the mirror at no further cost. */
bool carry_has(const Carrier *carrier, const Ir *value);
/* Whether a load would give the same value if it were done after the whole function. */
bool carry_load_is_settled(const Carrier *carrier, const Ir *load);
/* A policy for `recomputes`. */
bool carry_is_quick_to_recompute(const Carrier *carrier, const Ir *value);

#endif
