/* runtime/sampler/whitening/tape.h: the density as a list of scalar operations, with the data filled in. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_TAPE_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_TAPE_H

#include "abi/trace.h"
#include "runtime/instance.h"

/* With operands a and b, and the constant c. */
typedef enum {
    BMOD_TAPE_INPUT,    /* the coordinate that has this record's number */
    BMOD_TAPE_TARGET,   /* a is added to the log density */
    BMOD_TAPE_SCALE,    /* c a */
    BMOD_TAPE_SHIFT,    /* c + a */
    BMOD_TAPE_RESIDUAL, /* c - a, as an outcome less its mean is written */
    BMOD_TAPE_ADD,
    BMOD_TAPE_MULTIPLY,
    BMOD_TAPE_FUNCTION, /* of a */
    BMOD_TAPE_OTHER,    /* some function of a and b */
} BmodTapeOp;

typedef struct {
    uint8_t op, function;
    int a, b; /* earlier records, or -1 */
    double constant, value;
} BmodRecord;

typedef struct BmodTape {
    BmodRecord *records; /* for free() */
    int count, capacity;
    bool is_full;
    int last_reciprocal;
} BmodTape;

/* At a point that depends on the model and its data alone. It has no records if the density cannot be traced,
 * or is too long. */
BmodTape bmod_record_density(const BmodInstance *instance);

#endif
