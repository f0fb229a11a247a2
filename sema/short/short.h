/* sema/short/short.h: the short form, expanded into an unchecked program in the block form and a schema that
 * makes its data from tables. Only the source is consulted, never the data. Spans point at the user's text.
 * docs/short-form.md gives the rules. */
#ifndef BMOD_SEMA_SHORT_SHORT_H
#define BMOD_SEMA_SHORT_SHORT_H

#include "sema/sema.h"

/* Fills in the model's blocks, schema and names. False if errors were added. */
bool short_expand(TypedModel *model, StmtList statements, Summing summing);

/* A per-row value is written out at each use, so a fault in it would be reported as often. */
void short_drop_repeated_diags(Diags *diags);

#endif
