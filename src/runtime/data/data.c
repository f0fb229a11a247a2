#include "runtime/data/data.h"

#include "runtime/data/inputs.h"
#include "support/number.h"

#include <inttypes.h>

struct BmodData {
    Inputs inputs;
};

BmodData *bmod_data_load(const char *schema, const BmodDataRequest *request, BmodError *error) {
    (void)schema;
    Arena *arena = arena_new();
    BmodData *data = ARENA_NEW(arena, BmodData);
    data->inputs.arena = arena;
    for (int i = 0; i < request->n_paths; i++) {
        if (inputs_read(&data->inputs, request->paths[i], error)) continue;
        bmod_data_free(data);
        return NULL;
    }
    return data;
}

void bmod_data_free(BmodData *data) {
    if (!data) return;
    inputs_release(&data->inputs);
    arena_free(data->inputs.arena);
}

static const Column *find(const BmodData *data, const char *name) {
    for (int i = 0; i < data->inputs.columns.count; i++)
        if (!strcmp(data->inputs.columns.items[i]->name, name)) return data->inputs.columns.items[i];
    return NULL;
}

bool bmod_data_has(const BmodData *data, const char *name) { return find(data, name); }

static bool find_shaped(const BmodData *data, const char *name, int rank, const int64_t *sizes,
                        const Column **found, BmodError *error) {
    static const Column empty;
    const Column *column = find(data, name);
    bool is_empty = false;
    for (int i = 0; i < rank; i++) is_empty |= !sizes[i];
    *found = column ? column : &empty;
    if (!column) return is_empty || bmod_fail(error, "the data have no variable '%s'", name);
    if (column->fault) return column_fail(column, -1, error, "%s", column->fault);
    if (column->texts.list.count) return column_fail(column, -1, error, "it holds text");
    if (is_empty && !column->count) return true;
    if (rank == column->rank && (!rank || !memcmp(sizes, column->sizes, (size_t)rank * sizeof *sizes)))
        return true;
    return column_fail(column, -1, error, "its sizes are not those that the model declares");
}

bool bmod_data_reals(const BmodData *data, const char *name, int rank, const int64_t *sizes, double *out,
                     BmodError *error) {
    const Column *column = NULL;
    if (!find_shaped(data, name, rank, sizes, &column, error)) return false;
    for (int64_t i = 0; i < column->count; i++) out[i] = column->cells[i];
    return true;
}

bool bmod_data_ints(const BmodData *data, const char *name, int rank, const int64_t *sizes, int64_t *out,
                    BmodError *error) {
    const Column *column = NULL;
    if (!find_shaped(data, name, rank, sizes, &column, error)) return false;
    for (int64_t i = 0; i < column->count; i++) {
        const double value = column->cells[i];
        if (!(value >= INT32_MIN && value <= INT32_MAX && value == floor(value)))
            return column_fail(column, i, error, "%g is not a 32-bit integer", value);
        out[i] = (int64_t)value;
    }
    return true;
}

const char *bmod_data_label(const BmodData *data, const char *variable, int dimension, int64_t index) {
    (void)data, (void)variable, (void)dimension, (void)index;
    return NULL;
}

void bmod_data_print_notes(const BmodData *data, FILE *out) { (void)data, (void)out; }

static void write_cells(const Column *column, int dimension, int64_t *next, FILE *out) {
    if (dimension == column->rank) {
        char text[NUMBER_TEXT_MAX];
        const double value = column->cells[(*next)++];
        fprintf(out, isfinite(value) ? "%.*s" : "\"%.*s\"", (int)(number_format(text, value) - text), text);
        return;
    }
    fputc('[', out);
    for (int64_t i = 0; i < column->sizes[dimension]; i++) {
        if (i) fputc(',', out);
        write_cells(column, dimension + 1, next, out);
    }
    fputc(']', out);
}

void bmod_data_write_json(const BmodData *data, FILE *out) {
    const char *separator = "";
    fputc('{', out);
    for (int i = 0; i < data->inputs.columns.count; i++) {
        const Column *column = data->inputs.columns.items[i];
        int64_t next = 0;
        if (column->fault || column->texts.list.count || strpbrk(column->name, "\"\\")) continue;
        fprintf(out, "%s\n\"%s\": ", separator, column->name);
        write_cells(column, 0, &next, out);
        separator = ",";
    }
    fputs("\n}\n", out);
}
