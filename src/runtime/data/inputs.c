#include "runtime/data/inputs.h"

#include <errno.h>
#include <stdlib.h>

ReadMode inputs_mode(const Inputs *inputs, const char *name, bool is_csv) {
    return inputs->mode_of ? inputs->mode_of(inputs->context, name, is_csv) : READ_NUMBERS;
}

Column *inputs_add_column(Inputs *inputs, const char *name, const char *path) {
    Column *column = ARENA_NEW(inputs->arena, Column);
    column->name = name;
    column->path = path;
    LIST_PUSH(inputs->arena, inputs->columns, column);
    return column;
}

bool inputs_read(Inputs *inputs, const char *path, BmodError *error) {
    FILE *in = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!in) return bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    const bool ok = inputs_read_json(inputs, in, arena_printf(inputs->arena, "%s", path), error);
    if (in != stdin) fclose(in);
    return ok;
}

void inputs_release(Inputs *inputs) {
    for (int i = 0; i < inputs->columns.count; i++) free(inputs->columns.items[i]->cells);
    inputs->columns.count = 0;
}
