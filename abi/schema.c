#include "abi/schema.h"

#include <string.h>

/* Every kind of entry starts with the text that it is known by. */
static void *find(void *entries, int count, size_t size, const char *key) {
    for (int i = 0; key && i < count; i++) {
        void *entry = (char *)entries + (size_t)i * size;
        if (!strcmp(*(const char **)entry, key)) return entry;
    }
    return NULL;
}

#define FIND(list, key) find((list).items, (list).count, sizeof *(list).items, key)

SchemaDeclared *schema_declared(const BmodSchema *schema, const char *name) {
    return FIND(schema->declared, name);
}

const SchemaColumn *schema_column(const BmodSchema *schema, const char *name) {
    return FIND(schema->columns, name);
}

const SchemaVariable *schema_variable(const BmodSchema *schema, const char *name) {
    return FIND(schema->variables, name);
}

const SchemaOutput *schema_output(const BmodSchema *schema, const char *name) {
    return FIND(schema->outputs, name);
}

const SchemaTabulated *schema_tabulated(const BmodSchema *schema, const char *name) {
    return FIND(schema->exact.outputs, name);
}

const SchemaFactor *schema_factor(const BmodSchema *schema, const char *size) {
    return FIND(schema->factors, size);
}

const SchemaFrame *schema_frame(const BmodSchema *schema, const char *size) {
    return FIND(schema->frames, size);
}

const SchemaFactor *schema_factor_of(const BmodSchema *schema, const char *column) {
    LIST_EACH (factor, schema->factors)
        if (bmod_has_word(&factor->columns, column)) return factor;
    return NULL;
}

const SchemaFrame *schema_frame_of(const BmodSchema *schema, const SchemaVariable *variable) {
    return variable && variable->frame != SCHEMA_NO_FRAME ? &schema->frames.items[variable->frame] : NULL;
}

const char *schema_source_of(const BmodSchema *schema, const char *name) {
    const SchemaVariable *variable = schema_variable(schema, name);
    return variable && variable->column ? variable->column : name;
}

bool schema_predicts(const BmodSchema *schema, const SchemaFrame *frame) {
    LIST_EACH (other, schema->frames)
        if (other->observes && other->group == frame->group)
            return !frame->reduces && !frame->lacks && !frame->is_distinct;
    return false;
}

const SchemaVariable *schema_laid_out(const BmodSchema *schema, const SchemaFrame *frame, SchemaLayout as,
                                      const char *column) {
    LIST_EACH (entry, schema->variables)
        if (frame && entry->as == as && schema_frame_of(schema, entry) == frame &&
            (!column || bmod_same_word(entry->column, column)))
            return entry;
    return NULL;
}

bool schema_same_lag(const SchemaLag *a, const SchemaLag *b) {
    bool is_same = a->steps == b->steps && a->is_residual == b->is_residual &&
                   a->groups.count == b->groups.count &&
                   (a->time == b->time || bmod_same_word(a->time, b->time));
    LIST_EACH (group, a->groups) is_same &= bmod_has_word(&b->groups, *group);
    return is_same;
}
