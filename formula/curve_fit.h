/* formula/curve_fit.h: a rough fit of a curve by least squares. Only that tells the size of its parameters,
 * which their default priors and starting values need. */
#ifndef BMOD_FORMULA_CURVE_FIT_H
#define BMOD_FORMULA_CURVE_FIT_H

#include "formula/family.h"

typedef struct {
    const Sample *sample;
    const Response *response;
    const Value *curve;
    LIST(const Value *) columns; /* its numeric ones, whose sizes guide the search */
    int n_parameters;
    double *parameters; /* which the curve reads, and which end at the best fit */
    /* For each: the change that would move the curve by the outcome's sd; and its standard error if the noise
     * had that sd, or else 0 where the other parameters can make up for little of a change in it. */
    double *reaches, *errors;
} CurveFit;

/* False if no value that it tried gives a number in every row. The same data always give the same result. */
bool curve_fit(CurveFit *fit);

#endif
