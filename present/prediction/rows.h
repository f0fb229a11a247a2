/* present/prediction/rows.h: what `predict` and `effects` print. */
#ifndef BMOD_PRESENT_PREDICTION_ROWS_H
#define BMOD_PRESENT_PREDICTION_ROWS_H

#include "analysis/prediction/table.h"

/* For people, so a number is rounded. */
const char *place_text(Arena *arena, const RowKey *key, Place place);

/* A long table is cut short, unless `all`. */
void prediction_print_table(const Prediction *it, bool all, FILE *out);
void prediction_print_csv(const Prediction *it, FILE *out);
void prediction_print_json(const Prediction *it, FILE *out);
/* Makes each draw and prints it, as CSV. */
bool prediction_print_draws(const Prediction *it, FILE *out, BmodError *error);
/* A sentence that says which of those columns is which row, or NULL if their names do. */
const char *prediction_draws_key(const Prediction *it);

#endif
