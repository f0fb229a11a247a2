/* sema/describe.h: shapes and supports in words, for both forms. */
#ifndef BMOD_SEMA_DESCRIBE_H
#define BMOD_SEMA_DESCRIBE_H

#include "sema/sema.h"

/* Such as "array[N] vector[3]". `sizes` may be empty. */
const char *shape_text(Arena *arena, Type type, ExprList sizes);
/* Such as "[0, inf)". Either bound may be NULL. */
const char *support_text(Arena *arena, const Expr *lower, const Expr *upper);

/* Fills in the names of a checked model in the block form. */
void describe_blocks(Arena *arena, TypedModel *model);

#endif
