/* formula/calls.h: the arguments of a call such as s(x, k = 5), matched to its parameters as R does. */
#ifndef BMOD_FORMULA_CALLS_H
#define BMOD_FORMULA_CALLS_H

#include "formula/syntax.h"
#include "support/error.h"
#include "support/words.h"

typedef struct {
    Arena *arena;
    BmodError *error;
    const Node *node;
    Nodes arguments; /* each with its parameter's name as the keyword */
    Nodes rest;      /* those that `...` takes */
} FormulaCall;

/* The signature is a list such as "x, sigma?" or "..., k?", where '?' marks what may be left out. */
bool call_match(Arena *arena, BmodError *error, const Node *node, const char *signature, FormulaCall *call);

/* NULL if it was left out. */
const Node *call_argument(const FormulaCall *call, const char *name);

/* These leave the result as it is if the argument was left out. */
bool call_whole(const FormulaCall *call, const char *name, int least, int most, int *result);
bool call_positive(const FormulaCall *call, const char *name, double *result);
bool call_flag(const FormulaCall *call, const char *name, bool *result);
/* The choices end with NULL, and the result is a position among them. */
bool call_choice(const FormulaCall *call, const char *name, const char *const *choices, int *result);
/* As the argument's own name, which is no expression. */
bool call_name(const FormulaCall *call, const char *name, const Node **result);

/* Fails with a message that starts with the call. */
bool call_fail(const FormulaCall *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
