/* ast/solvers.h: the builtins that take one of the model's functions, and where each has its arguments.
 *
 * A call is (function, leading..., controls..., shared...). In Stan's older interface the shared arguments
 * are always three, and the controls follow them or are left out. */
#ifndef BMOD_AST_SOLVERS_H
#define BMOD_AST_SOLVERS_H

#include "abi/kernel.h"
#include "ast/ast.h"

typedef enum { SOLVER_ODE, SOLVER_DAE, SOLVER_ROOT, SOLVER_INTEGRAL, SOLVER_MAP, SOLVER_LAPLACE } SolverKind;

typedef enum { LAPLACE_MARGINAL, LAPLACE_DRAW, LAPLACE_NORMAL } LaplaceResult;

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
    LaplaceResult gives;
    const char
        *likelihood; /* of a Laplace approximation: the library's function, or NULL if the model gives one */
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

/* Those of SOLVER_LAPLACE, whose one control is a tuple of options. */
typedef struct {
    ExprList
        likelihood; /* the arguments of the library's; or a function's name, and a tuple of its arguments */
    Expr *block_size, *covariance, *covariance_arguments, *options;
} LaplaceArguments;

enum { OPTION_GUESS, OPTION_TOLERANCE, OPTION_MOST_STEPS };

/* False if the call does not have that form. */
bool laplace_split(const Solver *solver, ExprList args, LaplaceArguments *parts);

#endif
