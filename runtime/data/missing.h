/* runtime/data/missing.h: what stands for a missing value: the marks of other programs, and a study's codes.
 */
#ifndef BMOD_RUNTIME_DATA_MISSING_H
#define BMOD_RUNTIME_DATA_MISSING_H

#include "runtime/data/column.h"

/* Nothing, NA, or what a statistics package, a spreadsheet or a database writes for it. */
bool text_means_missing(const char *text, size_t length);

/* Makes the cells missing that hold this text, or this number in any spelling. */
void column_forget_code(Arena *arena, Column *column, const char *code);

/* The first kept cell whose value looks like a code, such as -99 among ages or "?" among levels; else -1.
 * The values of `fitted`, which may be NULL, also show what is usual. */
int64_t column_likely_code(const Column *column, const Column *fitted);

#endif
