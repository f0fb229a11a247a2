/* hosts/cli/results.h: what the commands that judge a model share in printing their results. */
#ifndef BMOD_HOSTS_CLI_RESULTS_H
#define BMOD_HOSTS_CLI_RESULTS_H

#include "analysis/evidence/evidence.h"
#include "hosts/common/commands.h"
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

void append_words(Arena *arena, BmodWords *to, const BmodWords *words);

/* A paragraph after a table. Any text is safe. */
void print_remark(const char *text);
/* Ends the results, prints the warnings after them, and returns the exit status. */
int finish_with_warnings(const BmodWords *warnings, bool strict);

#endif
