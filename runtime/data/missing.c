#include "runtime/data/missing.h"

#include "runtime/data/cells.h"

#include <strings.h>

enum {
    LONGEST_MARK = 16,
    FEWEST_USUAL = 4, /* values, to tell what is usual from */
    TOP_OF_SCALE = 5, /* on a longer scale, 8 and 9 may be answers */
};

/* A code lies this many times the range of the usual values beyond them. So an age of 99 among 18 to 65 is
 * an age. */
static const double code_distance = 1.5;

static bool is_among(const char *text, size_t length, const char *const *words, int count) {
    for (int i = 0; i < count; i++)
        if (*text == *words[i] && strlen(words[i]) == length && !memcmp(words[i], text, length)) return true;
    return false;
}

/* #NULL!, #DIV/0! and #NAME?, in any language. */
static bool is_spreadsheet_error(const char *text, size_t length) {
    if (length < 4 || *text != '#' || !strchr("!?", text[length - 1])) return false;
    for (size_t i = 1; i < length; i++)
        if (text[i] >= 'a' && text[i] <= 'z') return false;
    return true;
}

bool text_means_missing(const char *text, size_t length) {
    static const char *const marks[] = {
        "NA",     "NaN",    "nan",  "NAN",  "-nan",     "N/A",         "n/a",          "N/a",
        "N.A.",   "n.a.",   "<NA>", "<na>", "NaT",      "NULL",        "null",         "<NULL>",
        "<null>", "(null)", "\\N",  ".",    "..",       "._",          "#N/A",         "#N/D",
        "#NA",    "#NV",    "#N/B", "#I/T", "NA_real_", "NA_integer_", "NA_character_"};
    if (!length) return true;
    if (length > LONGEST_MARK) return false;
    /* Stata has .a to .z, and SAS .A to .Z. LibreOffice numbers its errors from Err:501. */
    if (length == 2 && *text == '.' && (text[1] | ' ') >= 'a' && (text[1] | ' ') <= 'z') return true;
    if (length == strlen("Err:501") && !memcmp(text, "Err:5", strlen("Err:5"))) return true;
    return is_spreadsheet_error(text, length) || is_among(text, length, marks, COUNT_OF(marks));
}

void column_forget_code(Arena *arena, Column *column, const char *code) {
    double number = NAN, value = 0;
    if (!text_number(code, &number)) number = NAN;
    const TextSet texts = column->texts;
    double *cells = ARENA_ARRAY(arena, double, texts.list.count);
    column->texts = (TextSet){0};
    for (int i = 0; i < texts.list.count; i++) {
        const char *text = texts.list.items[i];
        const bool is_code = !strcmp(text, code) || (text_number(text, &value) && value == number);
        cells[i] = is_code ? NAN : cell_of_text(text_set_put(arena, &column->texts, text));
    }
    for (double *cell = column->cells; cell < column->cells + column->count; cell++)
        *cell = cell_text(*cell) >= 0 ? cells[cell_text(*cell)] : *cell == number ? NAN : *cell;
}

/* 99, -999, 9998, 997, 888, 77 and 999.9; also 8, 9, -1 and -7 to -9. */
static bool has_shape_of_code(double value) {
    const double size = fabs(value);
    if (size < 10) return value == -1 || value == -7 || size == 8 || size == 9 || value == -9.99;
    const double nines = pow(10, floor(log10(size)) + 1) - 1;
    return size == nines || size == nines - 1 || size == nines - 2 || size == nines / 9 * 8 ||
           size == nines / 9 * 7 || fabs(size - nines - 0.9) < 1e-9 || fabs(size - nines - 0.99) < 1e-9;
}

typedef struct {
    double least, greatest;
    int64_t count, n_greatest;
    unsigned steps; /* a bit for each whole number up to TOP_OF_SCALE that occurs */
    bool is_scale;  /* no other does */
} Usual;

static void add_usual(Usual *usual, const Column *column) {
    for (int64_t i = 0; column && i < column->table->kept.count; i++) {
        const double value = column->cells[rows_at(column->table->kept, i)];
        if (isnan(value) || has_shape_of_code(value)) continue;
        usual->count++;
        usual->n_greatest = value > usual->greatest ? 1 : usual->n_greatest + (value == usual->greatest);
        usual->least = fmin(usual->least, value);
        usual->greatest = fmax(usual->greatest, value);
        usual->is_scale &= value >= 0 && value <= TOP_OF_SCALE && value == floor(value);
        if (usual->is_scale) usual->steps |= 1U << (int)value;
    }
}

/* Every step occurs, and the last is too common to be the tail of a count. */
static bool is_short_scale(const Usual *usual) {
    return usual->is_scale && usual->steps == (2U << (int)usual->greatest) - (1U << (int)usual->least) &&
           usual->n_greatest >= 3 && 10 * usual->n_greatest >= usual->count;
}

static bool is_out_of_place(double value, const Usual *usual) {
    const double reach = code_distance * (usual->greatest - usual->least);
    if (value >= usual->least && value <= usual->greatest) return false;
    if (!has_shape_of_code(value)) return false;
    if (value == -1) return usual->least >= 1 || (usual->least >= 0 && usual->greatest >= 100);
    if (value < 0) return usual->least >= 0 || value < usual->least - reach;
    return value < 10 ? value > usual->greatest && is_short_scale(usual) : value > usual->greatest + reach;
}

/* Most columns have no code at either end, and need no closer look. */
static bool ends_in_code(const Column *column) {
    double least = INFINITY, greatest = -INFINITY;
    for (const double *cell = column->cells; cell < column->cells + column->count; cell++) {
        least = *cell < least ? *cell : least;
        greatest = *cell > greatest ? *cell : greatest;
    }
    return isfinite(least) && isfinite(greatest) && (has_shape_of_code(least) || has_shape_of_code(greatest));
}

/* A dash is a level beside a plus, and a number beside other numbers. */
static int likely_code_among_words(const TextSet *texts) {
    static const char *const signs[] = {"?", "-", "--", "–", "—", "missing"};
    int code = -1, n_numbers = 0;
    for (int i = texts->list.count - 1; i >= 0; i--) {
        double number = 0;
        if (text_number(texts->list.items[i], &number))
            n_numbers++, code = has_shape_of_code(number) ? i : code;
    }
    if (code >= 0 && n_numbers == 1) return code;
    for (int i = 0; i < texts->list.count && text_set_find(texts, "+") < 0; i++)
        for (int k = 0; k < COUNT_OF(signs); k++)
            if (!strcasecmp(texts->list.items[i], signs[k])) return i;
    return -1;
}

int64_t column_likely_code(const Column *column, const Column *fitted) {
    const int word = likely_code_among_words(&column->texts);
    Usual usual = {INFINITY, -INFINITY, .is_scale = true};
    if (word < 0) {
        if (!ends_in_code(column)) return -1;
        add_usual(&usual, column);
        add_usual(&usual, fitted);
        if (usual.count < FEWEST_USUAL || usual.least == usual.greatest) return -1;
    }
    for (int64_t i = 0; i < column->table->kept.count; i++) {
        const int64_t row = rows_at(column->table->kept, i);
        const double cell = column->cells[row];
        if (word >= 0 ? cell_text(cell) == word : is_out_of_place(cell, &usual)) return row;
    }
    return -1;
}
