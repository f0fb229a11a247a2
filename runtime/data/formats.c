#include "runtime/data/formats.h"

#include "runtime/data/amounts.h"
#include "runtime/data/cells.h"

#include <inttypes.h>
#include <pthread.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MOST_DOSES = 5,       /* a design seldom has more levels of one quantity */
    MOST_CATEGORIES = 12, /* nor a scale more steps, such as 1 week, 1 month, 6 months, >1 year */
};

#define DAY "(0?[1-9]|[12][0-9]|3[01])"
#define YEAR "(1[6-9]|2[01])[0-9]{2}"
#define ANY_YEAR "(" YEAR "|[0-9]{2})"
#define MONTH \
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|" \
    "(nov|dec)(ember)?|gen|mag|giu|lug|ago|set|ott|dic)\\.?"
#define TIME "[0-9]{1,3}:[0-5][0-9](:[0-5][0-9])?([.,][0-9]+)? ?([ap]m)? ?(z|[a-z]{3}|[-+][0-9:]{2,5})?"
#define FIGURE "[0-9]+([.,][0-9]+)?"
#define MIXED_FRACTION "[0-9]+ [0-9]+/[0-9]+|[0-9]* ?(¼|½|¾)"
#define TWO_UNITS \
    "[0-9]+ ?('|’|′|°|ft|st|lbs?|y|yrs?|h|hrs?|m|min) ?" FIGURE \
    " ?(\"|''|”|″|'|′|in|lbs?|oz|m|mo|min|s|sec)( ?" FIGURE " ?(\"|″|s|sec))? ?[nsew]?"
#define WITH_ERROR "-?" FIGURE " ?((±|\\+/-) ?" FIGURE ")|-?[0-9]+[.,][0-9]+ ?\\(" FIGURE "%?\\)"

static regex_t date_pattern, time_pattern, compound_pattern;

static void compile_patterns(void) {
    const int flags = REG_EXTENDED | REG_ICASE | REG_NOSUB;
    regcomp(&date_pattern,
            "^([a-z]{3,9},? )?(" YEAR "[-/.]" DAY "[-/.]" DAY "|" DAY "[-/.]" DAY "[-/.]" ANY_YEAR "|" YEAR
            "[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/]" YEAR "|" DAY "(st|nd|rd|th|\\.)?[-/ ]?" MONTH
            "([-/, ]*" ANY_YEAR ")?|" MONTH "[- ](" DAY "(st|nd|rd|th)?,? )?" ANY_YEAR ")([t, ]+" TIME ")?$",
            flags);
    regcomp(&time_pattern, "^" TIME "$", flags);
    regcomp(&compound_pattern, "^(" MIXED_FRACTION "|" TWO_UNITS "|" WITH_ERROR ")$", flags);
}

static bool matches(const regex_t *pattern, const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!strpbrk(text, "0123456789") || (*text > '9' && !strpbrk(text, " -"))) return false;
    pthread_once(&once, compile_patterns);
    return !regexec(pattern, text, 0, NULL, 0);
}

/* 2010-11 names a season, if the column's other texts do too. */
static bool may_be_season(const char *text) {
    return strlen(text) == strlen("2010-11") &&
           (strtol(text, NULL, 10) + 1) % 100 == strtol(text + strlen("2010-"), NULL, 10);
}

const char *text_why_no_number(Arena *arena, const char *text) {
    Amount amount;
    if (matches(&date_pattern, text))
        return "is a date, not a number. For a trend, add a column that counts the days since some date";
    if (matches(&time_pattern, text))
        return "is a time, not a number. For a quantity, add a column of hours, minutes or seconds";
    if (matches(&compound_pattern, text))
        return "is not one number. Write it with decimals, in one unit, and anything else in another column";
    if (!amount_parse(arena, text, &amount)) return NULL;
    if (amount.is_bound)
        return "is a bound, not a number. Write the bound alone, mark such rows in another column, and model "
               "them as censored";
    return amount.is_bracketed ? "is not a number. If the brackets mean a minus, write that" : NULL;
}

/* How many of a column's distinct texts are of each kind. */
typedef struct {
    int n_dates, n_compounds, n_amounts, n_words; /* a time is a compound, as 5'11" is */
    int n_measures, n_bounds, n_marked;           /* among the amounts */
    TextSet units;
} Census;

