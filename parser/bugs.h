/* parser/bugs.h: the distributions of BUGS and JAGS, for messages. Several have other parameters here, so a
 * new name alone would give a wrong model. */
#ifndef BMOD_PARSER_BUGS_H
#define BMOD_PARSER_BUGS_H

#include "support/arena.h"

/* How to write that distribution in this language; NULL if the name is none of theirs. */
const char *bugs_advice(Arena *arena, const char *name);

#endif
