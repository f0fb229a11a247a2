/* ast/comparisons.h: comparisons as people write them, where Stan's grammar reads something else. Each
 * function looks at one node of a parsed tree, whose spans tell where parentheses stood. */
#ifndef BMOD_AST_COMPARISONS_H
#define BMOD_AST_COMPARISONS_H

#include "ast/ast.h"

static inline bool operator_compares(Operator op) { return op >= OPERATOR_EQ && op <= OPERATOR_GE; }

/* Whether it is `a < b < c` or `a == b == c`, which the grammar reads as comparing c with 0 or 1. */
bool comparison_is_chain(const Expr *expr);

/* Makes a chain both of its comparisons, and `!a == b` the negation of one. Returns whether it changed the
 * node. Apply it to a node before its operands. */
bool comparison_unchain(Arena *arena, Expr *expr);

/* For a slip such as `k == 1 || 2`, a sentence that gives the right spelling; else NULL. */
const char *comparison_slip(Arena *arena, const Expr *expr);

#endif
