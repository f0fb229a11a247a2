#include "sema/schema.h"

#include <math.h>
#include <stdlib.h>

json_t *schema_append(json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
    return item;
}

static json_t *describe_extent(const Expr *expr) {
    if (expr->kind == EXPR_NAME) return json_string(expr->text);
    if (expr->kind == EXPR_REAL && isfinite(expr->real_value)) return json_real(expr->real_value);
    return expr->kind == EXPR_INT ? json_integer(expr->int_value) : json_null();
}

static json_t *describe_sizes(const Variable *variable) {
    json_t *sizes = json_array();
    for (int i = 0; i < variable->sizes.count; i++)
        json_array_append_new(sizes, describe_extent(variable->sizes.items[i]));
    return sizes;
}

void schema_add_bounds(json_t *entry, const Variable *variable) {
    if (variable->lower) json_object_set_new(entry, "lower", describe_extent(variable->lower));
    if (variable->upper) json_object_set_new(entry, "upper", describe_extent(variable->upper));
}

json_t *schema_declare(json_t *schema, const Variable *variable) {
    json_t *entry = json_pack("{ss so}", "name", variable->name, "sizes", describe_sizes(variable));
    if (variable->type.base == BASE_INT) json_object_set_new(entry, "int", json_true());
    schema_add_bounds(entry, variable);
    return schema_append(schema, "declared", entry);
}

const char *schema_finish(Arena *arena, json_t *schema, const StmtList blocks[BLOCK_COUNT]) {
    static const BlockKind outputs[] = {BLOCK_PARAMETERS, BLOCK_TRANSFORMED_PARAMETERS,
                                        BLOCK_GENERATED_QUANTITIES};
    json_t *labels = json_object();
    for (int b = 0; b < COUNT_OF(outputs); b++) {
        for (int i = 0; i < blocks[outputs[b]].count; i++) {
            const Stmt *stmt = blocks[outputs[b]].items[i];
            if (stmt->kind == STMT_DECLARE && stmt->variable->sizes.count)
                json_object_set_new(labels, stmt->variable->name, describe_sizes(stmt->variable));
        }
    }
    json_object_set_new(schema, "labels", labels);
    char *text = json_dumps(schema, JSON_COMPACT);
    const char *copy = arena_printf(arena, "%s", text ? text : "");
    free(text);
    json_decref(schema);
    return copy;
}

const char *schema_of_blocks(Arena *arena, const StmtList blocks[BLOCK_COUNT]) {
    json_t *schema = json_object();
    for (int i = 0; i < blocks[BLOCK_DATA].count; i++) {
        const Stmt *stmt = blocks[BLOCK_DATA].items[i];
        if (stmt->kind == STMT_DECLARE) schema_declare(schema, stmt->variable);
    }
    return schema_finish(arena, schema, blocks);
}
