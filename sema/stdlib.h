/* sema/stdlib.h: the text of stdlib/, which the build embeds. */
#ifndef BMOD_SEMA_STDLIB_H
#define BMOD_SEMA_STDLIB_H

#include "support/diag.h"

/* Ends with an entry whose name is NULL. */
extern const Source stdlib_sources[];

#endif
