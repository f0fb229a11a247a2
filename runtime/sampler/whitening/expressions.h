/* runtime/sampler/whitening/expressions.h: functions of the hyperparameters, each kept once however it is
 * spelt.
 *
 * An expression is known by its values at three fixed points, its fingerprint. One whose fingerprint is a
 * multiple of an earlier one's is taken for that multiple. So tau / tau is 1, and the thousand ways in which
 * a walk's terms arrive at 1 / tau^2 are one. A false match would only make a worse map. */
#ifndef BMOD_RUNTIME_SAMPLER_WHITENING_EXPRESSIONS_H
#define BMOD_RUNTIME_SAMPLER_WHITENING_EXPRESSIONS_H

#include "abi/trace.h"
#include "runtime/sampler/whitening/table.h"

#include <stdbool.h>

enum { BMOD_PRINTS = 3 };
enum { BMOD_ONE = 0 }; /* the first expression */

/* A multiple of an expression. */
typedef struct {
    double factor;
    int expression;
} BmodCoefficient;

typedef enum { BMOD_UNIT, BMOD_COORDINATE, BMOD_SUM, BMOD_PRODUCT, BMOD_CALL } BmodExpressionOp;

typedef struct {
    BmodExpressionOp op;
    int which; /* coordinate or BmodFunction */
    BmodCoefficient a, b;
    double prints[BMOD_PRINTS];
} BmodExpression;

typedef struct {
    Arena *arena;
    LIST(BmodExpression) list; /* operands come first */
    BmodTable by_print;
    bool has_failed; /* there were too many, or one was not finite; the results since are worthless */
} BmodExpressions;

BmodExpressions bmod_expressions_in(Arena *arena);

static inline BmodCoefficient bmod_constant(double value) { return (BmodCoefficient){value, BMOD_ONE}; }
BmodCoefficient bmod_coordinate(BmodExpressions *all, int coordinate);
BmodCoefficient bmod_plus(BmodExpressions *all, BmodCoefficient a, BmodCoefficient b);
BmodCoefficient bmod_times(BmodExpressions *all, BmodCoefficient a, BmodCoefficient b);
BmodCoefficient bmod_call(BmodExpressions *all, BmodFunction function, BmodCoefficient a);

/* Whether it seems never to pass through 0. */
bool bmod_keeps_sign(const BmodExpressions *all, BmodCoefficient a);

/* Sets the value of every expression. */
void bmod_evaluate_expressions(const BmodExpressions *all, const double *position, double *values);

#endif
