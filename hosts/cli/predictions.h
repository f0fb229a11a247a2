/* hosts/cli/predictions.h: the options and the output that `predict` and `effects` share. */
#ifndef BMOD_HOSTS_CLI_PREDICTIONS_H
#define BMOD_HOSTS_CLI_PREDICTIONS_H

#include "analysis/prediction/table.h"
#include "hosts/common/commands.h"

typedef struct {
    PredictRequest request;
    BmodDataOptions data;
    BmodWords times;
    int groups; /* among the option's words, or -1 */
    const char *plot;
    bool draws, all, csv, json;
} PredictOptions;

enum { N_PREDICTION_GROUPS = 4 };

/* Sets the defaults, and gives the groups of options that fill them in. */
void prediction_options(PredictOptions *options, BmodOptionGroup groups[N_PREDICTION_GROUPS]);
/* Completes the request once the options are parsed. Prints any usage error, and returns an exit status. */
int prediction_options_finish(Arena *arena, const char *command, BmodWords files, PredictOptions *options);

/* These come before and after the statistics. The first is due even if the prediction failed. */
void prediction_print_notes(const Prediction *prediction);
bool prediction_print(const Prediction *prediction, const PredictOptions *options, BmodError *error);

#endif
