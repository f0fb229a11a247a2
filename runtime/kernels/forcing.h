/* runtime/kernels/forcing.h: the times at which an ODE's solver must stop, so as not to step over a pulse. */
#ifndef BMOD_RUNTIME_KERNELS_FORCING_H
#define BMOD_RUNTIME_KERNELS_FORCING_H

#include "runtime/kernels/callback.h"

typedef LIST(double) Times;

/* Scans f(t, y, theta) in time, at a fixed state near the initial one, which `f` must still hold. Returns a
 * time within each peak and trough of any of its values, in order. */
Times forcing_find_pulses(Arena *arena, Callback *f, double from, double until);

#endif
