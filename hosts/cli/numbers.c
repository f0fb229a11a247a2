#include "hosts/cli/numbers.h"

#include "support/number.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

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
