/* sema/schema.h: declarations as the schema describes them. */
#ifndef BMOD_SEMA_SCHEMA_H
#define BMOD_SEMA_SCHEMA_H

#include "abi/schema.h"
#include "ast/ast.h"

SchemaBounds schema_bounds(const Variable *variable);
void schema_declare(Arena *arena, BmodSchema *schema, const Variable *variable);
void schema_add_outputs(Arena *arena, BmodSchema *schema, const StmtList blocks[BLOCK_COUNT]);

/* For a program in the block form, checked or not. */
BmodSchema *schema_of_blocks(Arena *arena, const StmtList blocks[BLOCK_COUNT]);

#endif
