/* sema/clauses.h: what may follow the distribution of a `~`, to say how its left side was observed: censoring
 * and a weight. They change the likelihood, and not what is predicted. */
#ifndef BMOD_SEMA_CLAUSES_H
#define BMOD_SEMA_CLAUSES_H

#include "sema/sema.h"

/* Where `flag` is 1, the value is only known to be above one limit and at most the other. One may be NULL. */
typedef struct {
    Expr *flag, *above, *at_most;
} Censoring;

typedef struct {
    LIST(Censoring) censorings;
    Expr *weight; /* or NULL */
} Clauses;

static inline bool clauses_exist(Clauses clauses) { return clauses.censorings.count || clauses.weight; }

/* Reports those that are unknown, repeated or have the wrong number of arguments. A limit that is left out
 * becomes a copy of the left side. */
bool clauses_complete(Checker *checker, Stmt *tilde);
/* Of a statement that is complete. */
Clauses clauses_of(Arena *arena, const Stmt *tilde);

/* These give unchecked expressions. `exact` is the statement's log density, with its truncation, and ends
 * up as the last operand of the result's last operand, and so on. */
Expr *clauses_log_likelihood(Checker *checker, const Stmt *tilde, Expr *exact);
/* What a part of a density, such as a Jacobian, adds to that: nothing in a censored row. */
Expr *clauses_density_part(Arena *arena, const Stmt *tilde, Expr *part);
/* Whether the row is censored. */
Expr *clauses_censor(Arena *arena, const Stmt *tilde);

/* The likelihood calls this function, which gives 0. With 1 in its place, it is that of simulated outcomes:
 * a row is censored only if its value falls within its limits, and each row that has a weight counts once. */
#define IS_SIMULATED "outcomes_are_simulated"

#endif
