#include "runtime/data/cells.h"

#include <inttypes.h>
#include <strings.h>

enum { LONGEST_NUMBER = 64 };

static const char unicode_minus[] = "\xe2\x88\x92";

static bool is_visible_ascii(char c) { return c > ' ' && c <= '~'; }

void cell_trim(const char **text, size_t *length) {
    const char *start = *text, *end = start + *length;
    for (const char *next = start; start < end && !is_visible_ascii(*start); start = next)
        if (!character_is_blank(text_next_character(&next, end))) break;
    while (start < end && !is_visible_ascii(end[-1])) {
        const char *last = end - 1;
        while (last > start && (*last & 0xc0) == 0x80) last--;
        const char *next = last;
        if (!character_is_blank(text_next_character(&next, end)) || next != end) break;
        end = last;
    }
    *text = start;
    *length = (size_t)(end - start);
}

static bool means_missing(const char *text, size_t length) {
    static const char *const spellings[] = {"",    "NA",   "NaN",  "nan",  "N/A",
                                            "n/a", "#N/A", "#N/D", "NULL", "null"};
    for (int i = 0; length <= 4 && i < COUNT_OF(spellings); i++)
        if (strlen(spellings[i]) == length && !memcmp(spellings[i], text, length)) return true;
    return false;
}

static bool parse_number(const char *text, size_t length, double *value) {
    if (number_parse(text, length, value)) return !isnan(*value);
    if (length >= LONGEST_NUMBER) return false;
    char plain[LONGEST_NUMBER];
    const size_t skipped = length > 3 && !memcmp(text, unicode_minus, 3) ? 2 : 0;
    length -= skipped;
    memcpy(plain, text + skipped, length);
    if (skipped) plain[0] = '-';
    char *comma = memchr(plain, ',', length);
    if (comma) *comma = '.';
    return (comma || skipped) && number_parse(plain, length, value) && !isnan(*value);
}

bool text_number(const char *text, double *value) { return parse_number(text, strlen(text), value); }

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Whether one to three digits, not led by a zero, come before the mark, and exactly three after it. */
static bool may_group_thousands(const char *text, size_t length, const char *mark) {
    const char *first = mark;
    while (first > text && is_digit(first[-1])) first--;
    return first < mark && mark - first <= 3 && *first != '0' && text + length == mark + 4 &&
           is_digit(mark[1]) && is_digit(mark[2]) && is_digit(mark[3]);
}

static void note_mark(Arena *arena, DecimalMark *seen, char mark, const char *text, size_t length,
                      int64_t index) {
    const char *at = seen->sure.text ? NULL : memchr(text, mark, length);
    if (!at) return;
    Sighting *sighting = may_group_thousands(text, length, at) ? &seen->unsure : &seen->sure;
    if (!sighting->text) *sighting = (Sighting){arena_strndup(arena, text, length), index};
}

void column_push_field(Arena *arena, Column *column, ReadMode mode, const char *text, size_t length) {
    double cell = NAN;
    if (parse_number(text, length, &cell)) {
        note_mark(arena, &column->point, '.', text, length, column->count);
        note_mark(arena, &column->comma, ',', text, length, column->count);
        if (mode == READ_TEXT) cell = cell_of_text(text_set_add(arena, &column->texts, text, length));
    } else {
        cell = means_missing(text, length) ? NAN
                                           : cell_of_text(text_set_add(arena, &column->texts, text, length));
    }
    column_push(column, cell);
}

static int64_t first_cell_of_text(const Column *column, int text) {
    int64_t index = 0;
    while (index < column->count - 1 && cell_text(column->cells[index]) != text) index++;
    return index;
}

static bool check_encoding(const Column *column, BmodError *error) {
    for (int i = 0; i < column->texts.list.count; i++)
        if (!text_is_utf8(column->texts.list.items[i]))
            return column_fail(column, first_cell_of_text(column, i), error,
                               "the text is not UTF-8. Save the file as CSV UTF-8, or name its encoding, "
                               "as in --encoding windows-1252");
    return true;
}

