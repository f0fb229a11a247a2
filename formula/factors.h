/* formula/factors.h: variables that have levels: text, logical values, and what factor() or relevel() wraps.
 */
#ifndef BMOD_FORMULA_FACTORS_H
#define BMOD_FORMULA_FACTORS_H

#include "formula/values.h"

typedef struct {
    const char *label;
    int code;
    int64_t count; /* of the sample's rows */
} FactorLevel;

typedef struct {
    const Node *source;       /* without factor() and the like */
    const Value *logical;     /* NULL for a column of levels */
    const int *codes;         /* of each row of the sample */
    LIST(FactorLevel) levels; /* the reference first */
    bool has_stated_order;
    bool has_sum_contrasts;
} Factor;

/* factor(...), as.factor(...), ordered(...), relevel(...) or C(...) */
bool node_makes_factor(const Node *node);

/* What those wrap, or else the node. */
const Node *node_without_factor(const Node *node);

/* Sets one of the two, and the other to NULL. */
bool variable_of(const Sample *sample, const Node *node, Factor **factor, const Value **number);
/* Any column as a factor. NULL on failure. */
Factor *factor_of_column(const Sample *sample, const Node *name);

bool factor_set_reference(const Sample *sample, Factor *factor, const char *level);
/* 1 in the rows that have the level at this position, else 0. */
const Value *factor_indicator(const Sample *sample, const Factor *factor, int position);
/* The same for a level of a column. NULL on failure. */
const Value *column_has_level(const Sample *sample, const Node *name, const char *level);

/* 1 * (y == "low") + 2 * (y == "high") */
const Value *factor_positions(const Sample *sample, const Factor *factor);
bool factor_has_numeric_levels(const Factor *factor);

/* Adds the levels that "a", -1, 1:5 or c(...) spells. False if the node is anything else. */
bool list_levels(Arena *arena, const Node *node, BmodWords *labels);

/* The first few, for a message. */
const char *factor_levels_shown(Arena *arena, const Factor *factor);

#endif
