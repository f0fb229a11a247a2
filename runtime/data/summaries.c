#include "runtime/data/summaries.h"

#include "runtime/data/cells.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LONGEST_LABEL = 48,
    LONGEST_RUN = 32,      /* of labelled rows; more in a row are a level */
    FEWEST_UNLABELLED = 4, /* rows above a total that has no label, lest it be chance */
    MOST_UNLABELLED = 6,   /* rows of statistics at the foot that have no label */
    MOST_DECIMALS = 6,
};

/* How far from a statistic a cell may be: by three digits, or by its own rounding up to a limit. */
static const double exact_share = 1e-3, rounded_share = 0.05;

static const char *const statistic_names[N_STATISTICS] = {
    NULL,       "total",          "mean",  "median",  "standard deviation",
    "variance", "standard error", "count", "minimum", "maximum"};

static Statistic statistic_of_word(const char *word, size_t length) {
    static const struct {
        const char *word;
        Statistic statistic;
    } words[] = {{"total", STATISTIC_TOTAL},
                 {"totals", STATISTIC_TOTAL},
                 {"tot", STATISTIC_TOTAL},
                 {"totale", STATISTIC_TOTAL},
                 {"totali", STATISTIC_TOTAL},
                 {"totaal", STATISTIC_TOTAL},
                 {"totales", STATISTIC_TOTAL},
                 {"totalt", STATISTIC_TOTAL},
                 {"totaux", STATISTIC_TOTAL},
                 {"subtotal", STATISTIC_TOTAL},
                 {"subtotale", STATISTIC_TOTAL},
                 {"sum", STATISTIC_TOTAL},
                 {"somma", STATISTIC_TOTAL},
                 {"summe", STATISTIC_TOTAL},
                 {"gesamt", STATISTIC_TOTAL},
                 {"somme", STATISTIC_TOTAL},
                 {"suma", STATISTIC_TOTAL},
                 {"mean", STATISTIC_MEAN},
                 {"means", STATISTIC_MEAN},
                 {"average", STATISTIC_MEAN},
                 {"averages", STATISTIC_MEAN},
                 {"avg", STATISTIC_MEAN},
                 {"media", STATISTIC_MEAN},
                 {"mittelwert", STATISTIC_MEAN},
                 {"moyenne", STATISTIC_MEAN},
                 {"promedio", STATISTIC_MEAN},
                 {"median", STATISTIC_MEDIAN},
                 {"mediana", STATISTIC_MEDIAN},
                 {"sd", STATISTIC_SD},
                 {"stdev", STATISTIC_SD},
                 {"stddev", STATISTIC_SD},
                 {"std", STATISTIC_SD},
                 {"dev", STATISTIC_SD},
                 {"deviation", STATISTIC_SD},
                 {"deviazione", STATISTIC_SD},
                 {"ds", STATISTIC_SD},
                 {"var", STATISTIC_VARIANCE},
                 {"variance", STATISTIC_VARIANCE},
                 {"varianza", STATISTIC_VARIANCE},
                 {"se", STATISTIC_SE},
                 {"sem", STATISTIC_SE},
                 {"stderr", STATISTIC_SE},
                 {"err", STATISTIC_SE},
                 {"error", STATISTIC_SE},
                 {"n", STATISTIC_COUNT},
                 {"count", STATISTIC_COUNT},
                 {"conteggio", STATISTIC_COUNT},
                 {"min", STATISTIC_MIN},
                 {"minimum", STATISTIC_MIN},
                 {"minimo", STATISTIC_MIN},
                 {"max", STATISTIC_MAX},
                 {"maximum", STATISTIC_MAX},
                 {"massimo", STATISTIC_MAX}};
    const int initial = *word | ' ';
    for (int i = 0; i < COUNT_OF(words); i++)
        if (*words[i].word == initial && !strncasecmp(words[i].word, word, length) && !words[i].word[length])
            return words[i].statistic;
    return STATISTIC_NONE;
}

/* Periods are dropped, so that S.D. is one word. In "Std. error" and "Total N" the later word decides. */
Statistic statistic_named(const char *text, size_t length) {
    Statistic statistic = STATISTIC_NONE;
    char word[LONGEST_LABEL];
    size_t n_letters = 0;
    for (size_t i = 0; length <= LONGEST_LABEL && i <= length; i++) {
        const unsigned char c = i < length ? (unsigned char)text[i] : ' ';
        if (isalnum(c) || c & 0x80) {
            word[n_letters++] = (char)c;
        } else if (n_letters && (c != '.' || n_letters > 1)) {
            const Statistic named = statistic_of_word(word, n_letters);
            if (named && !(statistic == STATISTIC_SE && named == STATISTIC_MEAN)) statistic = named;
            n_letters = 0;
        }
    }
    return statistic;
}

