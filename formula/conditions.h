/* formula/conditions.h: conditions that are written as in mathematics or in speech, which R refuses or reads
 * in another way. Both functions look at one operator with two operands. */
#ifndef BMOD_FORMULA_CONDITIONS_H
#define BMOD_FORMULA_CONDITIONS_H

#include "formula/syntax.h"

/* For `k == 1 | 2` and the like: what is wrong, and the right spelling. Else NULL. */
const char *condition_slip(Arena *arena, const Node *node);

/* `0 < x < 1` as `0 < x & x < 1`, and `||` and `&&` as `|` and `&`. Any other node as it is. */
const Node *condition_as_meant(Arena *arena, const Node *node);

#endif
