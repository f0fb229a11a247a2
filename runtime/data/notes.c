/* What a user should hear of the values in the files: how formatted ones were read, and which may be codes.
 */
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"
#include "runtime/data/missing.h"

#include <inttypes.h>

static bool is_read_as_numbers(const BmodData *data, const Want *want) {
    LIST_EACH (entry, data->schema->variables) {
        if (entry->column && !strcmp(entry->column, want->name) && entry->as == AS_NUMBER) return true;
    }
    const DataVariable *variable = variable_named(data, want->name);
    return schema_declared(data->schema, want->name) && variable && !variable->is_coded;
}

const Column *want_numbers(const BmodData *data, const Want *want, const Column *column) {
    BmodError reported_in_loading;
    if (column->texts.list.count && !is_read_as_numbers(data, want)) return NULL;
    return column_as_numbers(data->arena, column, NULL, &reported_in_loading);
}

static void note_likely_code(BmodData *data, const Want *want, const Column *column) {
    const Want *fitted = data->fitted ? want_named(data->fitted, want->name) : NULL;
    const Column *usual = fitted && fitted->found.count ? fitted->found.items[0] : NULL;
    const int64_t index = column_likely_code(column, usual && usual->rank == 1 ? usual : NULL);
    if (index < 0) return;
    const char *shown = cell_shown(data->arena, column, index);
    const bool is_plain = !strpbrk(column->name, " '\"()$&;<>|*");
    add_note(data,
             "%s, row %" PRId64 ": %s is %s, unlike its other values. If that is a code for a missing value, "
             "declare it with --na %s=%s.",
             column->path, table_file_row(column->table, index), text_shown(data->arena, column->name), shown,
             is_plain ? column->name : text_shown(data->arena, column->name), shown);
}

/* A code in the JSON of a block-form program is more likely that program's own device. */
static void note_column(BmodData *data, const Want *want, const Column *column) {
    const Column *numbers = want_numbers(data, want, column);
    if (numbers && numbers->written.example)
        add_note(data, "%s: %s is read as numbers, so that %s is %.15g.", column->path,
                 text_shown(data->arena, column->name), text_shown(data->arena, numbers->written.example),
                 numbers->written.value);
    if (column->rank == 1 && column->table &&
        (column->table->is_csv || (!data->fitted && schema_column(data->schema, want->name))))
        note_likely_code(data, want, numbers ? numbers : column);
}

void notes_on_values(BmodData *data) {
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        for (int k = 0; k < want->found.count && !want->is_row; k++) {
            const Column *column = want->found.items[k];
            if (!column->parts.count) note_column(data, want, column);
            for (int p = 0; p < column->parts.count; p++) note_column(data, want, column->parts.items[p]);
        }
    }
}
