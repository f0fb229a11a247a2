/* sema/short/discrete/discrete.h: summing out discrete parameters; docs/discrete.md gives the rules.
 *
 * Parameters that meet in a term and have one range form a group, whose joint states are visited by nested
 * loops. Given a group's state, the groups of finer range that it touches are independent, element by
 * element, so their sums nest inside its own: single values, then levels, then rows. Generated quantities
 * then draw each group given those around it. */
#ifndef BMOD_SEMA_SHORT_DISCRETE_DISCRETE_H
#define BMOD_SEMA_SHORT_DISCRETE_DISCRETE_H

#include "sema/short/quote.h"

/* Of one sum with those around it, and of an exact table. */
enum { MAX_STATES = 1000000 };

struct Discrete {
    Symbol *symbol;
    DiscreteSet bit;
    bool is_listed; /* by discrete(values); otherwise it takes a run of ints */
    bool is_binary;
    bool has_moving_support; /* its states cover the supports of all its elements and parents' states */
    bool is_checked_whole;   /* its listed values, since they are used as ints */
    /* In the block form. `state` is a loop's variable, from 1 to `count`; `low` is the first int. */
    Expr *state, *count, *low;
};

struct SumGroup {
    Discretes members; /* each after those that its prior uses */
    DiscreteSet set;
    Place place;
    LIST(const TildeTerm *) terms; /* those that need no inner group, other than the members' priors */
    LIST(SumGroup *) inner;
    /* In the block form: the number of joint states, a vector of their log densities, and one of those. */
    Expr *count, *logs, *log;
};

static inline Span group_span(const SumGroup *group) { return group->members.items[0]->symbol->span; }

/* find.c: steps of the expansion. The first follows roles, and the second supports. */
void find_discretes(Expansion *x);
void group_discretes(Expansion *x);
DiscreteSet discretes_in(const Expansion *x, const Expr *expr);
const TildeTerm *prior_of(const Expansion *x, const Discrete *discrete);

/* listed.c */
bool is_listed_call(const Expr *call);
/* The values (0) or weights (1) of discrete(...), as a vector. */
Expr *listed_argument(Expansion *x, const Place *place, const Expr *call, int position);
/* The vector of those that a listed parameter can take. */
Expr *listed_values(Expansion *x, const Discrete *discrete);
/* A value of a listed parameter, where an int is needed. */
Expr *listed_as_int(Expansion *x, Discrete *discrete, Expr *value);

/* uses.c */
/* As rewrite_stored, but within a sum it gives the value in the current state. */
Expr *rewrite_element(Expansion *x, const Place *place, Symbol *symbol, Expr *const *indices, bool wants_int,
                      Span span);
/* z * p as z ? p : 0, so that the state of 0 costs nothing, even where p is infinite. NULL unless the
 * expression is a product with a parameter of 0 or 1. */
Expr *rewrite_switched(Expansion *x, const Place *place, const Expr *product, bool wants_int);

/* states.c */
/* Counts the states of each summed parameter and group, and refuses too many. */
void count_states(Expansion *x);
/* The value at its `state`. */
Expr *discrete_value(Expansion *x, const Discrete *discrete);
Stmt *loop_over_states(Expansion *x, const Discrete *discrete, StmtList body);

/* density.c */
/* What the term adds at one element of the place. `variate` may be NULL. */
Expr *log_density_of(Expansion *x, const TildeTerm *term, const Place *place, Expr **variate);
/* `total += density`, for a state that may be impossible. */
StmtList add_density(Expansion *x, const TildeTerm *term, Expr *total, Expr *density);

/* nesting.c */
/* Runs `body` at each element of `inner` that lies in the current element of `outer`. Not for two of rows. */
StmtList nest(Expansion *x, const Place *outer, const Place *inner, Span span, StmtList body);
/* The current row of `outer` as a row of `inner`, or 0 if it is not among those. */
Expr *row_among(Expansion *x, const Place *outer, const Place *inner, Span span);

/* sums.c */
void emit_sums(Expansion *x);
/* Declares and fills the group's `logs` for one element of the place, given the groups around it. */
StmtList log_densities(Expansion *x, const SumGroup *group, const Place *place, ExprList *outcomes);

/* change_points.c */
/* Adds the term to all of `logs` in one pass over its rows, if it has the form for that. Else nothing. */
StmtList add_across_change(Expansion *x, const SumGroup *group, const TildeTerm *term);

/* tallies.c */
/* Adds all of one level's rows of the term at once, if it has the form for that. Else nothing. */
StmtList add_by_tallies(Expansion *x, const TildeTerm *term, const Place *level, Expr *total);

/* recover.c */
void emit_recovery(Expansion *x);

/* exact.c */
/* The derived values start at that statement of the generated quantities. */
void emit_exact_table(Expansion *x, int first_derived);

#endif