/* Which decimal marks are beyond doubt somewhere in a table. */
typedef struct {
    bool comma, point;
} SureMarks;

static const Sighting *any_sighting(const DecimalMark *mark) {
    if (mark->sure.text) return &mark->sure;
    return mark->unsure.text ? &mark->unsure : NULL;
}

static bool fail_unsure(const Column *column, const Sighting *sighting, BmodError *error) {
    return column_fail(column, sighting->index, error,
                       "'%s' is ambiguous: the mark may be decimal or may separate thousands. Save numbers "
                       "without thousands separators, or with other than three decimals",
                       sighting->text);
}

/* Semicolons separate fields where commas are decimal, so there the burden of proof is on the point. */
static bool check_marks(const Column *column, SureMarks table, BmodError *error) {
    const Sighting *comma = any_sighting(&column->comma), *point = any_sighting(&column->point);
    if (comma && point)
        return column_fail(column, comma->index, error,
                           "'%s' has a comma, but '%s' in row %" PRId64 " has a point. Use one decimal mark "
                           "and no thousands separator",
                           comma->text, point->text, table_file_row(column->table, point->index));
    const bool has_semicolons = column->table->separator == ';';
    if (comma == &column->comma.unsure && (table.point || !(table.comma || has_semicolons)))
        return fail_unsure(column, comma, error);
    if (point == &column->point.unsure && (table.comma || (has_semicolons && !table.point)))
        return fail_unsure(column, point, error);
    return true;
}

/* The value of each text, or NULL if one is no number. An identifier too long for a double stays text. */
static const double *text_values(Arena *arena, const TextSet *texts) {
    double *values = ARENA_ARRAY(arena, double, texts->list.count);
    for (int i = 0; i < texts->list.count; i++) {
        const char *text = texts->list.items[i];
        if (!text_number(text, &values[i]) || fabs(values[i]) >= 0x1p53) return NULL;
    }
    return values;
}

static size_t leading_zeros(const char *number) {
    const size_t count = strspn(number, "0");
    return count - (count && !is_digit(number[count]));
}

/* Items 1.1 and 1.10 of a questionnaire must not become one level, nor codes 007 and 7; 3 and 3.0 may. */
static bool check_distinct(Arena *arena, const Column *column, const double *values, BmodError *error) {
    TextSet seen = {0};
    const char **firsts = ARENA_ARRAY(arena, const char *, column->texts.list.count);
    for (int i = 0; i < column->texts.list.count; i++) {
        char text[CELL_TEXT_MAX];
        const char *spelling = column->texts.list.items[i];
        const char **first =
            &firsts[text_set_add(arena, &seen, text, (size_t)(cell_format(text, values[i]) - text))];
        if (!*first)
            *first = spelling;
        else if (values[i] != floor(values[i]) || leading_zeros(*first) != leading_zeros(spelling))
            return column_fail(column, first_cell_of_text(column, i), error,
                               "the levels '%s' and '%s' are one number. Spell them alike, or rename one",
                               *first, spelling);
    }
    return true;
}

static bool settle_column(Arena *arena, Column *column, SureMarks marks, BmodError *error) {
    if (!check_encoding(column, error)) return false;
    const double *values = text_values(arena, &column->texts);
    if (!values) return true;
    if (!check_marks(column, marks, error) || !check_distinct(arena, column, values, error)) return false;
    for (int64_t i = 0; column->texts.list.count && i < column->count; i++)
        if (cell_text(column->cells[i]) >= 0) column->cells[i] = values[cell_text(column->cells[i])];
    column->texts = (TextSet){0};
    return true;
}

