#include "sema/schema.h"

#include "ast/types.h"

#include <math.h>

static SchemaExtent extent_of(const Expr *expr) {
    if (!expr) return (SchemaExtent){.kind = EXTENT_ABSENT};
    if (expr->kind == EXPR_NAME) return (SchemaExtent){EXTENT_NAME, .name = expr->text};
    if (expr->kind == EXPR_INT) return (SchemaExtent){EXTENT_INT, .number = (double)expr->int_value};
    if (expr->kind == EXPR_REAL && isfinite(expr->real_value))
        return (SchemaExtent){EXTENT_REAL, .number = expr->real_value};
    return (SchemaExtent){.kind = EXTENT_EXPRESSION};
}

static SchemaSizes sizes_of(Arena *arena, const Variable *variable) {
    SchemaSizes sizes = {0};
    LIST_EACH (size, variable->sizes) LIST_PUSH(arena, sizes, extent_of(*size));
    return sizes;
}

SchemaBounds schema_bounds(const Variable *variable) {
    return (SchemaBounds){extent_of(variable->lower), extent_of(variable->upper)};
}

/* Each member of a tuple is read as an array of its own, whose first sizes are `outer`. */
static void declare_within(Arena *arena, BmodSchema *schema, const Variable *variable, SchemaSizes outer) {
    SchemaSizes sizes = {0};
    LIST_EACH (size, outer) LIST_PUSH(arena, sizes, *size);
    LIST_EACH (size, variable->sizes) LIST_PUSH(arena, sizes, extent_of(*size));
    if (variable->type.is_complex)
        LIST_PUSH(arena, sizes, ((SchemaExtent){EXTENT_INT, .number = N_COMPLEX_PARTS}));
    LIST_EACH (member, variable->members) declare_within(arena, schema, *member, sizes);
    if (variable->members.count) return;
    const SchemaDeclared declared = {variable->name, sizes, .is_int = variable->type.base == BASE_INT,
                                     .bounds = schema_bounds(variable)};
    LIST_PUSH(arena, schema->declared, declared);
}

void schema_declare(Arena *arena, BmodSchema *schema, const Variable *variable) {
    declare_within(arena, schema, variable, (SchemaSizes){0});
}

void schema_add_outputs(Arena *arena, BmodSchema *schema, const StmtList blocks[BLOCK_COUNT]) {
    static const BlockKind outputs[] = {BLOCK_PARAMETERS, BLOCK_TRANSFORMED_PARAMETERS,
                                        BLOCK_GENERATED_QUANTITIES};
    for (int b = 0; b < COUNT_OF(outputs); b++) {
        for (int i = 0; i < blocks[outputs[b]].count; i++) {
            const Stmt *stmt = blocks[outputs[b]].items[i];
            if (stmt->kind == STMT_DECLARE && stmt->variable->sizes.count &&
                !type_has_parts(stmt->variable->type))
                LIST_PUSH(arena, schema->outputs,
                          ((SchemaOutput){stmt->variable->name, sizes_of(arena, stmt->variable)}));
        }
    }
}

BmodSchema *schema_of_blocks(Arena *arena, const StmtList blocks[BLOCK_COUNT]) {
    BmodSchema *schema = ARENA_NEW(arena, BmodSchema);
    for (int i = 0; i < blocks[BLOCK_DATA].count; i++) {
        const Stmt *stmt = blocks[BLOCK_DATA].items[i];
        if (stmt->kind == STMT_DECLARE) schema_declare(arena, schema, stmt->variable);
    }
    schema_add_outputs(arena, schema, blocks);
    return schema;
}
