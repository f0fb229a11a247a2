/* A CSV file to columns, in one pass and one block at a time. Fields that nobody wants are only counted. */
#include "runtime/data/cells.h"
#include "runtime/data/csv_layout.h"
#include "runtime/data/missing.h"
#include "runtime/data/summaries.h"
#include "support/spreadsheet.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 20 };

typedef struct {
    Column *column; /* NULL if unwanted */
    ReadMode mode;
} Sink;

typedef struct {
    Inputs *inputs;
    Table *table;
    CsvLayout layout;
    BmodError *error;
    bool has_failed, has_header;
    LIST(const char *) header;
    LIST(Sink) sinks; /* one for each field of the header */
    int n_named;      /* fields up to the last that has a name */

    int64_t row; /* as a spreadsheet counts, from 1 */
    int n_fields;
    int n_used; /* fields up to the last that is not empty */
    bool after_return;
    bool has_word;       /* a row's first word may label it as a summary */
    Statistic statistic; /* that it names */
    LabelledRows labelled;
    bool is_survey_header; /* the row is the last of Qualtrics' three rows of headers */
} CsvReader;

static void read_field(void *field, size_t length, void *state) {
    CsvReader *reader = state;
    const char *text = field;
    const int index = reader->n_fields++;
    const Sink *sink = index < reader->sinks.count ? &reader->sinks.items[index] : NULL;
    if (!sink || sink->column || !reader->n_used) cell_trim(&text, &length);
    if (length && *text == '\'' && spreadsheet_is_guarded(text, length)) text++, length--;
    if (length && !reader->has_word && *text >= 'A') {
        reader->statistic = statistic_named(text, length);
        reader->has_word = !text_means_missing(text, length);
    }
    static const char survey_mark[] = "{\"ImportId\":";
    if (length >= sizeof survey_mark && *text == '{' && !memcmp(text, survey_mark, sizeof survey_mark - 1))
        reader->is_survey_header = true;
    if (length) reader->n_used = index + 1;
    Arena *arena = reader->inputs->arena;
    if (!reader->has_header)
        LIST_PUSH(arena, reader->header, arena_strndup(arena, text, length));
    else if (sink && sink->column)
        column_push_field(arena, sink->column, sink->mode, text, length);
}

static bool take_header(CsvReader *reader) {
    Inputs *inputs = reader->inputs;
    const char *path = reader->table->path;
    reader->has_header = true;
    reader->n_named = reader->n_used + reader->layout.has_row_names;
    if (reader->layout.has_row_names) LIST_PUSH(inputs->arena, reader->sinks, (Sink){0});
    for (int i = 0; i < reader->header.count; i++) {
        const char *name = text_composed(inputs->arena, reader->header.items[i]);
        if (!text_is_utf8(name))
            return bmod_fail(reader->error,
                             "%s, row %" PRId64 ", column %d: the text is not UTF-8. Save the file as CSV "
                             "UTF-8, or name its encoding, as in --encoding windows-1252",
                             path, reader->row, i + 1);
        Sink sink = {.mode = *name ? inputs_mode(inputs, name, true) : READ_NOTHING};
        if (inputs->names_rows && !i) sink.mode = READ_TEXT;
        if (*name) LIST_PUSH(inputs->arena, inputs->headings, ((Heading){name, path, true}));
        if (sink.mode != READ_NOTHING) {
            sink.column = inputs_add_column(inputs, name, path);
            sink.column->table = reader->table;
            sink.column->rank = 1;
        }
        LIST_PUSH(inputs->arena, reader->sinks, sink);
    }
    return true;
}

static void assume_header(CsvReader *reader) {
    Arena *arena = reader->inputs->arena;
    for (int i = 1; i <= reader->inputs->grid_width; i++)
        LIST_PUSH(arena, reader->header, arena_printf(arena, "%d", i));
    reader->n_used = reader->header.count;
    take_header(reader);
    reader->n_used = 0;
}

static bool take_row(CsvReader *reader) {
    Table *table = reader->table;
    if (reader->is_survey_header)
        return bmod_fail(
            reader->error,
            "%s, row %" PRId64
            ": this row and the one above are Qualtrics' further headers, not answers. Delete both",
            table->path, reader->row);
    if (reader->n_fields < reader->n_named || reader->n_used > reader->sinks.count) {
        const bool is_long = reader->n_fields > reader->n_named;
        return bmod_fail(reader->error, "%s, row %" PRId64 ": the row has %d field%s, but %s %d. %s",
                         table->path, reader->row, reader->n_fields, reader->n_fields == 1 ? "" : "s",
                         reader->inputs->grid_width ? "needs" : "the header has", reader->n_named,
                         is_long ? "A value that holds the separator, such as a decimal comma, needs quotes"
                                 : "A missing value needs an empty field or NA");
    }
    const RowRun *run = table->runs.count ? &table->runs.items[table->runs.count - 1] : NULL;
    if (!run || run->row + table->n_rows - run->index != reader->row)
        LIST_PUSH(reader->inputs->arena, table->runs, ((RowRun){table->n_rows, reader->row}));
    if (reader->has_word && reader->statistic)
        LIST_PUSH(reader->inputs->arena, reader->labelled, ((LabelledRow){table->n_rows, reader->statistic}));
    table->n_rows++;
    return true;
}

