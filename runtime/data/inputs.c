#include "runtime/data/inputs.h"

#include "runtime/data/cells.h"
#include "runtime/data/dump_reader.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <strings.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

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

Table *inputs_add_table(Inputs *inputs, const char *path, int64_t n_rows) {
    Table *table = ARENA_NEW(inputs->arena, Table);
    *table = (Table){.path = path, .n_rows = n_rows, .kept.count = n_rows, .marks = inputs->marks};
    LIST_PUSH(inputs->arena, inputs->tables, table);
    return table;
}

Table *inputs_table_of_arrays(Inputs *inputs, const char *path, int group, int64_t n_rows) {
    for (int i = 0; i < inputs->tables.count; i++) {
        Table *table = inputs->tables.items[i];
        if (table->path == path && table->group == group && table->n_rows == n_rows) return table;
    }
    Table *table = inputs_add_table(inputs, path, n_rows);
    table->group = group;
    /* A copy keeps a column as text if it also has levels, and its numbers must read as they did. */
    for (const char *mark = ".,"; *mark; mark++)
        if (text_set_find(&inputs->record, arena_printf(inputs->arena, "mark %c", *mark)) >= 0)
            table->marks = (Marks){.stated = *mark};
    return table;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

/* Consumes `prefix` if the stream starts with it. */
static bool skip_prefix(FILE *in, const char *prefix) {
    if (!*prefix) return true;
    const int byte = getc(in);
    if (byte == (unsigned char)*prefix && skip_prefix(in, prefix + 1)) return true;
    ungetc(byte, in);
    return false;
}

static bool read_utf8(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    skip_prefix(in, byte_order_mark);
    const int first = ungetc(getc(in), in);
    if (first == EOF && !ferror(in)) return bmod_fail(error, "%s: the file is empty", path);
    if (!inputs->grid_width && is_dump_file(path)) return inputs_read_dump(inputs, in, path, error);
    const bool is_json = !inputs->grid_width &&
                         (has_extension(path, ".json") || (first == '{' && !has_extension(path, ".csv")));
    const bool ok = (is_json ? inputs_read_json : inputs_read_csv)(inputs, in, path, error);
    return ferror(in) ? bmod_fail(error, "cannot read %s: %s", path, strerror(errno)) : ok;
}

static bool read_memory(Inputs *inputs, char *text, size_t size, const char *path, BmodError *error) {
    FILE *in = fmemopen(text, size, "r");
    if (!in) return bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    const bool ok = read_utf8(inputs, in, path, error);
    fclose(in);
    return ok;
}

static bool read_converted(Inputs *inputs, char *raw, size_t size, const char *path, BmodError *error) {
    const char *encoding = inputs->encoding ? inputs->encoding : inputs->fitted_encoding;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return bmod_fail(error, "--encoding: %s is unknown; `iconv -l` lists the names",
                         text_shown(inputs->arena, encoding));
    Arena *scratch = arena_new();
    char *text = arena_alloc(scratch, size + 1, 4), *to = text;
    size_t left = size, room = 4 * size;
    const bool ok = iconv(converter, &raw, &left, &to, &room) == (size_t)-1
                        ? bmod_fail(error, "%s: byte %zu is not valid in %s", path, size - left + 1, encoding)
                        : read_memory(inputs, text, (size_t)(to - text), path, error);
    iconv_close(converter);
    arena_free(scratch);
    return ok;
}

/* New rows are often typed or saved by another program than the fitted ones. */
static bool read_encoded(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    char *raw = NULL;
    size_t size = 0;
    FILE *copy = open_memstream(&raw, &size);
    char buffer[1 << 16];
    for (size_t n = 0; copy && (n = fread(buffer, 1, sizeof buffer, in));) fwrite(buffer, 1, n, copy);
    bool ok = copy && !fclose(copy) && !ferror(in);
    if (!ok) bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    const bool is_plain = ok && !inputs->encoding && strlen(raw) == size && text_is_utf8(raw);
    ok = ok && (is_plain ? read_memory : read_converted)(inputs, raw, size, path, error);
    free(raw);
    return ok;
}

/* What a file is that cannot be read as text, and what to do; NULL for any other. */
static const char *foreign_format(FILE *in, const char *path) {
    static const char *const packages[] = {".sav", ".zsav", ".por", ".dta",   ".sas7bdat",
                                           ".xpt", ".rds",  ".rda", ".rdata", ".parquet"};
    for (int i = 0; i < COUNT_OF(packages); i++)
        if (has_extension(path, packages[i]))
            return "in a statistics package's own format: export it from there as CSV UTF-8";
    if (skip_prefix(in, "\x1f\x8b"))
        return "compressed with gzip: unpack it, or pipe it in with `zcat FILE | bmod ... -`";
    if (skip_prefix(in, "PK\3\4") || skip_prefix(in, "\xd0\xcf\x11\xe0") || has_extension(path, ".xlsx"))
        return "a workbook or an archive, not text: save the sheet as CSV UTF-8";
    return NULL;
}

static bool read_stream(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    const char *format = foreign_format(in, path);
    if (format) return bmod_fail(error, "%s is %s", path, format);
    const bool is_encoded =
        (inputs->encoding || inputs->fitted_encoding) && !skip_prefix(in, byte_order_mark);
    return (is_encoded ? read_encoded : read_utf8)(inputs, in, path, error);
}

bool inputs_read(Inputs *inputs, const char *path, BmodError *error) {
    if (!strcmp(path, "-")) return read_stream(inputs, stdin, "standard input", error);
    FILE *in = fopen(path, "rb");
    if (!in) return bmod_fail(error, "cannot read %s: %s", path, strerror(errno));
    const bool ok = read_stream(inputs, in, arena_printf(inputs->arena, "%s", path), error);
    fclose(in);
    return ok;
}

void inputs_finish_column(const Inputs *inputs, Column *column) {
    if (!column->has_saved_levels) column_compose(inputs->arena, column);
    column_finish(column);
}

void inputs_forget_codes(const Inputs *inputs, Column *column) {
    if (inputs->forget_codes && column->table) inputs->forget_codes(inputs->context, column);
}

void inputs_release(Inputs *inputs) {
    for (int i = 0; i < inputs->columns.count; i++) free(inputs->columns.items[i]->storage);
    inputs->columns.count = 0;
}