/* The rows from `start` to before `end`. */
typedef struct {
    int64_t start, end;
} Block;

typedef struct {
    Arena *arena;
    const Table *table;
    LabelledRows labelled;
    LIST(const Column *) columns; /* those of numbers */
    double *values;               /* room for a column */
} Sheet;

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int decimals_of(double shown) {
    int decimals = 0;
    for (double unit = 1; decimals < MOST_DECIMALS && fabs(remainder(shown, unit)) > 1e-9 * unit; unit /= 10)
        decimals++;
    return decimals;
}

static bool is_shown_as(double value, double shown) {
    const double size = fabs(value), unit = pow(10, -decimals_of(shown));
    return fabs(shown - value) <= fmax(exact_share * size, fmin(unit / 2, rounded_share * size));
}

/* The mean of a constant proves nothing, nor does a total of zero. A spread may divide by n or n - 1. */
static bool is_statistic_of(Statistic statistic, double *values, size_t n, double shown) {
    double sum = 0, squares = 0, least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        sum += values[i];
        least = fmin(least, values[i]);
        greatest = fmax(greatest, values[i]);
    }
    const double count = (double)n, mean = sum / count;
    for (size_t i = 0; i < n; i++) squares += (values[i] - mean) * (values[i] - mean);
    if (statistic == STATISTIC_TOTAL) return sum != 0 && is_shown_as(sum, shown);
    if (statistic == STATISTIC_COUNT) return shown == count;
    if (statistic == STATISTIC_MIN) return shown == least;
    if (statistic == STATISTIC_MAX) return shown == greatest;
    if (least == greatest) return false;
    if (statistic == STATISTIC_MEAN) return is_shown_as(mean, shown);
    if (statistic == STATISTIC_MEDIAN) {
        qsort(values, n, sizeof *values, compare_values);
        return is_shown_as((values[(n - 1) / 2] + values[n / 2]) / 2, shown);
    }
    const double power = statistic == STATISTIC_VARIANCE ? 1 : 0.5;
    if (statistic == STATISTIC_SE) squares /= count;
    return is_shown_as(pow(squares / (count - 1), power), shown) ||
           is_shown_as(pow(squares / count, power), shown);
}

static bool summarises(const Sheet *sheet, const Column *column, LabelledRow row, Block block) {
    size_t n = 0;
    for (int64_t i = block.start; i < block.end; i++)
        if (!isnan(column->cells[i])) sheet->values[n++] = column->cells[i];
    return n >= 2 && is_statistic_of(row.statistic, sheet->values, n, column->cells[row.index]);
}

/* A column in which the row holds its statistic of the block, or NULL. Where the label says little, every
 * number in the row must agree. */
static const Column *witness(const Sheet *sheet, LabelledRow row, Block block) {
    const Column *found = NULL;
    for (int i = 0; i < sheet->columns.count; i++) {
        const Column *column = sheet->columns.items[i];
        if (isnan(column->cells[row.index])) continue;
        if (summarises(sheet, column, row, block))
            found = found ? found : column;
        else if (row.statistic >= STATISTIC_COUNT)
            return NULL;
    }
    return found;
}

typedef struct {
    const Column *column; /* NULL until one is found */
    LabelledRow row;
    Block run; /* the labelled rows round it */
} Finding;

static bool fail_summary(const Sheet *sheet, Finding finding, const char *place, BmodError *error) {
    const bool has_others = finding.run.end - finding.run.start > 1;
    return column_fail(finding.column, finding.row.index, error, "this is the %s of the rows %s. Delete %s",
                       statistic_names[finding.row.statistic], place,
                       has_others
                           ? arena_printf(sheet->arena, "the rows of summaries, %" PRId64 " to %" PRId64,
                                          table_file_row(sheet->table, finding.run.start),
                                          table_file_row(sheet->table, finding.run.end - 1))
                           : "the row, and any others like it");
}

/* The labelled rows that follow one another from the one at `first` in the list. */
static Block run_from(LabelledRows labelled, int first) {
    Block run = {labelled.items[first].index, labelled.items[first].index};
    for (int i = first; i < labelled.count && labelled.items[i].index == run.end; i++) run.end++;
    return run;
}

/* Each labelled row is compared with the block above its run. Where "average" is a level, a few of its rows
 * agree by chance; where it labels subtotals, most do. One such row among the data is taken for chance. */