static Census census_of(Arena *arena, const TextSet *texts) {
    Census census = {0};
    for (int i = 0; i < texts->list.count; i++) {
        const char *text = texts->list.items[i];
        Amount amount;
        if (matches(&date_pattern, text) && !may_be_season(text)) {
            census.n_dates++;
        } else if (matches(&time_pattern, text) || matches(&compound_pattern, text)) {
            census.n_compounds++;
        } else if (amount_parse(arena, text, &amount)) {
            census.n_amounts++;
            census.n_measures += amount.kind == UNIT_MEASURE;
            census.n_bounds += amount.is_bound;
            census.n_marked += amount.has_marks || amount.kind;
            text_set_put(arena, &census.units, amount.unit);
        } else {
            census.n_words++;
        }
    }
    return census;
}

static TextsKind kind_of(const Census *census, int64_t n_rows) {
    const int n_formatted = census->n_dates + census->n_compounds + census->n_amounts;
    const int n_units = census->units.list.count;
    /* As in "1 Never", "2 Often": the words are no units. */
    const bool is_numbered_list = census->n_measures && n_units > 1 && 2 * n_units > census->n_amounts;
    if (n_formatted <= census->n_words || is_numbered_list) return TEXTS_LABELS;
    const bool is_mixed = census->n_bounds || (census->n_measures && n_units > 1);
    const bool is_few = n_formatted <= (is_mixed ? MOST_CATEGORIES : MOST_DOSES);
    if (census->n_amounts == n_formatted && !census->n_marked && (is_few || !is_mixed)) return TEXTS_LABELS;
    const bool may_be_levels = census->n_words || census->n_compounds || census->n_measures || is_mixed;
    return may_be_levels && is_few && n_rows >= 2 * (int64_t)n_formatted ? TEXTS_DOUBTFUL : TEXTS_QUANTITIES;
}

TextsKind column_texts_kind(const Column *column) {
    Arena *arena = arena_new();
    const Census census = census_of(arena, &column->texts);
    const TextsKind kind = kind_of(&census, column->count);
    arena_free(arena);
    return kind;
}

/* The amounts in a column, and what they show of its decimal mark. */
typedef struct {
    const Column *column;
    const Amount **amounts; /* for each text, or NULL */
    int first;              /* the first that has a unit, or -1 */
    Sighting comma, point;  /* numbers whose mark is surely that */
    int unsure;             /* the first text whose value depends on the mark, or -1 */
    bool has_marks;
    bool is_dressed; /* some text is more than a number with one mark */
} Reading;

static Sighting sighting_of(const Column *column, int text) {
    return (Sighting){column->texts.list.items[text], column_first_of_text(column, text), false};
}

static void read_amounts(Arena *arena, Reading *reading) {
    const Column *column = reading->column;
    reading->amounts = ARENA_ARRAY(arena, const Amount *, column->texts.list.count);
    for (int i = 0; i < column->texts.list.count; i++) {
        Amount *amount = ARENA_NEW(arena, Amount);
        const char *text = column->texts.list.items[i];
        if (!amount_parse(arena, text, amount) || amount->is_bound) continue;
        if (amount->kind == UNIT_MEASURE &&
            (matches(&date_pattern, text) || matches(&compound_pattern, text)))
            continue;
        reading->amounts[i] = amount;
        reading->has_marks |= amount->has_marks || amount->kind;
        reading->is_dressed |= !text_number(text, &(double){0});
        if (amount->kind && reading->first < 0) reading->first = i;
        Sighting *sure = isnan(amount->with_point)   ? &reading->comma
                         : isnan(amount->with_comma) ? &reading->point
                                                     : NULL;
        if (sure && !sure->text) *sure = sighting_of(column, i);
        if (!sure && amount->with_point != amount->with_comma && reading->unsure < 0) reading->unsure = i;
    }
}

/* Money may lack its sign in some rows. But 30 among percentages, or among pounds, may be on another scale.
 */
static bool check_one_unit(Arena *arena, const Reading *reading, BmodError *error) {
    const Column *column = reading->column;
    if (reading->first < 0) return true;
    const Amount *first = reading->amounts[reading->first];
    for (int64_t i = 0; i < column->count; i++) {
        const int text = cell_text(column->cells[i]);
        const Amount *amount = text < 0 ? NULL : reading->amounts[text];
        const double value = amount ? fmax(amount->with_point, amount->with_comma) : column->cells[i];
        if (amount && amount->kind ? !strcasecmp(amount->unit, first->unit)
                                   : isnan(value) || value == 0 || first->kind == UNIT_CURRENCY)
            continue;
        const Sighting other = sighting_of(column, reading->first);
        return column_fail(column, other.index, error,
                           "%s is not a number in the same unit as %s in row %" PRId64
                           ". Write the number alone, in one unit for all rows",
                           text_shown(arena, other.text), cell_shown(arena, column, i),
                           column->table ? table_file_row(column->table, i) : 1);
    }
    return true;
}

