/* Which of a short-form model's columns are predictors, and how it reads each. */
#include "analysis/study/grid.h"

#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

bool data_observes(const BmodData *data, const char *name) {
    const SchemaColumn *column = schema_column(data->schema, name);
    return column && column->is_observed;
}

bool data_imputes(const BmodData *data, const char *name) {
    LIST_EACH (frame, data->schema->frames) {
        if (frame->lacks && (!name || !strcmp(frame->lacks, name))) return true;
    }
    return false;
}

bool data_lags(const BmodData *data, const char *name) {
    LIST_EACH (entry, data->schema->variables) {
        if (entry->lag.steps && (!name || bmod_same_word(entry->column, name))) return true;
    }
    return false;
}

static bool only_qualifies(const BmodData *data, const char *name) {
    const SchemaColumn *column = schema_column(data->schema, name);
    return column && column->only_qualifies;
}

BmodWords data_predictors(Arena *arena, const BmodData *data) {
    TextSet names = {0};
    LIST_EACH (frame, data->schema->frames) {
        LIST_EACH (column, frame->columns) {
            const Want *want = want_named(data, *column);
            if (schema_predicts(data->schema, frame) && !data_observes(data, want->name) &&
                !only_qualifies(data, want->name) && want->found.count && want->found.items[0]->table)
                text_set_put(arena, &names, want->name);
        }
    }
    const Want *row = want_of_row(data);
    if (row && row->found.count && row->found.items[0]->table) text_set_put(arena, &names, row->name);
    return (BmodWords){names.list.items, names.list.count};
}

BmodWords data_level_predictors(Arena *arena, const BmodData *data) {
    BmodWords names = {0};
    LIST_EACH (entry, data->schema->variables) {
        const char *column = entry->column;
        if (entry->by.count && column && !bmod_has_word(&names, column) && !data_observes(data, column))
            LIST_PUSH(arena, names, column);
    }
    return names;
}

const TextSet *predictor_levels(const BmodData *data, const char *name) {
    const Want *want = want_named(data, name);
    BmodError reported_in_fitting;
    return want->mode == READ_TEXT ? levels_of(data->arena, want->found.items, 1, &reported_in_fitting)
                                   : NULL;
}

bool predictor_is_int(const BmodData *data, const TypedModel *model, const char *column) {
    if (want_named(data, column) == want_of_row(data)) return true;
    LIST_EACH (entry, data->schema->variables) {
        if (!bmod_same_word(entry->column, column) || entry->as != AS_NUMBER) continue;
        for (int i = 0; i < model->blocks[BLOCK_DATA].count; i++) {
            const Variable *variable = model->blocks[BLOCK_DATA].items[i]->variable;
            if (!strcmp(variable->name, entry->name) && variable->type.base == BASE_INT) return true;
        }
    }
    return false;
}

bool predictor_is_matched(const BmodData *data, const char *name, bool and_nothing_else) {
    const SchemaColumn *column = schema_column(data->schema, name);
    return column && (and_nothing_else ? column->is_only_matched : column->is_matched);
}
