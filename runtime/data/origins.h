/* runtime/data/origins.h: the parts of a model's run-time messages that only the data can supply.
 * abi/model.h describes the directives that ask for them. */
#ifndef BMOD_RUNTIME_DATA_ORIGINS_H
#define BMOD_RUNTIME_DATA_ORIGINS_H

#include "runtime/data/data.h"
#include "support/arena.h"

static inline bool bmod_is_directive_sign(char sign) { return sign == '#' || sign == '=' || sign == '@'; }

/* The text for the directive at `*format`, which is moved past it. `data` may be NULL. */
const char *bmod_data_directive(Arena *arena, const BmodData *data, const char **format, double position);

#endif
