/* runtime/kernels/callback.h: what the solvers share. The arguments of each are those of a SolverCall, in
 * order. The last of them are the input of a model's auxiliary function, whose own arguments (the time and
 * state, say) hold the solver's starting values. */
#ifndef BMOD_RUNTIME_KERNELS_CALLBACK_H
#define BMOD_RUNTIME_KERNELS_CALLBACK_H

#include "abi/ode.h"
#include "runtime/kernel.h"
#include "support/arena.h"

#include <stdbool.h>

enum { MOST_OWN_ARGUMENTS = 3, N_CONTROLS = 3, MOST_HINTS = 256 };

typedef struct {
    int64_t number; /* of the auxiliary function */
    BmodMethod method;
    double controls[N_CONTROLS]; /* two tolerances, and a limit on the steps */
    BmodOdeForm form;            /* of an ODE's function */
    bool reads_time;             /* an ODE's function does */
    BmodPacked times;            /* of an ODE */
    int64_t start, end;          /* of the function's input */
    BmodPacked own[MOST_OWN_ARGUMENTS];
    int64_t first_shared; /* the other arguments, which the solver passes on */
    int64_t n_varying;    /* elements among those that depend on parameters */
} SolverCall;

SolverCall solver_unpack(const double *in, bool has_times, int n_own);

/* Gives the places of the n_varying elements, one at each call. */
typedef struct {
    const double *in;
    int64_t next, end; /* within the argument that it has come to */
} VaryingPlaces;

static inline VaryingPlaces solver_varying_places(const SolverCall *call, const double *in) {
    return (VaryingPlaces){in, call->first_shared, call->first_shared};
}
int64_t solver_next_varying(VaryingPlaces *places);

/* The first values among the arguments that the solver passes on, and returns their count. A narrow peak or a
 * pulse is usually at one of them. */
int solver_gather_hints(const SolverCall *call, const double *in, double hints[MOST_HINTS]);

/* The model's function, to be called at many points. Places are those of the solver's arguments. */
typedef struct {
    BmodContext *context;
    const SolverCall *call;
    int64_t n_values;
    double *in, *in_adj; /* set the own arguments in the first; read derivatives from the second */
    int64_t *varying;
    BmodBuffer result, result_adj;
    int64_t first_value;
    size_t message_length; /* the evaluator's, before any call */
    BmodStatus status;     /* of the first failure, after which the function is called no more */
} Callback;

/* For a solver that calls the function by itself, and needs only the status. False, with a message and
 * `status` set, if the controls are not valid. */
bool callback_begin(Callback *callback, BmodContext *context, const SolverCall *call);
/* The same, ready for calls. Close it in any case. */
bool callback_open(Callback *callback, BmodContext *context, const SolverCall *call, const double *in,
                   int64_t n_values);
void callback_close(Callback *callback);

/* Sets the status to BMOD_REJECT with this message, unless there has been a failure. Returns false. */
bool callback_reject(Callback *callback, const char *format, double shown);

/* The same, where the problem is sound but the solver cannot solve it. These are counted, to warn of them. */
bool callback_give_up(Callback *callback, const char *format, double shown);

/* Counts it without rejecting the point. */
void callback_doubt(Callback *callback, const char *format, double shown);

/* Takes back a rejection by the function, at a point that the solver can do without. */
void callback_forgive(Callback *callback);

/* Each is false after a failure. The derivatives are of a weighted sum of the values, or of one; they need an
 * earlier callback_evaluate, at any point. */
bool callback_evaluate(Callback *callback, double *values);
bool callback_differentiate(Callback *callback, const double *weights);
bool callback_differentiate_one(Callback *callback, int64_t value);

#endif
