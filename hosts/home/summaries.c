/* bin/stansummary and bin/diagnose: bmod's own summary, laid out for CmdStan's clients. */
#include "analysis/approximate/approximation.h"
#include "hosts/common/options.h"
#include "hosts/home/home.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/fit/formats.h"
#include "runtime/owned.h"
#include "support/number.h"
#include "support/output_file.h"
#include "support/parallel.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What the comments of the files say. */
typedef struct {
    double sampling_seconds;
    bool is_approximate;
} Comments;

static Comments read_comments(const BmodWords *paths) {
    Comments comments = {0};
    char *line = NULL;
    size_t capacity = 0;
    LIST_EACH (path, *paths) {
        FILE *in = fopen(*path, "re");
        while (in && getline(&line, &capacity, in) > 0) {
            if (*line != '#') continue;
            if (strstr(line, " seconds (Sampling)")) comments.sampling_seconds += strtod(line + 1, NULL);
            comments.is_approximate |= !strcmp(line, APPROXIMATE_COMMENT);
        }
        if (in) fclose(in);
    }
    free(line);
    return comments;
}

static const BmodDraws *read_draws(Arena *arena, const BmodWords *paths, Comments comments,
                                   BmodError *error) {
    BmodDraws *draws = bmod_own_draws(arena, bmod_draws_new());
    const bool ok = comments.is_approximate && paths->count == 1
                        ? bmod_read_stan_rows(draws, paths->items[0], error)
                        : bmod_read_stan_csv(draws, paths, error);
    return ok ? draws : NULL;
}

typedef struct {
    BmodWords percentiles, variables;
    const char *csv;
    int64_t digits; /* 0 if not given */
} SummaryOptions;

enum { DIGITS_SHOWN = 2, DIGITS_SAVED = 6 };

/* Scaled to equal the standard deviation of a normal distribution. */
static double median_deviation(const BmodSummary *summary, const BmodEstimate *estimate) {
    if (isnan(estimate->of[BMOD_MEAN])) return NAN;
    const BmodDraws *draws = summary->draws;
    const int64_t count = summary->total.n_draws;
    double *values = bmod_array_new(2 * count), *next = values;
    LIST_EACH (chain, draws->chains)
        for (int64_t d = 0; d < chain->count; d++)
            *next++ = *bmod_draw_at(chain, d, estimate->column - draws->columns.items);
    const double deviation = gsl_stats_mad(values, 1, (size_t)count, next);
    free(values);
    return deviation;
}

static void add_cell(BmodTable *table, const char *heading, int digits, double value) {
    const bool is_long = fabs(value) >= pow(10, digits) && fabs(value) < pow(10, DIGITS_SAVED);
    bmod_table_cell(table, heading, is_long ? "%.*f" : "%.*g", is_long ? 0 : digits,
                    isnan(value) ? NAN : value);
}

static BmodTable table_of(const BmodSummary *summary, double seconds, int digits) {
    BmodTable table = {.arena = summary->draws->arena, .corner = "name"};
    LIST_EACH (estimate, summary->estimates) {
        const double *of = estimate->of;
        bmod_table_row(&table, estimate->column->shown);
        add_cell(&table, "Mean", digits, of[BMOD_MEAN]);
        add_cell(&table, "MCSE", digits, of[BMOD_MCSE_MEAN]);
        add_cell(&table, "StdDev", digits, of[BMOD_SD]);
        add_cell(&table, "MAD", digits, median_deviation(summary, estimate));
        for (int i = 0; i < summary->levels.count; i++)
            add_cell(&table, arena_printf(table.arena, "%g%%", 100 * summary->levels.items[i]), digits,
                     estimate->quantiles[i]);
        add_cell(&table, "ESS_bulk", digits, of[BMOD_ESS_BULK]);
        add_cell(&table, "ESS_tail", digits, of[BMOD_ESS_TAIL]);
        add_cell(&table, "ESS_bulk/s", digits, of[BMOD_ESS_BULK] / seconds);
        add_cell(&table, "R_hat", digits > 3 ? digits : 3, of[BMOD_RHAT]);
    }
    return table;
}

static void write_csv(const void *content, FILE *out) {
    const BmodTable *table = content;
    fprintf(out, "%s,%s\n", table->corner, bmod_join(table->arena, &table->headings, ","));
    LIST_EACH (row, table->rows) {
        bmod_print_csv_field(out, row->name);
        fprintf(out, ",%s\n", bmod_join(table->arena, &row->cells, ","));
    }
    fputs("# written_by = bmod\n", out);
}

static bool is_summary(Bytes file) {
    return bytes_begin_with(file, "name,Mean,") && bytes_hold(file, "\n# written_by = bmod\n");
}

static int compare_names(const void *one, const void *other) {
    return strverscmp(((const BmodEstimate *)one)->column->name, ((const BmodEstimate *)other)->column->name);
}

/* Files have the first index fastest, and CmdStan's summaries the last. */
static void order_by_rows(const BmodSummary *summary) {
    BmodEstimate *all = summary->estimates.items, *end = all + summary->estimates.count;
    for (BmodEstimate *first = all, *next = all; first < end; first = next) {
        while (next < end && !strcmp(next->column->variable, first->column->variable)) next++;
        qsort(first, (size_t)(next - first), sizeof *first, compare_names);
    }
}

