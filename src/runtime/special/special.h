/* runtime/special/special.h: the library's scalar functions that are written in C. Compiled code may call
 * them with any arguments at all, so each returns NaN, quickly, outside its domain. */
#ifndef BMOD_RUNTIME_SPECIAL_SPECIAL_H
#define BMOD_RUNTIME_SPECIAL_SPECIAL_H

#include <stdint.h>

double bmod_rt_scalar_log(double x);
double bmod_rt_scalar_lgamma(double x);
/* Of order 0, 1 or 2. */
double bmod_rt_scalar_polygamma(int64_t order, double x);

#endif