static void forget_blank_row(CsvReader *reader) {
    for (int i = 0; i < reader->n_fields && i < reader->sinks.count; i++)
        if (reader->sinks.items[i].column) reader->sinks.items[i].column->count--;
}

static void read_record(int terminator, void *state) {
    CsvReader *reader = state;
    const bool ends_crlf = reader->after_return && terminator == '\n' && !reader->n_fields;
    reader->after_return = terminator == '\r';
    if (ends_crlf || reader->has_failed) return;
    if (!reader->n_used)
        forget_blank_row(reader);
    else if (reader->has_header)
        reader->has_failed = !take_row(reader);
    else if (reader->table->n_title_rows < reader->layout.n_title_rows)
        reader->table->n_title_rows++;
    else
        reader->has_failed = !take_header(reader);
    reader->header.count = reader->n_fields = reader->n_used = 0;
    reader->has_word = false;
    reader->row++;
}

static bool fail_quote(const CsvReader *reader, struct csv_parser *parser) {
    if (csv_error(parser) != CSV_EPARSE)
        return bmod_fail(reader->error, "%s: %s", reader->table->path, csv_strerror(csv_error(parser)));
    return bmod_fail(
        reader->error,
        "%s, row %" PRId64 ", column %d: a quote is out of place or never closed. A field that "
        "holds a quote must be in quotes, with that quote doubled; and spaces do not separate fields",
        reader->table->path, reader->row, reader->n_fields + 1);
}

static bool parse_blocks(CsvReader *reader, FILE *in, char *block, size_t length) {
    struct csv_parser parser;
    csv_start(&parser, reader->layout.separator);
    bool ok = true;
    for (; ok && length && !reader->has_failed; length = fread(block, 1, BLOCK_BYTES, in)) {
        if (memchr(block, 0, length))
            reader->has_failed = !bmod_fail(reader->error,
                                            "%s holds zero bytes, so it is not UTF-8 text. Save it as CSV "
                                            "UTF-8, or name its encoding, as in --encoding UTF-16",
                                            reader->table->path);
        else
            ok = csv_parse(&parser, block, length, read_field, read_record, reader) == length;
    }
    ok = ok && !csv_fini(&parser, read_field, read_record, reader);
    if (!ok && !reader->has_failed) fail_quote(reader, &parser);
    csv_free(&parser);
    return ok && !reader->has_failed;
}

/* R's write.table puts a row's number and a space before its value, so that "1 123" would pass for 1123. */
static bool has_numbered_cells(const Column *column) {
    for (int64_t i = 0; i < column->count; i++) {
        const int text = cell_text(column->cells[i]);
        char *end = NULL;
        if (text < 0 || strtol(column->texts.list.items[text], &end, 10) != i + 1 || *end != ' ')
            return false;
    }
    return column->count > 1;
}

bool inputs_read_csv(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    Arena *scratch = arena_new();
    char *block = arena_alloc(scratch, BLOCK_BYTES, 1);
    const size_t length = fread(block, 1, BLOCK_BYTES, in);
    Table *table = inputs_add_table(inputs, path, 0);
    CsvReader reader = {.inputs = inputs, .table = table, .error = error, .row = 1};
    reader.layout = csv_layout(inputs, block, length, length < BLOCK_BYTES);
    table->is_csv = true;
    table->separator = reader.layout.separator;
    if (inputs->grid_width) assume_header(&reader);
    const bool ok = parse_blocks(&reader, in, block, length);
    arena_free(scratch);
    if (!ok) return false;
    if (!table->n_rows)
        return bmod_fail(error, "%s: %s", path,
                         reader.has_header && !inputs->grid_width ? "there are no rows below the header"
                                                                  : "the file is empty");
    table->kept.count = table->n_rows;
    for (int i = 0; i < reader.sinks.count; i++) {
        Column *column = reader.sinks.items[i].column;
        if (!column) continue;
        column->sizes[0] = table->n_rows;
        inputs_finish_column(inputs, column);
        if (reader.sinks.count == 1 && has_numbered_cells(column))
            return column_fail(column, 0, error,
                               "each row starts with its number and a space, as R's write.table leaves it. "
                               "Save the file with write.csv");
        inputs_forget_codes(inputs, column);
    }
    return table_settle(inputs, table, error) && table_check_summaries(inputs, table, reader.labelled, error);
}
