/* ast/solvers.h: the builtins that take one of the model's functions, and where each has its arguments.
 *
 * A call is (function, leading..., controls..., shared...). In Stan's older interface the shared arguments
 * are always three, and the controls follow them or are left out. */
#ifndef BMOD_AST_SOLVERS_H
#define BMOD_AST_SOLVERS_H

#include "abi/kernel.h"
#include "ast/ast.h"

typedef enum { SOLVER_ODE, SOLVER_DAE, SOLVER_ROOT, SOLVER_INTEGRAL, SOLVER_MAP } SolverKind;

enum { SOLVER_CONTROLS = 3, SOLVER_OLD_SHARED = 3 };

/* Places among the controls of ode_adjoint_tol_ctl. The tolerances are vectors, with an element for each
 * state. */
enum {
    ADJOINT_FORWARD_TOLERANCES = 1,
    ADJOINT_BACKWARD_TOLERANCES = 3,
    ADJOINT_MOST_STEPS = 6,
    ADJOINT_CONTROLS = 11
};

typedef struct {
    const char *name;
    SolverKind kind;
    BmodMethod method;
    bool is_old;
    int n_controls;
    const double *defaults; /* of all SOLVER_CONTROLS */
} Solver;

/* Ends with one that has no name. */
extern const Solver solvers[];

/* NULL if there is none. */
const Solver *solver_named(const char *name);

typedef struct {
    ExprList leading, controls, shared;
} SolverArguments;

/* False if the call has the wrong number of arguments. */
bool solver_split(const Solver *solver, ExprList args, SolverArguments *parts);

#endif
