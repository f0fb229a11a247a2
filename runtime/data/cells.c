#include "runtime/data/cells.h"

#include "runtime/data/formats.h"
#include "runtime/data/missing.h"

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

/* Between commas a point is decimal unless the user says otherwise, which spares ordinary files all doubt. */
static bool is_decimal_here(const Table *table, char mark) {
    return mark == '.' &&
           (!table || (table->separator != ';' && table->marks.stated != ',' && table->marks.fitted != ','));
}

/* False if the number has this mark, and it may yet prove to separate thousands. */
static bool take_mark(Arena *arena, Column *column, char mark, const char *text, size_t length) {
    Sighting *first = mark == ',' ? &column->comma : &column->point;
    const char *at = first->text && !first->is_presumed ? NULL : memchr(text, mark, length);
    if (!at) return true;
    const bool is_unsure = may_group_thousands(text, length, at);
    if (is_unsure && !is_decimal_here(column->table, mark)) return false;
    if (!first->text || !is_unsure)
        *first = (Sighting){arena_strndup(arena, text, length), column->count, is_unsure};
    return true;
}

void column_push_field(Arena *arena, Column *column, ReadMode mode, const char *text, size_t length) {
    double cell = NAN;
    const bool is_number = parse_number(text, length, &cell);
    const bool is_settled = is_number && take_mark(arena, column, '.', text, length) &&
                            take_mark(arena, column, ',', text, length);
    if (!is_number && text_means_missing(text, length))
        cell = NAN;
    else if (!is_settled || mode == READ_TEXT)
        cell = cell_of_text(text_set_add(arena, &column->texts, text, length));
    column->has_spellings = mode == READ_TEXT;
    column_push(column, cell);
}

static bool check_encoding(const Column *column, BmodError *error) {
    for (int i = 0; i < column->texts.list.count; i++)
        if (!text_is_utf8(column->texts.list.items[i]))
            return column_fail(column, column_first_of_text(column, i), error,
                               "the text is not UTF-8. Save the file as CSV UTF-8, or name its encoding, "
                               "as in --encoding windows-1252");
    return true;
}

/* An identifier too long for a double stays text. */
static bool are_all_numbers(const TextSet *texts) {
    double value = 0;
    for (int i = 0; i < texts->list.count; i++)
        if (!text_number(texts->list.items[i], &value) || fabs(value) >= 0x1p53) return false;
    return true;
}

static size_t leading_zeros(const char *number) {
    const size_t count = strspn(number, "0");
    return count - (count && !is_digit(number[count]));
}

bool spellings_are_one_level(const char *a, const char *b, double value) {
    if (leading_zeros(a) != leading_zeros(b)) return false;
    return value == floor(value) || strlen(a + strcspn(a, ".,")) == strlen(b + strcspn(b, ".,"));
}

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
        else if (!spellings_are_one_level(*first, spelling, values[i]))
            return column_fail(column, column_first_of_text(column, i), error,
                               "the levels '%s' and '%s' are one number. Spell them alike, or rename one",
                               *first, spelling);
    }
    return true;
}

static bool settle_column(Arena *arena, Column *column, BmodError *error) {
    if (!check_encoding(column, error)) return false;
    if (!are_all_numbers(&column->texts)) return true;
    double *values = ARENA_ARRAY(arena, double, column->texts.list.count);
    if (!column_text_values(arena, column, values, &column->written, error)) return false;
    if (column->has_spellings && !check_distinct(arena, column, values, error)) return false;
    for (int64_t i = 0; column->texts.list.count && i < column->count; i++)
        if (cell_text(column->cells[i]) >= 0) column->cells[i] = values[cell_text(column->cells[i])];
    if (column->has_spellings) column->spellings = column->texts;
    column->texts = (TextSet){0};
    return true;
}

