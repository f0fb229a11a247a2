/* sema/questions/variate.h: the variable of which a density's variate is a part, or a transform. */
#ifndef BMOD_SEMA_QUESTIONS_VARIATE_H
#define BMOD_SEMA_QUESTIONS_VARIATE_H

#include "sema/questions/flow.h"

typedef struct {
    Expr *written;          /* log(y[n]) */
    Expr *raw;              /* y[n]: elements of the anchor, one for each of `written`; or NULL */
    const Variable *anchor; /* y: a top-level datum or parameter; NULL if `raw` is */
    bool is_invertible;     /* `written` is `raw`, or a monotone function of it alone */
    bool is_argument;       /* see monotone_in */
    bool is_tail;           /* of a tail probability, not of a density */
    Expr *presence;         /* if not NULL, the variate exists only where this holds */
} Variate;

Variate variate_of(Expr *written);
/* The same for an argument of a distribution in which all but `part` is data. These may differ by row, but it
 * is invertible only if it is monotone wherever it is defined. */
Variate monotone_in(Expr *argument, Expr *part);

/* Whether a density of it needs a Jacobian to be one of `raw`. */
bool variate_is_rescaled(const Variate *variate);

/* The first index that `raw` gives the anchor, or NULL. */
const Expr *variate_row(const Variate *variate);
/* Whether `raw` lies in one row of the anchor, as y[n] and Y[n, 1:2] do. */
bool variate_is_one_row(const Variate *variate);

/* For an invertible variate, at one element: log |d written / d raw|, or NULL where they are the same. */
Expr *variate_log_slope(Arena *arena, const Variate *variate, const Expr *raw);
/* The raw value that gives this written one; NaN if there is none. */
Expr *variate_inverse(Arena *arena, const Variate *variate, Expr *written);

/* A copy of `expr` in which the node `part`, and no other like it, is a copy of `replacement`. */
Expr *expr_replacing(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement);

#endif
