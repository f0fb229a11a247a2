/* runtime/data/origins.h: the parts of a model's run-time messages that only the data can supply.
 *
 * In a format of bmod_rt_fail, a directive is "{", a sign, names that each end in a newline, and one more
 * newline. It takes an argument, a position from 1. The signs are:
 * - '#': the name is a size. Shows the position, and its label if it has one: 2 ('control').
 * - '=': the same, but the label alone if there is one.
 * - '@': the names are variables. Shows where their values at that position come from, and what they are:
 *   " (d.csv, row 5: y = -3, x = 2)". */
#ifndef BMOD_RUNTIME_DATA_ORIGINS_H
#define BMOD_RUNTIME_DATA_ORIGINS_H

#include "runtime/data/data.h"
#include "support/arena.h"

static inline bool bmod_is_directive_sign(char sign) { return sign == '#' || sign == '=' || sign == '@'; }

/* The text for the directive at `*format`, which is moved past it. `data` may be NULL. */
const char *bmod_data_directive(Arena *arena, const BmodData *data, const char **format, double position);

#endif
