/* hosts/cli/predict_printer.h: the rows of `predict` as a table, CSV or JSON. */
#ifndef BMOD_HOSTS_CLI_PREDICT_PRINTER_H
#define BMOD_HOSTS_CLI_PREDICT_PRINTER_H

#include "analysis/prediction/categories.h"
#include "runtime/diagnostics/columns.h"

enum { MOST_NUMBERS = 6 };

typedef struct {
    bool mean, draws, missing, new_levels, hdi, all, csv, json;
    const char *along;
    double mass;
    int64_t seed;
} PredictOptions;

/* Results go out a row at a time, in one of three forms. */
typedef struct {
    const PredictOptions *options;
    const char *place; /* the heading of what tells an outcome's rows apart */
    const char *const *keys, *const *headings;
    int n_numbers;
    BmodTable table;
    int64_t n_rows;
    unsigned
        are_outcomes; /* a bit for each number that is a value of the outcome, and so may be a category */
} Printer;

/* The first number is the row's place, unless a level is. */
void printer_add_row(Printer *printer, const Categories *outcome, const char *level, const double *numbers);
void printer_finish(Printer *printer);

void print_csv_number(double value);

#endif
