/* runtime/kernels/ode/methods.h: the ways to advance an ODE. Each writes the solution at the times that it
 * passes, and leaves a failure in the status. */
#ifndef BMOD_RUNTIME_KERNELS_ODE_METHODS_H
#define BMOD_RUNTIME_KERNELS_ODE_METHODS_H

#include "runtime/kernels/ode/system.h"

/* runge_kutta.c. It ends before `until`, with no failure, if it finds the system stiff. */
int64_t runge_kutta_room(const Ode *ode);
void runge_kutta_advance(Ode *ode, double until);

/* bdf.c. A Bdf remembers the last steps, so it serves only while nothing else moves the ODE. Release it with
 * free(). */
typedef struct Bdf Bdf;
Bdf *bdf_start(Ode *ode);
void bdf_advance(Bdf *bdf, double until);

/* linear.c, for BMOD_ODE_LINEAR. It solves for all the times; or does nothing, and returns false, if the
 * others would do better. */
int64_t linear_room(const Ode *ode);
bool linear_solve(Ode *ode);

/* forcing.c: where a step must end, lest it pass over a pulse or a jump in the function's dependence on time.
 */
typedef struct {
    double time;
    double resume; /* the same; or just later, if there is a jump between the two */
} Stop;

/* Returns them in order, to be released with free(). It uses the work area, for two states. */
Stop *forcing_find_stops(Ode *ode, int64_t *count);

#endif
