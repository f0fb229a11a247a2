/* The data as used, in the layout that json_reader.c describes. */
#include "runtime/data/loader.h"

#include <inttypes.h>
#include <jansson.h>

enum { CELLS_PER_BATCH = 256 };

typedef struct {
    FILE *out;
    const DataVariable *variable;
    int64_t width, next;
    bool has_member;
    LIST(const Table *) tables; /* in the order met */
} Writer;

static void write_text(FILE *out, const char *text) {
    json_t *string = json_string(text);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
}

static void write_key(Writer *writer, const char *key) {
    fputs(writer->has_member ? ",\n" : "\n", writer->out);
    writer->has_member = true;
    write_text(writer->out, key);
    fputs(": ", writer->out);
}

static char *format_next_cell(Writer *writer, char *out) {
    const DataVariable *variable = writer->variable;
    const double cell =
        column_cell(variable->column, variable_cell_index(variable, writer->width, writer->next++));
    const double value = cell_number(cell);
    if (isfinite(value)) return cell_format(out, value);
    return stpcpy(out, isnan(value) ? "\"NaN\"" : value > 0 ? "\"Inf\"" : "\"-Inf\"");
}

/* In batches, since a call of stdio costs as much as formatting a number. */
static void write_cells(Writer *writer, int64_t count) {
    char text[CELLS_PER_BATCH * (CELL_TEXT_MAX + 1)];
    for (int64_t i = 0; i < count;) {
        char *end = text;
        for (int k = 0; k < CELLS_PER_BATCH && i < count; k++) {
            if (i++) *end++ = ',';
            end = format_next_cell(writer, end);
        }
        fwrite_unlocked(text, 1, (size_t)(end - text), writer->out);
    }
}

static void write_array(Writer *writer, int dimension) {
    const DataVariable *variable = writer->variable;
    if (!variable->rank) {
        write_cells(writer, 1);
        return;
    }
    const bool is_innermost = dimension + 1 == variable->rank;
    putc_unlocked('[', writer->out);
    if (is_innermost) write_cells(writer, variable->sizes[dimension]);
    for (int64_t i = 0; !is_innermost && i < variable->sizes[dimension]; i++) {
        if (i) putc_unlocked(',', writer->out);
        write_array(writer, dimension + 1);
    }
    putc_unlocked(']', writer->out);
}

static void write_texts(FILE *out, const TextSet *texts) {
    for (int i = 0; i < texts->list.count; i++) {
        fputc(i ? ',' : '[', out);
        write_text(out, texts->list.items[i]);
    }
    fputc(']', out);
}

static void write_ordinals(FILE *out, const Table *table) {
    fputc('[', out);
    for (int64_t i = 0; i < table->kept.count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", table_ordinal(table, rows_at(table->kept, i)));
    fputc(']', out);
}

static void write_values(Writer *writer, const char *key, const DataVariable *variable) {
    write_key(writer, key);
    writer->variable = variable;
    writer->width = column_width(variable->column);
    writer->next = 0;
    write_array(writer, 0);
}

static void write_variable(Writer *writer, Arena *arena, const DataVariable *variable) {
    const Column *column = variable->column;
    const Table *table = variable->is_in_table ? column->table : NULL;
    int number = 0;
    while (table && number < writer->tables.count && writer->tables.items[number] != table) number++;
    const bool is_new_table = table && number == writer->tables.count;
    if (is_new_table) LIST_PUSH(arena, writer->tables, table);

    const char *name = variable->name;
    write_values(writer, number ? arena_printf(arena, "_table%d.%s", number + 1, name) : name, variable);
    if (column->texts.list.count) {
        write_key(writer, arena_printf(arena, "_levels.%s", name));
        write_texts(writer->out, &column->texts);
    }
    if (column->order.list.count) {
        write_key(writer, arena_printf(arena, "_order.%s", name));
        write_texts(writer->out, &column->order);
    }
    if (is_new_table && (table->kept.items || table->ordinals)) {
        write_key(writer, arena_printf(arena, "_rows.%s", name));
        write_ordinals(writer->out, table);
    }
}

void bmod_data_write_json(const BmodData *data, FILE *out) {
    Arena *arena = arena_new();
    Writer writer = {.out = out};
    flockfile(out);
    fputc('{', out);
    if (data->record.list.count) {
        write_key(&writer, RECORD_KEY);
        write_texts(out, &data->record);
    }
    for (int i = 0; i < data->saved.count; i++) write_variable(&writer, arena, &data->saved.items[i]);
    fputs("\n}\n", out);
    funlockfile(out);
    arena_free(arena);
}

void bmod_data_write_block(const BmodData *data, FILE *out) {
    Writer writer = {.out = out};
    flockfile(out);
    fputc('{', out);
    for (int i = 0; i < data->variables.count; i++)
        write_values(&writer, data->variables.items[i].name, &data->variables.items[i]);
    fputs("\n}\n", out);
    funlockfile(out);
}
