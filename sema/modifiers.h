/* sema/modifiers.h: distributions that are made from another, by the patterns of stdlib/modifiers.bmod.
 * `hurdle(poisson(lambda), hu)` is a call with two arguments of the distribution named "hurdle(poisson)",
 * which joins the library when it is first looked up. */
#ifndef BMOD_SEMA_MODIFIERS_H
#define BMOD_SEMA_MODIFIERS_H

#include "sema/sema.h"

/* Makes the right side of a `~` that call, if it is such a distribution. False if an error was added. */
bool modifier_flatten(Checker *checker, Expr *call);

/* Whether an item of the library with that name is a pattern. */
bool modifier_is_pattern(const char *name);

/* A function's name, such as "hurdle(poisson)_lpmf", in its parts. */
typedef struct {
    const char *distribution; /* "hurdle(poisson)" */
    const char *pattern;      /* "hurdle__COUNTS" */
    const char *ending;       /* "_lpmf" */
    const Distribution *base;
} Modified;

/* False unless it is the name of such a function. */
bool modifier_read_name(Checker *checker, const char *name, Modified *modified);
/* The text of a pattern's item for that base. NULL if it is a function that calls one that the base lacks. */
const char *modifier_fill(Checker *checker, const Modified *modified, const char *text, bool is_distribution);
/* Gives the parsed distribution the base's trials, and takes away the members that the base lacks. */
void modifier_inherit(const Modified *modified, Distribution *distribution);

#endif
