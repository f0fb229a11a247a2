/* ir/access.h: which buffers a piece of code touches, and how. */
#ifndef BMOD_IR_ACCESS_H
#define BMOD_IR_ACCESS_H

#include "ir/ir.h"

/* Whether an instruction may read, or change, the content of its buffer operands. Adding to an element is
 * not counted as reading it. */
bool ir_reads(const Ir *instruction);
bool ir_writes(const Ir *instruction);
/* The same for one of those operands. */
bool ir_writes_to(const Ir *instruction, const Ir *buffer);

/* An index that is a loop's iteration plus `base` (or NULL) plus `constant`, the same in every iteration. */
typedef struct {
    const Ir *base;
    int64_t constant;
} IrShift;

bool ir_is_shifted_iteration(const Ir *index, const Ir *loop, IrShift *shift);

typedef struct {
    Ir *buffer;
    bool is_read, is_stored, is_accumulated;
    /* For a loop: bit d is set if every access has the same shifted iteration as index d, so that each
     * iteration has its own part of the buffer. */
    unsigned own_dimensions;
    IrShift shifts[IR_MAX_RANK];
} IrAccess;

typedef struct {
    LIST(IrAccess *) list; /* of the buffers that are declared outside the statement */
    IrMap by_buffer;
    bool has_runtime_call, has_check, has_inner_loop;
} IrAccesses;

IrAccesses ir_accesses(Arena *arena, Ir *statement);
static inline bool ir_access_writes(const IrAccess *access) {
    return access->is_stored || access->is_accumulated;
}
/* Whether the order of the accesses matters, as it does not for additions alone. */
static inline bool ir_access_is_ordered(const IrAccess *access) {
    return access->is_stored || (access->is_accumulated && access->is_read);
}
bool ir_writes_outside(const IrAccesses *accesses);
/* Whether a loop's iterations may run in any order, up to the rounding of sums. */
bool ir_is_parallel(const IrAccesses *of_loop);

/* Numbers a function, and maps each buffer to the IrList of instructions that touch it, in order. */
IrMap ir_buffer_uses(Arena *arena, IrBlock *function);
/* The position of the last write to a buffer, or 0. */
int ir_last_write(const IrMap *uses, const Ir *buffer);

/* Whether an access is within its buffer (or its padding) wherever its indices are defined, so that it may
 * be moved past the checks and branches that guard it. */
bool ir_is_always_in_bounds(const Ir *access);
/* Whether it is a check that later accesses may rely on to be within their buffers. */
bool ir_is_index_check(const Ir *instruction);

#endif
