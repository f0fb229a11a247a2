/* runtime/kernels/quadrature.h: integrals of several functions at once, over one interval that may be
 * infinite.
 *
 * The first function leads: the search for mass looks at it alone, and the others are its derivatives. */
#ifndef BMOD_RUNTIME_KERNELS_QUADRATURE_H
#define BMOD_RUNTIME_KERNELS_QUADRATURE_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* The point anchor + offset, which keeps its distance from a limit even where the sum rounds to that. */
typedef struct {
    double anchor, offset;
} Abscissa;

typedef struct {
    /* Sets the first `count` values. False where one of them is not a finite number. */
    bool (*evaluate)(void *context, Abscissa at, int64_t count, double *values);
    void *context;
    int64_t n_functions;
    const double *hints; /* places where a narrow peak may well be */
    int n_hints;
    bool may_hide_mass;        /* worth a long search, if it seems to be 0 everywhere */
    double absolute_tolerance; /* an error that is allowed beside the relative one */
} Integrand;

/* A jump of the leading function, the only one within `clearance` of its place. */
typedef struct {
    double place, clearance, before, after;
} Jump;

typedef enum { QUADRATURE_DONE, QUADRATURE_UNDEFINED, QUADRATURE_INACCURATE } QuadratureStatus;

typedef struct {
    QuadratureStatus status;
    double *integrals;
    LIST(Jump) jumps;
    Abscissa undefined_at;
    bool only_underflows; /* so the integral is 0 for want of anything better */
} Quadrature;

/* The tolerance is relative to the integral of each function's absolute value. The range is cut at 0. */
Quadrature quadrature_integrate(Arena *arena, const Integrand *integrand, double lower, double upper,
                                double tolerance);

/* One of the functions at a plain point; NaN where it is not finite. `values` is room for all of them. */
double integrand_at(const Integrand *integrand, int64_t function, double x, double *values);

/* Narrows `ends` to the neighbouring doubles between which a function passes from nearer `before` to nearer
 * `after`. */
void integrand_find_jump(const Integrand *integrand, int64_t function, double before, double after,
                         double ends[2], double *values);

#endif
