/* hosts/common/summary.h: `summary`, and the parts of it that other commands share. */
#ifndef BMOD_HOSTS_COMMON_SUMMARY_H
#define BMOD_HOSTS_COMMON_SUMMARY_H

#include "hosts/common/commands.h"
#include "runtime/diagnostics/summary.h"

typedef struct {
    double mass; /* 0 unless given */
    BmodWords quantiles;
} BmodIntervalOptions;

typedef struct {
    BmodWords variables;
    BmodIntervalOptions intervals;
    bool all, csv, json, strict;
} BmodSummaryOptions;

BmodOptionGroup bmod_interval_options(BmodIntervalOptions *values);
/* The caller adds the group of `intervals`. */
BmodOptionGroup bmod_summary_options(BmodSummaryOptions *values);

/* These print any usage error, and return an exit status. */

/* The words of an option as numbers from `low` to `high`. */
int bmod_parse_numbers(Arena *arena, const char *command, const char *option, BmodWords words, double low,
                       double high, BmodNumbers *numbers);
/* Those of an option that takes LO,HI, if it was given. */
int bmod_parse_range(Arena *arena, const char *command, const char *option, BmodWords words,
                     BmodNumbers *ends);
int bmod_request_intervals(Arena *arena, const char *command, const BmodIntervalOptions *options,
                           BmodSummaryRequest *request);

/* Reads the fits and prints their summary. */
int bmod_command_summary(Arena *arena, const BmodWords *fits, const BmodSummaryOptions *options);
/* Its first and last steps. */
int bmod_request_summary(Arena *arena, const BmodSummaryOptions *options, BmodSummaryRequest *request);
int bmod_report_summary(const BmodSummary *summary, const BmodSummaryOptions *options);

#endif