static bool request_percentiles(Arena *arena, const BmodWords *words, BmodSummaryRequest *request,
                                BmodError *error) {
    static const char *usual[] = {"5", "50", "95"};
    const BmodWords wanted = words->count ? *words : (BmodWords){usual, COUNT_OF(usual)};
    LIST_EACH (word, wanted) {
        double percent = NAN;
        if (!number_parse(*word, strlen(*word), &percent) || !(percent > 0 && percent < 100))
            return bmod_fail(error, "--percentiles takes numbers above 0 and below 100, not '%s'", *word);
        LIST_PUSH(arena, request->quantiles, percent / 100);
    }
    return true;
}

/* With no names given, the sampler's columns are shown too. */
static BmodWords names_to_show(Arena *arena, const BmodDraws *draws, const BmodWords *given) {
    if (given->count) return *given;
    BmodWords names = {0};
    LIST_EACH (column, draws->columns)
        if (!names.count || strcmp(names.items[names.count - 1], column->variable))
            LIST_PUSH(arena, names, column->variable);
    return names;
}

static bool summarise(Arena *arena, const BmodWords *paths, const SummaryOptions *options, BmodError *error) {
    static const FileKind kind = {"summary", .recognises = is_summary};
    BmodSummaryRequest request = {0};
    if (!request_percentiles(arena, &options->percentiles, &request, error)) return false;
    const Comments comments = read_comments(paths);
    const BmodDraws *draws = read_draws(arena, paths, comments, error);
    if (!draws) return false;
    request.names = names_to_show(arena, draws, &options->variables);
    const BmodSummary *summary = bmod_summarise_as(draws, &request, bmod_core_count(), error);
    if (!summary) return false;
    order_by_rows(summary);
    const int digits = options->digits ? (int)options->digits : DIGITS_SHOWN;
    const BmodTable shown = table_of(summary, comments.sampling_seconds, digits);
    bmod_table_print(&shown, stdout);
    if (comments.is_approximate)
        puts("\nThese draws are approximate, and their ESS and R_hat do not show how good.");
    if (!options->csv) return true;
    const BmodTable saved =
        options->digits ? shown : table_of(summary, comments.sampling_seconds, DIGITS_SAVED);
    return file_save(&kind, options->csv, write_csv, &saved, error);
}

#define FIELD(name) offsetof(SummaryOptions, name)

int home_stansummary(Arena *arena, int argc, char **argv) {
    static const BmodOption own[] = {
        {"sig_figs", BMOD_OPTION_INTEGER, FIELD(digits), "N", "significant figures (2, and 6 in a file)",
         .low = 1, .high = 18, .letter = 's'},
        {"percentiles", BMOD_OPTION_NAMES, FIELD(percentiles), "P,...", "which to report (5,50,95)",
         .letter = 'p'},
        {"include_param", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", "only these variables",
         .letter = 'i'},
        {"csv_filename", BMOD_OPTION_TEXT, FIELD(csv), "FILE", "also write the table as CSV", .letter = 'c'},
    };
    SummaryOptions options = {0};
    const BmodCommand command = {.name = "stansummary",
                                 .operands = "FILE...",
                                 .min_operands = 1,
                                 .max_operands = -1,
                                 .description =
                                     "Summarises Stan CSV files, with the columns that CmdStan gives.",
                                 .example = "output_1.csv output_2.csv",
                                 .groups = &(BmodOptionGroup){"Options", own, COUNT_OF(own), &options},
                                 .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    BmodError error;
    return summarise(arena, &paths, &options, &error) ? BMOD_EXIT_DONE : bmod_print_error(&error);
}

int home_diagnose(Arena *arena, int argc, char **argv) {
    const BmodCommand command = {.name = "diagnose",
                                 .operands = "FILE...",
                                 .min_operands = 1,
                                 .max_operands = -1,
                                 .description =
                                     "Prints the warnings that `bmod summary` gives for Stan CSV files.",
                                 .example = "output_1.csv output_2.csv"};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    if (read_comments(&paths).is_approximate) {
        puts("These draws are approximate, so a sampler's checks do not apply. The file has their pareto_k.");
        return BMOD_EXIT_DONE;
    }
    BmodError error;
    const BmodDraws *draws = read_draws(arena, &paths, (Comments){0}, &error);
    const BmodSummary *summary =
        draws ? bmod_summarise(draws, &(BmodWords){0}, bmod_core_count(), &error) : NULL;
    if (!summary) return bmod_print_error(&error);
    puts("Checked divergences, tree depth, E-BFMI, effective sample sizes and R-hat.\n");
    LIST_EACH (warning, summary->warnings) bmod_print_lines(stdout, arena_printf(arena, "%s\n\n", *warning));
    if (summary->warnings.count)
        puts("In cmdstanr and cmdstanpy, --target-accept is adapt_delta, --max-depth is max_treedepth, "
             "--warmup is\n"
             "iter_warmup, and --draws is iter_sampling.\n");
    /* Scripts look for these words. */
    puts(summary->warnings.count ? "Processing complete." : "Processing complete, no problems detected.");
    return BMOD_EXIT_DONE;
}
