/* runtime/data/cells.h: what the text of a cell means: a number, a missing value, yes or no, or a word. */
#ifndef BMOD_RUNTIME_DATA_CELLS_H
#define BMOD_RUNTIME_DATA_CELLS_H

#include "runtime/data/inputs.h"
#include "support/unicode.h"

/* Drops spaces, also Unicode's, from both ends. */
void cell_trim(const char **text, size_t *length);

/* Appends a CSV field. */
void column_push_field(Arena *arena, Column *column, ReadMode mode, const char *text, size_t length);

/* Once all of a table is read: refuses text that is not UTF-8 and numbers whose decimal mark is in doubt,
 * and turns columns whose every text is a number into numbers. */
bool table_settle(const Inputs *inputs, Table *table, BmodError *error);

/* Gives texts that are canonically equal one spelling and one number. */
void column_compose(Arena *arena, Column *column);

/* A number with either decimal mark. */
bool text_number(const char *text, double *value);

/* Of two spellings of one number: 3 and 3.0 are one level, but not 007 and 7, nor the items 1.1 and 1.10. */
bool spellings_are_one_level(const char *a, const char *b, double value);
/* 1 for yes or true, 0 for no or false, and NaN for any other word. */
double yes_no_value(const char *text);

/* Whether some cell is text and none is a number. */
bool column_is_words(const Column *column);
/* Whether every cell that is present is yes, no, true or false. */
bool column_is_yes_no(const Column *column);

/* Whether it is a factor unless the user says otherwise: given as one; or words, but not yes and no,
 * formatted numbers or dates. */
bool column_is_labels(const Column *column);
/* For such a column: a sentence for the user if it may be a quantity after all, else NULL. */
const char *column_labels_doubt(Arena *arena, const Column *column);

/* The column itself if it holds no text, else a copy with yes and no as 1 and 0, and with formatted numbers
 * read. Any other text is an error, which ends with `advice` where the whole column is labels. */
const Column *column_as_numbers(Arena *arena, const Column *column, const char *advice, BmodError *error);

#endif