static bool check_blocks(const Sheet *sheet, const int64_t *n_labelled, BmodError *error) {
    Finding firsts[N_STATISTICS] = {0};
    int64_t n_agreeing[N_STATISTICS] = {0};
    Block run = {0}, above = {0};
    for (int i = 0; i < sheet->labelled.count; i++) {
        const LabelledRow row = sheet->labelled.items[i];
        if (row.index >= run.end) {
            above = (Block){run.end, row.index};
            run = run_from(sheet->labelled, i);
        }
        if (row.statistic >= STATISTIC_COUNT || run.end - run.start > LONGEST_RUN) continue;
        const Column *column = witness(sheet, row, above);
        if (column && !n_agreeing[row.statistic]++) firsts[row.statistic] = (Finding){column, row, run};
    }
    for (int s = STATISTIC_TOTAL; s < STATISTIC_COUNT; s++)
        if (2 * n_agreeing[s] > n_labelled[s] && n_agreeing[s] >= 1 + (s != STATISTIC_TOTAL))
            return fail_summary(sheet, firsts[s], "above", error);
    return true;
}

/* Among the last rows, some labels may be unknown, as "CV" or "25%" is. So the data may end at any labelled
 * row there. A label that also occurs among the data is a level. */
static bool check_foot(const Sheet *sheet, const int64_t *n_labelled, BmodError *error) {
    const LabelledRows labelled = sheet->labelled;
    const int64_t n_rows = sheet->table->n_rows;
    int first = labelled.count;
    while (first && labelled.items[first - 1].index >= n_rows - LONGEST_RUN) first--;
    for (int start = first; start < labelled.count; start++) {
        const Block data = {0, labelled.items[start].index}, run = run_from(labelled, start);
        int n_agreeing = 0;
        Finding finding = {0};
        for (int i = start; i < labelled.count; i++) {
            const LabelledRow row = labelled.items[i];
            if (n_labelled[row.statistic] > 1 && row.statistic != STATISTIC_TOTAL) continue;
            const Column *column = witness(sheet, row, data);
            if (column && !n_agreeing++) finding = (Finding){column, row, run};
        }
        /* The rows after a summary are too few to be more data, unless a second summary agrees. */
        const bool is_last = run.end == n_rows ||
                             (finding.row.statistic < STATISTIC_COUNT && 2 * (n_rows - run.end) <= data.end);
        if (n_agreeing + is_last >= 2 && n_agreeing) return fail_summary(sheet, finding, "above", error);
    }
    return true;
}

/* Summaries of each group, or ones made before the data changed, agree with no block. Their place at the
 * foot gives them away: a total or a mean that a blank row sets apart, or that comes with other statistics.
 */
static bool check_labels_alone(const Sheet *sheet, const int64_t *n_labelled, BmodError *error) {
    const Table *table = sheet->table;
    int64_t n_at_foot[N_STATISTICS] = {0}, start = table->n_rows;
    for (int i = sheet->labelled.count - 1; i >= 0 && sheet->labelled.items[i].index == start - 1;
         i--, start--)
        n_at_foot[sheet->labelled.items[i].statistic]++;
    int n_signs = start > 1 && start < table->n_rows &&
                  table_file_row(table, start) - table_file_row(table, start - 1) >
                      table_file_row(table, 1) - table_file_row(table, 0);
    for (int s = STATISTIC_TOTAL; s < N_STATISTICS; s++) {
        if (n_at_foot[s] && n_at_foot[s] < n_labelled[s]) return true;
        n_signs += n_at_foot[s] > 0;
    }
    if (n_signs < 2 || start < 2 || !(n_at_foot[STATISTIC_TOTAL] || n_at_foot[STATISTIC_MEAN])) return true;
    return bmod_fail(error,
                     "%s, row %" PRId64
                     ": from here on, the rows are labelled as totals or means. Delete them, "
                     "or rename them if they are observations",
                     table->path, table_file_row(table, start));
}

static bool check_head(const Sheet *sheet, const int64_t *n_labelled, BmodError *error) {
    const Block run = run_from(sheet->labelled, 0);
    for (int i = 0; !run.start && i < run.end && run.end <= LONGEST_RUN; i++) {
        const LabelledRow row = sheet->labelled.items[i];
        if (row.statistic > STATISTIC_MEAN || n_labelled[row.statistic] > 1) continue;
        const Column *column = witness(sheet, row, (Block){run.end, sheet->table->n_rows});
        if (column) return fail_summary(sheet, (Finding){column, row, run}, "below", error);
    }
    return true;
}

