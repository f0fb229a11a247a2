/* runtime/data/formats.h: whole columns of formatted numbers, dates or times, and labels that look so. */
#ifndef BMOD_RUNTIME_DATA_FORMATS_H
#define BMOD_RUNTIME_DATA_FORMATS_H

#include "runtime/data/column.h"

typedef enum {
    TEXTS_LABELS,
    TEXTS_DOUBTFUL, /* a few that recur, such as 10mg, 20mg and 40mg: more likely a design's levels */
    TEXTS_QUANTITIES,
} TextsKind;

TextsKind column_texts_kind(const Column *column);

/* Gives the value of each of the column's texts, NaN for a word, and sets `written`. Fails where the
 * numbers' marks or units leave a doubt. */
bool column_text_values(Arena *arena, const Column *column, double *values, Written *written,
                        BmodError *error);

/* Of a text that has no value: why a date, a time or a bound is no number, and what to do. Else NULL. */
const char *text_why_no_number(Arena *arena, const char *text);

#endif
