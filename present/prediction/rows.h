/* present/prediction/rows.h: what `predict` prints. */
#ifndef BMOD_PRESENT_PREDICTION_ROWS_H
#define BMOD_PRESENT_PREDICTION_ROWS_H

#include "analysis/prediction/table.h"

/* A long table is cut short, unless `all`. */
void prediction_print_table(const Prediction *it, bool all, FILE *out);
void prediction_print_csv(const Prediction *it, FILE *out);
void prediction_print_json(const Prediction *it, FILE *out);
/* Makes each draw and prints it, as CSV. */
bool prediction_print_draws(const Prediction *it, FILE *out, BmodError *error);

#endif
