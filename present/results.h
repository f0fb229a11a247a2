/* present/results.h: what the tables and JSON of several commands share. */
#ifndef BMOD_PRESENT_RESULTS_H
#define BMOD_PRESENT_RESULTS_H

#include "analysis/evidence/evidence.h"
#include "runtime/diagnostics/columns.h"

#include <jansson.h>

/* "NA" for a NaN; four digits and an exponent where `decimals` is negative or the value is very large. */
void number_cell(BmodTable *table, const char *heading, double value, int decimals);
/* The decimals that show three digits of that spread. */
int decimals_for_spread(double spread);
void evidence_cells(BmodTable *table, const Evidence *evidence);

typedef struct {
    const BmodColumn *column;
    double size;
} Concern;

typedef LIST(Concern) Concerns;

/* Which rows a table of these columns shows: all that fit a screen, or else the few of each long variable
 * with the greatest concern. */
bool *rows_to_show(Arena *arena, const Concerns *concerns, bool all);
/* Says how many rows those leave out, if any. */
void note_hidden_rows(BmodTable *table, const bool *is_shown, int count);

/* Sets a member to a number, or to null if it is not finite. */
void set_number(json_t *object, const char *key, double value);
json_t *words_json(const BmodWords *words);

/* A paragraph after a table. Any text is safe. */
void print_remark(FILE *out, const char *text);

#endif
