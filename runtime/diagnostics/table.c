/* A summary for people. */
#include "runtime/diagnostics/summary.h"
#include "runtime/exact/exact.h"
#include "support/terminal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROWS_WANTED = 50, LEAST_ROWS_A_VARIABLE = 3 };

/* The order in which a narrow terminal loses columns. The warnings do not depend on what is shown. */
enum {
    SPARE_MCSE = 1,
    SPARE_ESS_TAIL,
    SPARE_MODE,
    SPARE_HDI,
    SPARE_MEDIAN,
    SPARE_HISTOGRAM,
    SPARE_ESS_BULK,
    SPARE_CHOSEN_HDI,
    SPARE_RHAT,
};

static const struct {
    const char *heading;
    BmodStatistic statistic;
    int rank;
} diagnostics[] = {{"mcse", BMOD_MCSE_MEAN, SPARE_MCSE},
                   {"ess_bulk", BMOD_ESS_BULK, SPARE_ESS_BULK},
                   {"ess_tail", BMOD_ESS_TAIL, SPARE_ESS_TAIL},
                   {"rhat", BMOD_RHAT, SPARE_RHAT}};

/* Those that give so many digits of the spread; negative for a spread in the thousands, and NaN if there is
 * none. With heavy tails the sd overstates it, and the interval is the better guide. Where the draws span
 * many powers of ten on one side of zero, the median must keep two digits. */
static double decimals_for(const BmodEstimate *estimate, int n_digits) {
    const double *of = estimate->of, width = of[BMOD_Q97_5] - of[BMOD_Q2_5];
    double spread = width > 0 ? fmin(of[BMOD_SD], width) : of[BMOD_SD];
    if (of[BMOD_Q2_5] > 0 || of[BMOD_Q97_5] < 0) spread = fmin(spread, 10 * fabs(of[BMOD_Q50]));
    return estimate->is_constant || !(spread > 0 && isfinite(spread)) ? NAN
                                                                      : n_digits - 1 - floor(log10(spread));
}

/* Past these, a number has an exponent. */
enum { MOST_DECIMALS = 7, MOST_WHOLE_DIGITS = 9 };
enum { USUAL_DIGITS = 4, DIGITS_OF_SPREAD = 3 };

/* Enough to tell the ends of the interval from the median, however far from zero they all lie. */
static int digits_for(const BmodEstimate *estimate, int n_digits) {
    const double n_whole = floor(log10(fabs(estimate->of[BMOD_Q50]))) + 1;
    return (int)fmin(DBL_DIG + 1, fmax(USUAL_DIGITS, n_whole + decimals_for(estimate, n_digits)));
}

static void format_cell(char *cell, double value, double decimals, int digits) {
    const double n_whole = floor(log10(fabs(value))) + 1;
    if (isnan(value))
        snprintf(cell, BMOD_CELL_SIZE, "NA");
    else if (n_whole <= MOST_WHOLE_DIGITS &&
             (isnan(decimals) ? n_whole > USUAL_DIGITS : decimals <= MOST_DECIMALS))
        snprintf(cell, BMOD_CELL_SIZE, "%.*f", (int)fmax(0, decimals), value);
    else
        snprintf(cell, BMOD_CELL_SIZE, "%.*g", digits, value);
}

/* A small value, such as the sd, does not need all the digits of the median. */
void bmod_format_on_scale(const BmodEstimate *estimate, double value, int n_digits,
                          char cell[BMOD_CELL_SIZE]) {
    const double n_spare = fmax(0, floor(log10(fabs(estimate->of[BMOD_Q50] / value))));
    format_cell(cell, value, decimals_for(estimate, n_digits),
                (int)fmax(USUAL_DIGITS, digits_for(estimate, n_digits) - n_spare));
}

void bmod_format_statistic(const BmodEstimate *estimate, BmodStatistic statistic, char cell[BMOD_CELL_SIZE]) {
    bool is_ess = statistic >= BMOD_ESS_BULK && statistic <= BMOD_ESS_MEAN;
    if (is_ess || statistic == BMOD_RHAT)
        format_cell(cell, estimate->of[statistic], is_ess ? 0 : 3, USUAL_DIGITS);
    else
        bmod_format_on_scale(estimate, estimate->of[statistic], DIGITS_OF_SPREAD, cell);
}

void bmod_table_statistic(BmodTable *table, const char *heading, const BmodEstimate *estimate,
                          BmodStatistic statistic) {
    char cell[BMOD_CELL_SIZE];
    bmod_format_statistic(estimate, statistic, cell);
    bmod_table_cell(table, heading, "%s", cell);
}

static void add_on_its_scale(BmodTable *table, const char *heading, const BmodEstimate *estimate,
                             double value) {
    char cell[BMOD_CELL_SIZE];
    bmod_format_on_scale(estimate, value, DIGITS_OF_SPREAD, cell);
    bmod_table_cell(table, heading, "%s", cell);
}

