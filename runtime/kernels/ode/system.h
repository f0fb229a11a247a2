/* runtime/kernels/ode/system.h: y' = f(t, y, theta) with its forward sensitivities, as the methods see it.
 *
 * Each element of y is a dual (abi/ode.h), whose derivatives are in the columns p: the varying elements of
 * theta, then y0 if it varies, then t0 if it does. Where one dual cannot hold them all, the state is repeated
 * in groups, each with its own columns. All that together is z, and z' is f applied to each group. */
#ifndef BMOD_RUNTIME_KERNELS_ODE_SYSTEM_H
#define BMOD_RUNTIME_KERNELS_ODE_SYSTEM_H

#include "abi/ode.h"
#include "runtime/kernels/callback.h"
#include "runtime/simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { DUAL = BMOD_DUAL_WIDTH, COLUMNS_IN_DUAL = DUAL - 1 };
_Static_assert((int)DUAL == (int)BMOD_LANES, "a dual is one BmodLanes");

static const BmodLanes dual_one = {1};

enum { OWN_TIME, OWN_STATE, N_OWN };
enum { RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, MOST_STEPS };

/* The function's arguments for each group, `stride` apart, with the derivatives of theta along its columns.
 */
typedef struct {
    double *arguments;
    int64_t stride, n_groups;
    bool wants_derivatives;
} Directions;

typedef struct {
    const SolverCall *call;
    const double *in;
    Callback f;          /* holds the status; opened only for a function that is BMOD_ODE_PLAIN */
    BmodEntry *compiled; /* any other */
    int64_t n, n_columns;
    int64_t size; /* of z, in reals */
    Directions sensitivities;

    double t, *z;
    double relative_tolerance, *absolute_tolerances; /* for one step, and for each element of z */
    double step;                                     /* the next to try */
    double steps_left;                               /* before the next of the times */

    const double *times;
    int64_t n_times, n_reached;
    double *solution; /* z at each of the times */

    double *work; /* for the method that is running */
} Ode;

/* system.c */

static inline int64_t ode_groups_for(int64_t n_columns) {
    return n_columns ? (n_columns + COLUMNS_IN_DUAL - 1) / COLUMNS_IN_DUAL : 1;
}
/* Where in z the derivative of an element along a column is. */
static inline int64_t ode_place(const Ode *ode, int64_t element, int64_t column) {
    return (column / COLUMNS_IN_DUAL * ode->n + element) * DUAL + 1 + column % COLUMNS_IN_DUAL;
}

int64_t ode_arguments_size(const SolverCall *call);
/* Writes the arguments of the group whose columns begin at that one. */
void ode_lay_arguments(const Ode *ode, int64_t first_column, double *arguments);

bool ode_evaluate_plain(Ode *ode, const Directions *directions, double t, const double *z, double *slope);

/* False after a failure, which is in the status. */
BMOD_INLINE bool ode_evaluate(Ode *ode, const Directions *directions, double t, const double *z,
                              double *slope) {
    if (!ode->compiled) return ode_evaluate_plain(ode, directions, t, z, slope);
    const int64_t time = ode->call->own[OWN_TIME].start - ode->call->start, length = ode->n * DUAL;
    for (int64_t g = 0; g < directions->n_groups; g++) {
        double *arguments = directions->arguments + g * directions->stride;
        arguments[time] = t;
        const int64_t status = ode->compiled(ode->f.context, z + g * length, slope + g * length, arguments);
        if (status == BMOD_OK) continue;
        ode->f.status = (BmodStatus)status;
        return false;
    }
    return true;
}

/* The same for the values of the first group alone. */
bool ode_evaluate_values(Ode *ode, double t, const double *z, double *slope);

bool ode_is_finite(const double *values, int64_t count);

/* Whether a step of this length may be tried. If so, a rejection by the function during the last one is taken
 * back, since that may only have been too long. If not, the solver has given up. */
BMOD_INLINE bool ode_may_try(Ode *ode, double step) {
    if (ode->f.status == BMOD_FAULT) return false;
    if (!(step > 2 * DBL_EPSILON * fabs(ode->t) + DBL_MIN))
        return callback_give_up(&ode->f, "the ODE solver cannot get past time {}", ode->t);
    if (ode->f.status != BMOD_OK) callback_forgive(&ode->f);
    if (ode->steps_left-- > 0) return true;
    return callback_give_up(&ode->f, "the ODE solver reaches its limit of steps at time {}", ode->t);
}

/* If the next of the times is no later than `t`: sets `*time` to it, and returns where its z is to go. */
BMOD_INLINE double *ode_next_due(Ode *ode, double t, double *time) {
    if (ode->n_reached == ode->n_times || ode->times[ode->n_reached] > t) return NULL;
    ode->steps_left = ode->call->controls[MOST_STEPS];
    *time = ode->times[ode->n_reached];
    return ode->solution + ode->n_reached++ * ode->size;
}

/* Errors are measured in tolerances, by the sum of their fourth powers. Its fourth root is close to the
 * largest of them, but is smooth in the parameters, as the steps then are. This adds those of dual `at`, in a
 * step between these states. The change counts towards the size, so that passing through zero costs nothing.
 */
BMOD_INLINE void ode_add_error(const Ode *ode, int64_t at, const BmodLanes *error, const double *from,
                               const double *to, BmodLanes *total) {
    typedef int64_t Bits __attribute__((vector_size(sizeof(BmodLanes))));
    const BmodLanes size = (BmodLanes)((Bits)LANES(to, at) & INT64_MAX) +
                           (BmodLanes)((Bits)(LANES(to, at) - LANES(from, at)) & INT64_MAX);
    const BmodLanes ratio =
        *error * (1 / (LANES(ode->absolute_tolerances, at) + ode->relative_tolerance * size));
    *total += (ratio * ratio) * (ratio * ratio);
}

/* Straight between powers of two, which is near enough to choose a step by, and far quicker than pow. NaN
 * counts as vast. */
BMOD_INLINE double rough_log2(double x) {
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return (double)(bits & INT64_MAX) * 0x1p-52 - 1023;
}

/* The inverse of that, for a power that is first brought within these limits. */
BMOD_INLINE double rough_exp2(double power, double least, double most) {
    const int64_t bits = (int64_t)(((power < least ? least : power > most ? most : power) + 1023) * 0x1p52);
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

#endif