bool table_settle(const Inputs *inputs, const Table *table, BmodError *error) {
    SureMarks marks = {0};
    for (int i = 0; i < inputs->columns.count; i++) {
        const Column *column = inputs->columns.items[i];
        marks.comma |= column->table == table && column->comma.sure.text;
        marks.point |= column->table == table && column->point.sure.text;
    }
    for (int i = 0; i < inputs->columns.count; i++) {
        Column *column = inputs->columns.items[i];
        if (column->table == table && !settle_column(inputs->arena, column, marks, error)) return false;
    }
    return true;
}

void column_compose(Arena *arena, Column *column) {
    const TextSet *texts = &column->texts;
    int i = 0;
    while (i < texts->list.count && text_composed(arena, texts->list.items[i]) == texts->list.items[i]) i++;
    if (i == texts->list.count) return;
    TextSet composed = {0};
    int *numbers = ARENA_ARRAY(arena, int, texts->list.count);
    for (i = 0; i < texts->list.count; i++) {
        const char *text = text_composed(arena, texts->list.items[i]);
        numbers[i] = text_set_add(arena, &composed, text, strlen(text));
    }
    for (double *cell = column->cells; cell < column->cells + column->count; cell++)
        if (cell_text(*cell) >= 0) *cell = cell_of_text(numbers[cell_text(*cell)]);
    column->texts = composed;
}

/* NaN for any other word. Italian Excel saves its truth values as VERO and FALSO. */
static double yes_no_value(const char *text) {
    static const char *const words[] = {"no", "yes", "false", "true", "falso", "vero"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i])) return i % 2;
    return NAN;
}

bool column_is_words(const Column *column) {
    double value = 0;
    for (int i = 0; i < column->texts.list.count; i++)
        if (text_number(column->texts.list.items[i], &value)) return false;
    for (int64_t i = 0; column->texts.list.count && i < column->count; i++)
        if (!isnan(column->cells[i])) return false;
    return column->texts.list.count;
}

bool column_is_yes_no(const Column *column) {
    for (int i = 0; i < column->texts.list.count; i++)
        if (isnan(yes_no_value(column->texts.list.items[i]))) return false;
    return column_is_words(column);
}

static bool fail_word(Arena *arena, const Column *column, int64_t index, const char *advice,
                      BmodError *error) {
    const char *text = column->texts.list.items[cell_text(column->cells[index])];
    if (*text && is_digit(strchr(text, 0)[-1]) &&
        strlen(text) == strspn(text, "0123456789+-.,' \xc2\xa0\xe2\x80\xaf"))
        advice = "Save numbers without thousands separators";
    else if (strpbrk(text, "0123456789") && !column_is_words(column))
        advice = "Write the number alone";
    else if (!column_is_words(column))
        advice = "Correct it, or write NA for a missing value";
    return column_fail(column, index, error, "%s is not a number%s%s", text_shown(arena, text),
                       advice ? ". " : "", advice ? advice : "");
}

const Column *column_as_numbers(Arena *arena, const Column *column, const char *advice, BmodError *error) {
    const TextSet *texts = &column->texts;
    if (!texts->list.count) return column;
    bool has_yes_no = false;
    double *values = ARENA_ARRAY(arena, double, texts->list.count);
    const bool is_words = column_is_words(column);
    for (int i = 0; i < texts->list.count; i++) {
        const char *text = texts->list.items[i];
        if (!text_number(text, &values[i])) values[i] = is_words ? yes_no_value(text) : NAN;
        has_yes_no |= is_words && !isnan(values[i]);
    }
    Column *numbers = arena_copy(arena, column, 1, sizeof *column);
    numbers->texts = (TextSet){0};
    numbers->cells = arena_copy(arena, column->cells, (size_t)column->count, sizeof *column->cells);
    for (int64_t i = 0; i < column->count; i++) {
        const int text = cell_text(column->cells[i]);
        if (text < 0) continue;
        numbers->cells[i] = values[text];
        if (!isnan(values[text])) continue;
        fail_word(arena, column, i, has_yes_no ? "Other rows say yes or no, true or false" : advice, error);
        return NULL;
    }
    return numbers;
}
