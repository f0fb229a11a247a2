#include "hosts/common/summary.h"

#include "runtime/fit/read.h"
#include "runtime/parallel.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

#define FIELD(name) offsetof(BmodSummaryOptions, name)

static const BmodOption summary_options[] = {
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", .help = "only these variables or elements"},
    {"all", BMOD_OPTION_FLAG, FIELD(all), .help = "show every row, however long the table"},
    {"csv", BMOD_OPTION_FLAG, FIELD(csv), .help = "print every statistic at full precision, as CSV"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "the same as JSON, with the chains' diagnostics"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
};

static const BmodOption interval_options[] = {
    {"interval", BMOD_OPTION_REAL, offsetof(BmodIntervalOptions, mass), "MASS",
     .help = "the mass of the central interval and of the HDI (0.95)", .low = 0, .high = 1},
    {"quantiles", BMOD_OPTION_NAMES, offsetof(BmodIntervalOptions, quantiles), "P,...",
     .help = "these quantiles, such as 0.1,0.5,0.9"},
};

BmodOptionGroup bmod_interval_options(BmodIntervalOptions *values) {
    *values = (BmodIntervalOptions){0};
    return (BmodOptionGroup){"Intervals", interval_options, COUNT_OF(interval_options), values};
}

BmodOptionGroup bmod_summary_options(BmodSummaryOptions *values) {
    *values = (BmodSummaryOptions){0};
    return (BmodOptionGroup){"Summary", summary_options, COUNT_OF(summary_options), values};
}

int bmod_parse_numbers(Arena *arena, const char *command, const char *option, BmodWords words, double low,
                       double high, BmodNumbers *numbers) {
    for (int i = 0; i < words.count; i++) {
        double number = NAN;
        if (!number_parse(words.items[i], strlen(words.items[i]), &number) ||
            !(number >= low && number <= high))
            return bmod_usage_error(command, "--%s takes numbers%s, not '%s'", option,
                                    isfinite(low) ? arena_printf(arena, " from %g to %g", low, high) : "",
                                    words.items[i]);
        LIST_PUSH(arena, *numbers, number);
    }
    return BMOD_EXIT_DONE;
}

int bmod_parse_range(Arena *arena, const char *command, const char *option, BmodWords words,
                     BmodNumbers *ends) {
    int status = bmod_parse_numbers(arena, command, option, words, -INFINITY, INFINITY, ends);
    if (status || !ends->count || (ends->count == 2 && ends->items[0] <= ends->items[1])) return status;
    return bmod_usage_error(command, "--%s takes two numbers, the lower first, as in --%s -1,2", option,
                            option);
}

int bmod_request_intervals(Arena *arena, const char *command, const BmodIntervalOptions *options,
                           BmodSummaryRequest *request) {
    *request = (BmodSummaryRequest){.mass = options->mass};
    return bmod_parse_numbers(arena, command, "quantiles", options->quantiles, 0, 1, &request->quantiles);
}

int bmod_request_summary(Arena *arena, const BmodSummaryOptions *options, BmodSummaryRequest *request) {
    int status = bmod_request_intervals(arena, "bmod summary", &options->intervals, request);
    request->names = options->variables;
    return options->csv && options->json ? bmod_usage_error("bmod summary", "choose one of --csv and --json")
                                         : status;
}

int bmod_report_summary(const BmodSummary *summary, const BmodSummaryOptions *options) {
    if (options->csv)
        bmod_summary_print_csv(summary, stdout);
    else if (options->json)
        bmod_print_json(bmod_summary_json(summary));
    else
        bmod_summary_print_table(summary, options->all || options->variables.count, stdout);
    return bmod_finish_summary(summary, options->strict);
}

int bmod_command_summary(Arena *arena, const BmodWords *fits, const BmodSummaryOptions *options) {
    BmodSummaryRequest request;
    int status = bmod_request_summary(arena, options, &request);
    if (status) return status;
    BmodError error;
    BmodDraws *draws = bmod_read_draws(fits, &error);
    BmodSummary *summary = draws ? bmod_summarise_as(draws, &request, bmod_core_count(), &error) : NULL;
    status = summary ? bmod_report_summary(summary, options) : bmod_print_error(&error);
    bmod_draws_free(draws);
    return status;
}
