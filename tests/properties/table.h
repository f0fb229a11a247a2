/* tests/properties/table.h: one seeded table of data, written in any order. */
#ifndef BMOD_TESTS_PROPERTIES_TABLE_H
#define BMOD_TESTS_PROPERTIES_TABLE_H

#include "tests/support/test.h"

enum { N_ROWS = 60, N_NEW_ROWS = 5, N_LEVELS = 5, N_COLUMNS = 7 };

/* The columns are the predictors x and g, the exposure t and the trials n; and the outcomes y (positive), k
 * (counts) and s (successes). */
typedef struct {
    const char *path, *new_rows_path;
    int rows[N_ROWS];             /* which row of the table stands at each place in the file */
    const char *levels[N_LEVELS]; /* what each level of g is called, which decides their order */
} Arrangement;

/* The values depend on `seed` alone, and the order of rows, levels and columns also on `shuffle`. */
Arrangement arrange_table(unsigned seed, unsigned shuffle);

#endif