/* For 1,234 or 1.234, where its own column does not tell; 0 if nothing does. Semicolons separate fields
 * where commas are decimal, so there the burden of proof is on the point. */
static char likely_mark(const Reading *reading) {
    const Table *table = reading->column->table;
    const Marks marks = table ? table->marks : (Marks){0};
    const bool has_semicolons = table && table->separator == ';';
    const bool is_comma = strchr(reading->column->texts.list.items[reading->unsure], ',');
    const char *unit = reading->amounts[reading->unsure]->unit;
    const bool is_contradicted = marks.fitted == '.' ? marks.has_comma : marks.has_point;
    if (marks.stated) return marks.fitted && is_contradicted ? 0 : marks.stated;
    if (!has_semicolons && !marks.has_comma &&
        ((!is_comma && marks.fitted != ',') || !strcmp(unit, "$") || !strcmp(unit, "£")))
        return '.';
    if (is_comma && !marks.has_point && (marks.has_comma || has_semicolons)) return ',';
    if (!is_comma && !marks.has_comma && marks.has_point) return '.';
    if (!is_contradicted && (marks.fitted_groups || marks.fitted == (is_comma ? ',' : '.')))
        return marks.fitted;
    return !is_comma && !has_semicolons && !marks.has_comma ? '.' : 0;
}

static bool fail_unsure(const Column *column, Sighting unsure, BmodError *error) {
    return column_fail(column, unsure.index, error,
                       "'%s' is ambiguous: the mark may be decimal or may separate thousands. Say which mark "
                       "is decimal, with --decimal point or --decimal comma",
                       unsure.text);
}

/* Among plain numbers such as 1.5, a 1,234 may as well be a slip as a thousand. */
static void doubt_lone_groups(const Reading *reading, Sighting *comma, Sighting *point) {
    const Table *table = reading->column->table;
    if (reading->unsure < 0 || reading->is_dressed || (!comma->text && !point->text)) return;
    if (table && (table->marks.stated || table->marks.fitted_groups)) return;
    const Sighting unsure = sighting_of(reading->column, reading->unsure);
    Sighting *same = strchr(unsure.text, ',') ? comma : point;
    if (!same->text) *same = unsure;
}

static bool choose_mark(const Reading *reading, char *mark, BmodError *error) {
    const Column *column = reading->column;
    Sighting comma = reading->comma, point = reading->point;
    doubt_lone_groups(reading, &comma, &point);
    if (comma.text && point.text)
        return column_fail(column, comma.index, error,
                           "'%s' has a comma, but '%s' in row %" PRId64
                           " has a point. Use one decimal mark, or name it with --decimal",
                           comma.text, point.text,
                           column->table ? table_file_row(column->table, point.index) : 1);
    if (point.is_presumed && column->table && column->table->marks.has_comma && !column->table->marks.stated)
        return fail_unsure(column, point, error);
    *mark = comma.text ? ',' : point.text ? '.' : 0;
    if (*mark || reading->unsure < 0 || (*mark = likely_mark(reading))) return true;
    return fail_unsure(column, sighting_of(column, reading->unsure), error);
}

/* Whether it needed more than a decimal mark to be read. */
static bool is_formatted(const char *text, double value) {
    double plain = 0;
    return !isnan(value) && !(text_number(text, &plain) && plain == value);
}

bool column_text_values(Arena *arena, const Column *column, double *values, Written *written,
                        BmodError *error) {
    Reading reading = {column, .first = -1, .comma = column->comma, .point = column->point, .unsure = -1};
    read_amounts(arena, &reading);
    *written = (Written){.unit = reading.first < 0 ? "" : reading.amounts[reading.first]->unit};
    if (!check_one_unit(arena, &reading, error) || !choose_mark(&reading, &written->mark, error))
        return false;
    for (int i = 0; i < column->texts.list.count; i++) {
        const char *text = column->texts.list.items[i];
        const Amount *amount = reading.amounts[i];
        /* Among plain whole numbers, brackets are more likely a remark than a minus. */
        if (amount && (reading.has_marks || !amount->is_bracketed))
            values[i] = written->mark == ',' ? amount->with_comma : amount->with_point;
        else if (!text_number(text, &values[i]))
            values[i] = NAN;
        if (!is_formatted(text, values[i])) continue;
        written->has_groups |= strchr(text, written->mark == ',' ? '.' : ',') != NULL;
        if (written->example && (*written->example == '(' || *text != '(')) continue;
        written->example = text;
        written->value = values[i];
    }
    return true;
}
