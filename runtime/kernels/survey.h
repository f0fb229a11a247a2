/* runtime/kernels/survey.h: the double-exponential substitutions of Takahasi and Mori (1974), and the search
 * for where an integrand's mass lies. */
#ifndef BMOD_RUNTIME_KERNELS_SURVEY_H
#define BMOD_RUNTIME_KERNELS_SURVEY_H

#include "runtime/kernels/quadrature.h"

typedef struct {
    double t, x, slope; /* dx/dt */
    double value;       /* of the leading function, or NaN */
} Sample;

/* An interval with at most one infinite end. As t runs over the line, x runs from `start`, which is finite,
 * to `end`: by tanh-sinh if that is finite too, and by exp-sinh if not. */
typedef struct {
    double start, end;
    double reach[2];      /* the range of t that is used */
    LIST(Sample) samples; /* in order of t */
} Stretch;

Stretch stretch_between(double lower, double upper);
/* The point for t, and the size of dx/dt there. */
Abscissa stretch_point(const Stretch *stretch, double t, double *slope);
/* The t whose point is this far from the start. */
double stretch_parameter(const Stretch *stretch, double distance);

/* Samples the stretches, at the hints too, and adds the top of every peak that a sample only grazed. False if
 * it finds nothing but underflow. */
bool survey_stretches(Arena *arena, const Integrand *integrand, Stretch *stretches, int count);

/* Where a function is largest in size, given three points in order of which the middle is highest. It stops
 * once the outer points are `flatness` times as high, or at a point where the function is not finite. */
double survey_climb(const Integrand *integrand, int64_t function, const double points[3], double flatness,
                    double *values);

#endif