bool table_settle(const Inputs *inputs, Table *table, BmodError *error) {
    for (int i = 0; i < inputs->columns.count; i++) {
        const Column *column = inputs->columns.items[i];
        if (column->table != table) continue;
        table->marks.has_comma |= column->comma.text != NULL;
        table->marks.has_point |= column->point.text && !column->point.is_presumed;
    }
    for (int i = 0; i < inputs->columns.count; i++) {
        Column *column = inputs->columns.items[i];
        if (column->table == table && !settle_column(inputs->arena, column, error)) return false;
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
        numbers[i] = text_set_put(arena, &composed, text);
    }
    for (double *cell = column->cells; cell < column->cells + column->count; cell++)
        if (cell_text(*cell) >= 0) *cell = cell_of_text(numbers[cell_text(*cell)]);
    column->texts = composed;
}

/* Italian Excel saves its truth values as VERO and FALSO. */
double yes_no_value(const char *text) {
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

bool column_is_labels(const Column *column) {
    if (column->order.list.count) return true;
    return column_is_words(column) && !column_is_yes_no(column) &&
           column_texts_kind(column) != TEXTS_QUANTITIES;
}

const char *column_labels_doubt(Arena *arena, const Column *column) {
    if (column->order.list.count || column_texts_kind(column) != TEXTS_DOUBTFUL) return NULL;
    return arena_printf(arena,
                        "%s has a few values such as %s, which are taken for the levels of a factor. For a "
                        "quantity, write the numbers alone.",
                        text_shown(arena, column->name), text_shown(arena, column->texts.list.items[0]));
}

/* Where most cells are words, the first number, which is then the likelier slip; else -1. */
static int64_t number_among_words(const Column *column) {
    int64_t first = -1, n_numbers = 0, n_words = 0;
    for (int64_t i = 0; i < column->count; i++) {
        const int text = cell_text(column->cells[i]);
        if (text >= 0)
            n_words += !strpbrk(column->texts.list.items[text], "0123456789");
        else if (!isnan(column->cells[i]) && !n_numbers++)
            first = i;
    }
    return n_words > n_numbers ? first : -1;
}

static bool fail_word(Arena *arena, const Column *column, int64_t index, const char *advice,
                      BmodError *error) {
    const char *text = column->texts.list.items[cell_text(column->cells[index])];
    const char *cause = text_why_no_number(arena, text);
    if (cause) {
        const bool may_be_levels = advice && column_is_words(column);
        return column_fail(column, index, error, "%s %s%s%s", text_shown(arena, text), cause,
                           may_be_levels ? ". " : "", may_be_levels ? advice : "");
    }
    const int64_t stray = number_among_words(column);
    if (stray >= 0)
        return column_fail(column, stray, error,
                           "%s is a number among words such as %s. Correct it, or declare it as a missing "
                           "value with --na",
                           cell_shown(arena, column, stray), text_shown(arena, text));
    if (!column_is_words(column) || column_texts_kind(column) == TEXTS_QUANTITIES)
        advice = strpbrk(text, "0123456789")
                     ? "Write the number alone"
                     : "Correct it, or write NA for a missing value, or declare it as one with --na";
    return column_fail(column, index, error, "%s is not a number%s%s", text_shown(arena, text),
                       advice ? ". " : "", advice ? advice : "");
}

const Column *column_as_numbers(Arena *arena, const Column *column, const char *advice, BmodError *error) {
    const TextSet *texts = &column->texts;
    if (!texts->list.count) return column;
    double *values = ARENA_ARRAY(arena, double, texts->list.count);
    const bool is_words = column_is_words(column);
    bool has_yes_no = false;
    for (int i = 0; is_words && i < texts->list.count; i++) {
        values[i] = yes_no_value(texts->list.items[i]);
        has_yes_no |= !isnan(values[i]);
    }
    Column *numbers = arena_copy(arena, column, 1, sizeof *column);
    const bool is_labels = is_words && column_texts_kind(column) == TEXTS_LABELS;
    if (!has_yes_no && !is_labels && !column_text_values(arena, column, values, &numbers->written, error))
        return NULL;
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