/* A last row that has no label, but is the exact total in two columns. */
static bool check_bare_total(const Sheet *sheet, BmodError *error) {
    const int64_t last = sheet->table->n_rows - 1;
    int n_agreeing = 0;
    for (int i = 0; last >= FEWEST_UNLABELLED && i < sheet->columns.count; i++) {
        const Column *column = sheet->columns.items[i];
        const double shown = column->cells[last];
        double sum = 0;
        int64_t n_terms = 0;
        for (const double *cell = column->cells; cell < column->cells + last; cell++) {
            sum += isnan(*cell) ? 0 : *cell;
            n_terms += *cell > 0 && *cell < shown;
        }
        if (isnan(shown)) continue;
        if (n_terms < FEWEST_UNLABELLED || fabs(sum - shown) > 1e-9 * fabs(shown)) return true;
        if (++n_agreeing == 2)
            return fail_summary(sheet, (Finding){column, {last, STATISTIC_TOTAL}, {last, last + 1}}, "above",
                                error);
    }
    return true;
}

/* To the cell's last digit, and closely for a column of that range. */
static bool is_mean_of_above(const Column *column, int64_t row) {
    double sum = 0, least = INFINITY, greatest = -INFINITY;
    int64_t n = 0;
    for (const double *cell = column->cells; cell < column->cells + row; cell++) {
        if (isnan(*cell)) continue;
        sum += *cell;
        least = *cell < least ? *cell : least;
        greatest = *cell > greatest ? *cell : greatest;
        n++;
    }
    if (n < FEWEST_UNLABELLED) return false;
    const double shown = column->cells[row], unit = pow(10, -decimals_of(shown));
    if (least == greatest) return shown == least;
    return fabs(sum / (double)n - shown) <= fmin(unit / 2, exact_share * (greatest - least));
}

/* A mean has more decimals than the measurements, or too many to agree by chance. A design's centre has not.
 */
static bool looks_computed(const Column *column, int64_t row) {
    const int decimals = decimals_of(column->cells[row]);
    for (int64_t i = 0; decimals < MOST_DECIMALS && i < row; i++)
        if (!isnan(column->cells[i]) && decimals_of(column->cells[i]) >= decimals) return false;
    return true;
}

/* Where every number in the row is a mean, the second column that shows it; one mean may fill a gap. */
static const Column *bare_mean_witness(const Sheet *sheet, int64_t row) {
    const Column *found = NULL;
    int n_computed = 0;
    for (int i = 0; i < sheet->columns.count; i++) {
        const Column *column = sheet->columns.items[i];
        if (isnan(column->cells[row])) continue;
        if (!is_mean_of_above(column, row)) return NULL;
        if (looks_computed(column, row) && ++n_computed == 2) found = column;
    }
    return found;
}

/* A row of means that has no label, and that other statistics may follow. */
static bool check_bare_mean(const Sheet *sheet, BmodError *error) {
    const int64_t n_rows = sheet->table->n_rows;
    for (int64_t row = n_rows - 1; row >= FEWEST_UNLABELLED && row >= n_rows - MOST_UNLABELLED; row--) {
        const Column *column = bare_mean_witness(sheet, row);
        if (column)
            return fail_summary(sheet, (Finding){column, {row, STATISTIC_MEAN}, {row, row + 1}}, "above",
                                error);
    }
    return true;
}

static bool check_labelled(Sheet *sheet, BmodError *error) {
    int64_t n_labelled[N_STATISTICS] = {0};
    for (int i = 0; i < sheet->labelled.count; i++) n_labelled[sheet->labelled.items[i].statistic]++;
    sheet->values = ARENA_ARRAY(sheet->arena, double, sheet->table->n_rows);
    return check_foot(sheet, n_labelled, error) && check_blocks(sheet, n_labelled, error) &&
           check_head(sheet, n_labelled, error) && check_labels_alone(sheet, n_labelled, error);
}

bool table_check_summaries(const Inputs *inputs, const Table *table, LabelledRows labelled,
                           BmodError *error) {
    Sheet sheet = {.arena = arena_new(), .table = table, .labelled = labelled};
    for (int i = 0; i < inputs->columns.count; i++) {
        const Column *column = inputs->columns.items[i];
        if (column->table != table) continue;
        BmodError is_text;
        if (labelled.count && !column_is_yes_no(column))
            column = column_as_numbers(sheet.arena, column, NULL, &is_text);
        if (column && !column->texts.list.count) LIST_PUSH(sheet.arena, sheet.columns, column);
    }
    const bool ok =
        !sheet.columns.count || ((!labelled.count || check_labelled(&sheet, error)) &&
                                 check_bare_total(&sheet, error) && check_bare_mean(&sheet, error));
    arena_free(sheet.arena);
    return ok;
}
