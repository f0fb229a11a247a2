/* A summary for people. */
#include "runtime/summary/summary.h"
#include "runtime/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROWS_WANTED = 50, LEAST_ROWS_A_VARIABLE = 3, CELL_SIZE = 32 };

typedef enum { ON_ITS_SCALE, WHOLE, THREE_DECIMALS } Style;

static const struct {
    const char *heading;
    BmodStatistic statistic;
    Style style;
} fields[] = {
    {"mean", BMOD_MEAN, ON_ITS_SCALE},
    {"sd", BMOD_SD, ON_ITS_SCALE},
    {"2.5%", BMOD_Q2_5, ON_ITS_SCALE},
    {"50%", BMOD_Q50, ON_ITS_SCALE},
    {"97.5%", BMOD_Q97_5, ON_ITS_SCALE},
    {"hdi95_lo", BMOD_HDI95_LOWER, ON_ITS_SCALE},
    {"hdi95_hi", BMOD_HDI95_UPPER, ON_ITS_SCALE},
    {"mcse", BMOD_MCSE_MEAN, ON_ITS_SCALE},
    {"ess_bulk", BMOD_ESS_BULK, WHOLE},
    {"ess_tail", BMOD_ESS_TAIL, WHOLE},
    {"rhat", BMOD_RHAT, THREE_DECIMALS},
};

enum { N_FIELDS = COUNT_OF(fields) };

typedef struct {
    const char *name;
    bool is_note; /* the name alone, standing for the rows left out */
    char cells[N_FIELDS][CELL_SIZE];
} Row;

typedef LIST(Row) Rows;

/* Three digits of the spread. With heavy tails the sd overstates it, and the interval is the better guide. */
static int decimals_for(const BmodEstimate *estimate) {
    double width = estimate->of[BMOD_Q97_5] - estimate->of[BMOD_Q2_5];
    double spread = width > 0 ? fmin(estimate->of[BMOD_SD], width) : estimate->of[BMOD_SD];
    if (estimate->is_constant || !(spread > 0 && isfinite(spread))) return -1;
    return (int)fmax(0, 2 - floor(log10(spread)));
}

static void format_cell(char *cell, double value, int decimals) {
    if (isnan(value))
        snprintf(cell, CELL_SIZE, "NA");
    else if (decimals < 0 || decimals > 7 || fabs(value) >= 1e9)
        snprintf(cell, CELL_SIZE, "%.4g", value);
    else
        snprintf(cell, CELL_SIZE, "%.*f", decimals, value);
}

static Row estimate_row(const BmodEstimate *estimate) {
    Row row = {.name = estimate->column->shown};
    const int decimals[] = {[ON_ITS_SCALE] = decimals_for(estimate), [WHOLE] = 0, [THREE_DECIMALS] = 3};
    for (int f = 0; f < N_FIELDS; f++)
        format_cell(row.cells[f], estimate->of[fields[f].statistic], decimals[fields[f].style]);
    return row;
}

static Row note_row(Arena *arena, const BmodEstimate *hidden, int count) {
    double ess = NAN, rhat = NAN;
    for (int e = 0; e < count; e++) {
        ess = fmin(ess, hidden[e].of[BMOD_ESS_BULK]);
        rhat = fmax(rhat, hidden[e].of[BMOD_RHAT]);
    }
    const char *worst =
        isnan(ess) ? ""
                   : arena_printf(arena, ", with ess_bulk at least %.0f and rhat at most %.3f", ess, rhat);
    return (Row){.name = arena_printf(arena, "  ... %d more of %s%s", count, hidden->column->variable, worst),
                 .is_note = true};
}

/* How many estimates, from `first` on, belong to one variable. */
static int variable_length(const BmodSummary *summary, int first) {
    const BmodEstimate *estimates = summary->estimates.items;
    int end = first + 1;
    while (end < summary->estimates.count &&
           !strcmp(estimates[end].column->variable, estimates[first].column->variable))
        end++;
    return end - first;
}

/* Variables up to this long are shown whole: the most that keeps the table near the length wanted. */
static int longest_shown_whole(const BmodSummary *summary) {
    int n_of_length[ROWS_WANTED + 1] = {0}, n_rows = 0, cut = LEAST_ROWS_A_VARIABLE + 1;
    for (int e = 0, length = 0; e < summary->estimates.count; e += length) {
        length = variable_length(summary, e);
        n_rows += length < cut ? length : cut;
        if (length <= ROWS_WANTED) n_of_length[length]++;
    }
    for (int length = cut + 1; length <= ROWS_WANTED; length++) {
        n_rows += n_of_length[length] * (length - cut);
        if (n_rows > ROWS_WANTED) return length - 1;
    }
    return ROWS_WANTED;
}

static Rows make_rows(const BmodSummary *summary, bool all, bool *any_hidden) {
    Arena *arena = summary->draws->arena;
    Rows rows = {0};
    Row heading = {.name = "variable"};
    for (int f = 0; f < N_FIELDS; f++) snprintf(heading.cells[f], CELL_SIZE, "%s", fields[f].heading);
    LIST_PUSH(arena, rows, heading);
    int longest = all ? summary->estimates.count : longest_shown_whole(summary);
    for (int e = 0, length = 0; e < summary->estimates.count; e += length) {
        const BmodEstimate *variable = &summary->estimates.items[e];
        length = variable_length(summary, e);
        int n_shown = length <= longest ? length : LEAST_ROWS_A_VARIABLE;
        for (int i = 0; i < n_shown; i++) LIST_PUSH(arena, rows, estimate_row(&variable[i]));
        if (n_shown == length) continue;
        LIST_PUSH(arena, rows, note_row(arena, variable + n_shown, length - n_shown));
        *any_hidden = true;
    }
    return rows;
}

static void widen(int *width, const char *text) {
    if (bmod_text_width(text) > *width) *width = bmod_text_width(text);
}

static void print_rows(const Rows *rows, FILE *out) {
    int name_width = 0, widths[N_FIELDS] = {0};
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        if (!row->is_note) widen(&name_width, row->name);
        for (int f = 0; f < N_FIELDS; f++) widen(&widths[f], row->cells[f]);
    }
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        bmod_print_text(out, row->name);
        if (!row->is_note) fprintf(out, "%*s", name_width - bmod_text_width(row->name), "");
        for (int f = 0; f < N_FIELDS && !row->is_note; f++) fprintf(out, "  %*s", widths[f], row->cells[f]);
        fputc('\n', out);
    }
}

void bmod_summary_print_table(const BmodSummary *summary, bool all, FILE *out) {
    bool any_hidden = false;
    Rows rows = make_rows(summary, all, &any_hidden);
    print_rows(&rows, out);
    const BmodChainHealth *total = &summary->total;
    fprintf(out, "\n%" PRId64 " draws from %d chain%s", total->n_draws, summary->chains.count,
            summary->chains.count == 1 ? "" : "s");
    if (summary->has_sampler_columns) fprintf(out, "; %" PRId64 " divergent", total->n_divergent);
    if (summary->has_sampler_columns && summary->draws->max_depth)
        fprintf(out, ", %" PRId64 " at the depth limit", total->n_at_max_depth);
    if (!isnan(total->e_bfmi)) fprintf(out, "; least E-BFMI %.2f", total->e_bfmi);
    fputs(".\n", out);
    if (any_hidden) fputs("'bmod summary FIT --all' shows every row.\n", out);
}
