/* hosts/cli/numbers.h: options that take lists of numbers, and those of intervals. */
#ifndef BMOD_HOSTS_CLI_NUMBERS_H
#define BMOD_HOSTS_CLI_NUMBERS_H

#include "hosts/common/commands.h"
#include "runtime/diagnostics/summary.h"

typedef struct {
    double mass; /* 0 unless given */
    BmodWords quantiles;
} BmodIntervalOptions;

BmodOptionGroup bmod_interval_options(BmodIntervalOptions *values);

/* These print any usage error, and return an exit status. */

/* The words of an option as numbers from `low` to `high`. */
int bmod_parse_numbers(Arena *arena, const char *command, const char *option, BmodWords words, double low,
                       double high, BmodNumbers *numbers);
/* Those of an option that takes LO,HI, if it was given. */
int bmod_parse_range(Arena *arena, const char *command, const char *option, BmodWords words,
                     BmodNumbers *ends);
int bmod_request_intervals(Arena *arena, const char *command, const BmodIntervalOptions *options,
                           BmodSummaryRequest *request);

#endif
