#include "runtime/data/column.h"

#include "abi/model.h"
#include "runtime/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHOWN_BYTES = 60, CELLS_PER_LINE = 8 };

char *cell_format(char *out, double value) {
    char *end = number_format_measured(out, value);
    *end = 0;
    if (fabs(value) >= 0x1p53 && fabs(value) < 1e18)
        return out + snprintf(out, CELL_TEXT_MAX, "%" PRId64, (int64_t)value);
    return end;
}

int64_t table_ordinal(const Table *table, int64_t index) {
    const double ordinal = table->ordinals ? table->ordinals[index] : 0;
    return ordinal >= 1 && ordinal <= INT32_MAX ? (int64_t)ordinal : index + 1;
}

int64_t table_file_row(const Table *table, int64_t index) {
    if (!table->runs.count) return index + 1;
    int low = 0;
    for (int high = table->runs.count; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(table->runs.items[middle].index <= index ? &low : &high) = middle;
    }
    return table->runs.items[low].row + index - table->runs.items[low].index;
}

static double *first_whole_line(double *storage) {
    return storage + -((uintptr_t)storage / sizeof *storage) % CELLS_PER_LINE;
}

void column_reserve(Column *column, int64_t capacity) {
    const ptrdiff_t offset = column->storage ? column->cells - column->storage : 0;
    column->capacity = capacity;
    column->storage = bmod_resize(column->storage, capacity + CELLS_PER_LINE + BMOD_PADDING, sizeof(double));
    column->cells = first_whole_line(column->storage);
    if (column->cells != column->storage + offset)
        memmove(column->cells, column->storage + offset, (size_t)column->count * sizeof(double));
}

void column_finish(Column *column) {
    column_reserve(column, column->count);
    memset(column->cells + column->count, 0, BMOD_PADDING * sizeof(double));
}

bool column_is_padded(const Column *column) {
    return column->storage && column->cells == first_whole_line(column->storage) &&
           column->count == column->capacity;
}

void matrix_gather(Arena *arena, Column *matrix) {
    double *out = matrix->gathered = bmod_array_in(arena, matrix->count);
    for (int k = 0; k < matrix->parts.count; k++, out += matrix->sizes[0]) {
        Column *part = (Column *)matrix->parts.items[k];
        memcpy(out, part->cells, (size_t)part->count * sizeof *out);
        if (column_is_padded(part)) free(part->storage); /* else that belongs to what it is a copy of */
        part->storage = NULL;
        part->cells = out;
    }
}

bool matrix_is_gathered(const Column *matrix) {
    for (int k = 0; matrix->gathered && k < matrix->parts.count; k++)
        if (matrix->parts.items[k]->cells != matrix->gathered + k * matrix->sizes[0]) return false;
    return matrix->gathered && matrix->parts.count;
}

int64_t shape_count(int rank, const int64_t *sizes) {
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        if (__builtin_mul_overflow(count, sizes[i], &count)) count = INT64_MAX;
    return count;
}

bool column_has_missing(const Column *column) {
    for (int k = 0; k < column->parts.count; k++)
        if (column_has_missing(column->parts.items[k])) return true;
    for (int64_t i = 0; !column->parts.count && i < column->count; i++)
        if (cell_is_missing(column->cells[i])) return true;
    return false;
}

int64_t column_first_of_text(const Column *column, int text) {
    int64_t index = 0;
    while (index < column->count - 1 && cell_text(column->cells[index]) != text) index++;
    return index;
}

int64_t column_width(const Column *column) {
    int64_t width = 1;
    for (int i = 1; i < column->rank; i++) width *= column->sizes[i];
    return width;
}

static bool row_is_complete(int64_t row, const Column *const *columns, int n_columns) {
    for (int i = 0; i < n_columns; i++) {
        const int64_t width = column_width(columns[i]);
        for (int64_t k = 0; k < width; k++)
            if (cell_is_missing(column_cell(columns[i], row * width + k))) return false;
    }
    return true;
}

Rows complete_rows(Arena *arena, Rows rows, const Column *const *columns, int n_columns) {
    LIST(const Column *) gappy = {0};
    for (int i = 0; i < n_columns; i++)
        if (column_has_missing(columns[i])) LIST_PUSH(arena, gappy, columns[i]);
    int64_t i = gappy.count ? 0 : rows.count;
    while (i < rows.count && row_is_complete(rows_at(rows, i), gappy.items, gappy.count)) i++;
    if (i == rows.count) return rows;
    int64_t *items = ARENA_ARRAY(arena, int64_t, rows.count);
    int64_t count = 0;
    for (i = 0; i < rows.count; i++)
        if (row_is_complete(rows_at(rows, i), gappy.items, gappy.count)) items[count++] = rows_at(rows, i);
    return (Rows){count, items};
}

const char *text_shown(Arena *arena, const char *text) {
    char *shown = arena_alloc(arena, 4 * (SHOWN_BYTES + 4) + 8, 1);
    char *end = stpcpy(shown, "'");
    int i = 0;
    for (; text[i] && (i < SHOWN_BYTES || (i < SHOWN_BYTES + 4 && (text[i] & 0xc0) == 0x80)); i++) {
        const unsigned char byte = (unsigned char)text[i];
        end += snprintf(end, 5, byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
    }
    stpcpy(end, text[i] ? "...'" : "'");
    return shown;
}

const char *cell_shown(Arena *arena, const Column *column, int64_t index) {
    const double cell = column_cell(column, index);
    if (cell_text(cell) >= 0) return text_shown(arena, column->texts.list.items[cell_text(cell)]);
    char *text = arena_alloc(arena, CELL_TEXT_MAX, 1);
    cell_format(text, cell);
    return text;
}

static const char *element_indices(Arena *arena, const Column *column, int64_t index) {
    const char *text = "]";
    for (int i = column->rank - 1; i >= 0; i--) {
        text = arena_printf(arena, "%s%" PRId64 "%s", i ? ", " : "[", index % column->sizes[i] + 1, text);
        index /= column->sizes[i];
    }
    return text;
}

static const char *column_place(Arena *arena, const Column *column, int64_t index) {
    const int width = column->parts.count;
    if (width && index >= 0) return column_place(arena, column->parts.items[index % width], index / width);
    const char *name = text_shown(arena, column->name);
    if (!column->table || !column->table->is_csv)
        return arena_printf(arena, "%s, variable %s%s", column->path, name,
                            index < 0 || !column->rank ? "" : element_indices(arena, column, index));
    if (index < 0) return arena_printf(arena, "%s, column %s", column->path, name);
    return arena_printf(arena, "%s, row %" PRId64 ", column %s", column->path,
                        table_file_row(column->table, index), name);
}

bool column_fail(const Column *column, int64_t index, BmodError *error, const char *format, ...) {
    Arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    bmod_fail(error, "%s: %s", column_place(arena, column, index), arena_vprintf(arena, format, args));
    va_end(args);
    arena_free(arena);
    snprintf(error->file, sizeof error->file, "%s", column->path);
    if (column->table && index >= 0) error->row = table_file_row(column->table, index / column_width(column));
    return false;
}
