/* sema/refusals.h: the functions of Stan that are refused by name. */
#ifndef BMOD_SEMA_REFUSALS_H
#define BMOD_SEMA_REFUSALS_H

typedef struct {
    const char *subject;     /* with its verb */
    const char *advice;      /* or NULL */
    const char *patterns[8]; /* as the shell has them; the unused ones are NULL */
} RefusedFamily;

/* Ends with one that has no subject. */
extern const RefusedFamily refused_families[];

/* NULL if there is none. */
const RefusedFamily *refused_family_of(const char *function_name);

#endif
