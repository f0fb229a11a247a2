/* sema/questions/restate.h: a model's densities of data, rewritten in place so that fits can be compared. A
 * density has the units of its outcome and a probability has none, so the one cannot be set against the
 * other. */
#ifndef BMOD_SEMA_QUESTIONS_RESTATE_H
#define BMOD_SEMA_QUESTIONS_RESTATE_H

#include "sema/sema.h"
#include "support/error.h"

/* An outcome whose values are whole numbers. Each stands for all that round to it. */
typedef struct {
    const char *outcome;    /* as outcome_name gives it */
    double lowest, highest; /* these also stand for all beyond them; may be infinite */
} Rounding;

typedef LIST(Rounding) Roundings;

typedef enum {
    /* The densities of those outcomes become the probabilities of their intervals. */
    RESTATE_ROUNDED,
    /* They stay, but get no Jacobian, which may be infinite and does not move the posterior. */
    RESTATE_UNSCALED,
    /* As the first; and each density that is left becomes DENSITY_MARK for each number that it is of. */
    RESTATE_MARKED,
} Restatement;

/* density_mark() of stdlib/measures.bmod. */
#define DENSITY_MARK 1e12

/* After a failure, which names the line, the model is of no further use. */
bool model_restate(Arena *arena, TypedModel *model, Restatement how, Roundings roundings, BmodError *error);

#endif
