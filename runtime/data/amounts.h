/* runtime/data/amounts.h: one number as a spreadsheet shows it: $1,200.50, (35), 25%, 12 kg, <0.5. */
#ifndef BMOD_RUNTIME_DATA_AMOUNTS_H
#define BMOD_RUNTIME_DATA_AMOUNTS_H

#include "support/arena.h"

#include <stdbool.h>

typedef enum { UNIT_NONE, UNIT_PERCENT, UNIT_CURRENCY, UNIT_MEASURE } UnitKind;

typedef struct {
    double with_point, with_comma; /* its value if that mark is decimal; NaN if the mark cannot be */
    UnitKind kind;
    const char *unit; /* in the singular; empty for none */
    bool is_bound, is_bracketed, has_marks;
} Amount;

/* False for any other text, such as 18-25, 1st or 3B. */
bool amount_parse(Arena *arena, const char *text, Amount *amount);

#endif
