#include "hosts/cli/commands.h"

#include "analysis/summary.h"
#include "hosts/cli/numbers.h"
#include "present/summary/summary.h"
#include "runtime/owned.h"

static const char name[] = "bmod summary";

typedef struct {
    BmodWords variables;
    BmodIntervalOptions intervals;
    int64_t decimals;
    bool all, csv, json, markdown, latex, draws, strict, r_squared;
} SummaryOptions;

#define FIELD(name) offsetof(SummaryOptions, name)

static const BmodOption summary_options[] = {
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", .help = "only these variables or elements"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row, hidden parameters included"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print every statistic at full precision, as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "the same as JSON, with the chains' diagnostics"},
    {"markdown", BMOD_OPTION_FLAG, FIELD(markdown), .help = "print a table for a paper, in Markdown"},
    {"latex", BMOD_OPTION_FLAG, FIELD(latex), .help = "the same in LaTeX"},
    {"decimals", BMOD_OPTION_INTEGER, FIELD(decimals), "N", "in those two (enough for two digits of each sd)",
     .low = 0, .high = 12},
    {"draws", BMOD_OPTION_FLAG, FIELD(draws),
     .help = "print the draws themselves as CSV, with levels by name"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
};

static const BmodOption model_options[] = {
    {"r-squared", BMOD_OPTION_FLAG, FIELD(r_squared),
     .help = "add Bayesian R-squared, for each outcome that has a mean"}};

static int summarise(Arena *arena, const BmodWords *paths, const SummaryOptions *options) {
    BmodSummaryRequest request;
    const int status = bmod_request_intervals(arena, name, &options->intervals, &request);
    if (status) return status;
    request.names = options->variables;
    request.shows_hidden = options->all;
    BmodError error;
    const BmodFit *fit = bmod_own_fit(arena, bmod_fit_read(paths, &error));
    const BmodSummary *summary = fit ? fit_summary(arena, fit, request, options->r_squared, &error) : NULL;
    if (!summary) return bmod_print_error(&error);
    if (options->csv)
        bmod_summary_print_csv(summary, stdout);
    else if (options->json)
        bmod_print_json(bmod_summary_json(summary));
    else if (options->markdown || options->latex)
        summary_print_for_paper(summary, options->latex ? MARKUP_LATEX : MARKUP_MARKDOWN,
                                (int)options->decimals, stdout);
    else if (options->draws)
        summary_print_draws(summary, stdout);
    else
        bmod_summary_print_table(summary, options->all || options->variables.count, stdout);
    return bmod_finish_with_warnings(&summary->warnings, options->strict);
}

int command_summary(Arena *arena, int argc, char **argv) {
    SummaryOptions options = {.decimals = -1};
    const BmodOptionGroup groups[] = {{"Summary", summary_options, COUNT_OF(summary_options), &options},
                                      bmod_interval_options(&options.intervals),
                                      {"From the model", model_options, COUNT_OF(model_options), &options}};
    const BmodCommand command = {
        .name = name,
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Prints estimates, intervals and diagnostics. A FIT is a fit's directory, a Stan CSV file, or a\n"
            "CSV of draws with `chain` and `draw` columns; several are pooled.",
        .example = "first-fit --interval 0.89",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords fits = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &fits, &status)) return status;
    if (options.r_squared && fits.count > 1) return bmod_usage_error(name, "--r-squared takes one fit");
    if (options.csv + options.json + options.markdown + options.latex + options.draws > 1)
        return bmod_usage_error(name, "choose one of --csv, --json, --markdown, --latex and --draws");
    if (options.decimals >= 0 && !options.markdown && !options.latex)
        return bmod_usage_error(name, "--decimals needs --markdown or --latex");
    if (options.draws && options.r_squared)
        return bmod_usage_error(name, "--draws does not take --r-squared");
    return summarise(arena, &fits, &options);
}