static void add_histogram(BmodTable *table, const BmodEstimate *estimate) {
    static const char *const bars[BMOD_HISTOGRAM_TOP + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    char text[BMOD_HISTOGRAM_BINS * sizeof "█"], *end = text;
    for (int b = 0; b < BMOD_HISTOGRAM_BINS; b++) end = stpcpy(end, bars[estimate->histogram[b]]);
    bmod_table_cell(table, "histogram ", "%s", text);
}

void bmod_table_add_estimate(BmodTable *table, const BmodSummary *summary, const BmodEstimate *estimate) {
    Arena *arena = table->arena;
    bmod_table_row(table, estimate->column->shown);
    bmod_table_statistic(table, "mean", estimate, BMOD_MEAN);
    bmod_table_statistic(table, "sd", estimate, BMOD_SD);
    bmod_table_statistic(table, "mode", estimate, BMOD_MODE);
    bmod_table_spare(table, SPARE_MODE);
    for (int i = 0; i < summary->levels.count; i++) {
        const double level = summary->levels.items[i];
        add_on_its_scale(table, arena_printf(arena, "%.10g%%", 100 * level), estimate,
                         estimate->quantiles[i]);
        if (level == 0.5 && !summary->has_chosen_levels) bmod_table_spare(table, SPARE_MEDIAN);
    }
    for (int end = 0; end < 2; end++) {
        add_on_its_scale(table, arena_printf(arena, "hdi%.10g_%s", 100 * summary->mass, end ? "hi" : "lo"),
                         estimate, estimate->hdi[end]);
        bmod_table_spare(table, summary->has_chosen_mass ? SPARE_CHOSEN_HDI : SPARE_HDI);
    }
    const bool has_chains = !summary->draws->is_exact && !summary->draws->approximation_note;
    for (int i = 0; i < COUNT_OF(diagnostics) && has_chains; i++) {
        bmod_table_statistic(table, diagnostics[i].heading, estimate, diagnostics[i].statistic);
        bmod_table_spare(table, diagnostics[i].rank);
    }
    add_histogram(table, estimate);
    bmod_table_spare(table, SPARE_HISTOGRAM);
}

static const char *note_of_cut(Arena *arena, const BmodEstimate *hidden, int count) {
    double ess = NAN, rhat = NAN;
    for (int e = 0; e < count && !hidden->column->is_discrete; e++) {
        ess = fmin(ess, hidden[e].of[BMOD_ESS_BULK]);
        rhat = fmax(rhat, hidden[e].of[BMOD_RHAT]);
    }
    const char *worst =
        isnan(ess) ? ""
                   : arena_printf(arena, ", with ess_bulk at least %.0f and rhat at most %.3f", ess, rhat);
    return arena_printf(arena, "  ... %d more of %s%s", count, hidden->column->variable, worst);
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

/* Adds either the long variables or the short. Returns whether any row was left out. */
static bool add_variables(BmodTable *table, const BmodSummary *summary, int longest, bool are_long) {
    bool any_cut = false;
    for (int e = 0, length = 0; e < summary->estimates.count; e += length) {
        const BmodEstimate *variable = &summary->estimates.items[e];
        length = variable_length(summary, e);
        if ((length > BMOD_SHORT_VARIABLE) != are_long) continue;
        int n_shown = length <= longest ? length : LEAST_ROWS_A_VARIABLE;
        for (int i = 0; i < n_shown; i++) bmod_table_add_estimate(table, summary, &variable[i]);
        if (n_shown == length) continue;
        bmod_table_row(table, note_of_cut(table->arena, variable + n_shown, length - n_shown));
        any_cut = true;
    }
    return any_cut;
}

/* Short variables come first, so that a derived intercept is not lost below the groups' effects. */
static bool print_rows(const BmodSummary *summary, bool all, FILE *out) {
    BmodTable table = {.arena = summary->draws->arena, .corner = "variable"};
    const int longest = all ? summary->estimates.count : longest_shown_whole(summary);
    bool any_cut = add_variables(&table, summary, longest, false);
    any_cut |= add_variables(&table, summary, longest, true);
    bmod_table_print(&table, out);
    return any_cut;
}

static void print_health(const BmodSummary *summary, FILE *out) {
    const BmodChainHealth *total = &summary->total;
    fprintf(out, "\n%" PRId64 " draw%s from %d chain%s", total->n_draws, total->n_draws == 1 ? "" : "s",
            summary->chains.count, summary->chains.count == 1 ? "" : "s");
    if (summary->has_sampler_columns) fprintf(out, "; %" PRId64 " divergent", total->n_divergent);
    if (summary->has_sampler_columns && summary->draws->max_depth)
        fprintf(out, ", %" PRId64 " at the depth limit", total->n_at_max_depth);
    if (!isnan(total->e_bfmi)) fprintf(out, "; least E-BFMI %.2f", total->e_bfmi);
    fputs(".\n", out);
}

void bmod_summary_print_table(const BmodSummary *summary, bool all, FILE *out) {
    bmod_print_states(summary->draws, all, out);
    bool any_cut = print_rows(summary, all, out);
    if (summary->draws->approximation_note)
        bmod_print_lines(out,
                         arena_printf(summary->draws->arena, "\n%s\n", summary->draws->approximation_note));
    else if (!summary->draws->is_exact)
        print_health(summary, out);
    if (summary->hidden.count) {
        fputs("Hidden, but diagnosed: ", out);
        bmod_print_text(out, bmod_join(summary->draws->arena, &summary->hidden, ", "));
        fputs(".\n", out);
    }
    if (any_cut || summary->hidden.count) fputs("'bmod summary FIT --all' shows every row.\n", out);
    if (!summary->draws->modes_note) return;
    fputc('\n', out);
    bmod_print_text(out, summary->draws->modes_note);
    fputc('\n', out);
}
