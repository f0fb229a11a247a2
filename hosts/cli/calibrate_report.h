/* hosts/cli/calibrate_report.h: what `calibrate` found, as a table, JSON and a figure. */
#ifndef BMOD_HOSTS_CLI_CALIBRATE_REPORT_H
#define BMOD_HOSTS_CLI_CALIBRATE_REPORT_H

#include "analysis/calibration/calibration.h"

typedef struct {
    BmodWords truths, variables;
    int64_t n_simulations;
    const char *plot;
    bool observed, all, json;
} CalibrateOptions;

typedef enum { CHECK_RANKS, CHECK_RECOVERY, CHECK_PLACEMENT } Check;

typedef struct {
    Arena *arena;
    Check check;
    uint64_t seed;
    Trials trials;
    const Calibration *calibrations;
    int count, n_faults;
} Findings;

/* Sets the fields after `trials`, and returns the exit status. */
int report_findings(Findings *findings, const CalibrateOptions *options, bool strict);

#endif
