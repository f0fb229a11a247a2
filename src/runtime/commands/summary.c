/* `summary`. */
#include "runtime/commands/summary.h"

#include "runtime/fit/read.h"
#include "runtime/parallel.h"
#include "runtime/terminal.h"

#define FIELD(name) offsetof(BmodSummaryOptions, name)

static const BmodOption summary_options[] = {
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", .help = "only these variables or elements"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row, however long the table"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print every statistic at full precision, as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "the same as JSON, with the chains' diagnostics"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
};

BmodOptionGroup bmod_summary_options(BmodSummaryOptions *values) {
    *values = (BmodSummaryOptions){0};
    return (BmodOptionGroup){"Summary", summary_options, COUNT_OF(summary_options), values};
}

int bmod_finish_summary(const BmodSummary *summary, bool strict) {
    int status = bmod_finish_output(strict && summary->warnings.count ? BMOD_EXIT_FAULT : BMOD_EXIT_DONE);
    for (int i = 0; i < summary->warnings.count; i++) bmod_print_warning(summary->warnings.items[i]);
    return status;
}

int bmod_command_summary(const BmodWords *fits, const BmodSummaryOptions *options) {
    if (options->csv && options->json)
        return bmod_usage_error("bmod summary", "choose one of --csv and --json");
    BmodError error;
    BmodDraws *draws = bmod_read_draws(fits, &error);
    BmodSummary *summary =
        draws ? bmod_summarise(draws, &options->variables, bmod_core_count(), &error) : NULL;
    if (summary && options->csv)
        bmod_summary_print_csv(summary, stdout);
    else if (summary && options->json)
        bmod_print_json(bmod_summary_json(summary));
    else if (summary)
        bmod_summary_print_table(summary, options->all || options->variables.count, stdout);
    int status = summary ? bmod_finish_summary(summary, options->strict) : bmod_print_error(&error);
    bmod_draws_free(draws);
    return status;
}
