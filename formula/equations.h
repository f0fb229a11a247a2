/* formula/equations.h: a whole formula, which may be several joined by bf() and mvbind(), to one equation for
 * each outcome. No data are needed yet. */
#ifndef BMOD_FORMULA_EQUATIONS_H
#define BMOD_FORMULA_EQUATIONS_H

#include "formula/terms.h"

/* What may follow an outcome and a '|'. */
typedef enum {
    ADDITION_TRIALS,
    ADDITION_CENS,
    ADDITION_TRUNC,
    ADDITION_WEIGHTS,
    ADDITION_SE,
    ADDITION_MI,
    ADDITION_DEC,
    ADDITION_BHAZ,
    ADDITION_COUNT
} Addition;

/* sigma ~ x, or sigma = 1 */
typedef struct {
    const char *name;
    const Node *constant; /* or else: */
    RightSide side;
} ParameterFormula;

typedef struct {
    const Node *left, *outcome;
    const Node *trials, *failures;         /* at most one of them */
    const Node *additions[ADDITION_COUNT]; /* the calls, or NULL */
    const Node *family;                    /* poisson, "poisson", poisson("log"), or NULL */
    const Node *curve;                     /* with nl = TRUE, the right side as arithmetic; or else: */
    RightSide side;
    LIST(ParameterFormula) parameters;
} Equation;

typedef struct {
    const Node *tree;
    LIST(Equation) equations;
    bool states_rescor, has_rescor;
} Formula;

/* `.` stands for those of `columns` that are not on the left. NULL if an error was added to `diags`. */
const Formula *formula_terms(Arena *arena, const Node *tree, BmodWords columns, Diags *diags);

/* NULL if the equation has none of that name. */
const ParameterFormula *equation_parameter(const Equation *equation, const char *name);
/* The equation whose outcome is just that column, or NULL. */
const Equation *formula_equation_of(const Formula *formula, const char *column);

#endif
