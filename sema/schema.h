/* sema/schema.h: the description of a model's data that the loader follows. runtime/data/loader.h gives its
 * layout. */
#ifndef BMOD_SEMA_SCHEMA_H
#define BMOD_SEMA_SCHEMA_H

#include "ast/ast.h"

#include <jansson.h>

/* For a program in the block form, checked or not. */
const char *schema_of_blocks(Arena *arena, const StmtList blocks[BLOCK_COUNT]);

/* Appends to the array `object[key]`, which it makes if need be. Takes over `item`, and returns it. */
json_t *schema_append(json_t *object, const char *key, json_t *item);
void schema_add_bounds(json_t *entry, const Variable *variable);
json_t *schema_declare(json_t *schema, const Variable *variable);
/* Adds the labels of the blocks' outputs, and releases `schema`. */
const char *schema_finish(Arena *arena, json_t *schema, const StmtList blocks[BLOCK_COUNT]);

#endif
