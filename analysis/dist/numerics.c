#include "analysis/dist/numerics.h"

#include <gsl/gsl_integration.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PIECES = 200 };

/* Doubles in order, as consecutive integers. */
static int64_t rank_of(double x) {
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

static double of_rank(int64_t rank) {
    int64_t bits = rank < 0 ? INT64_MIN - rank : rank;
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

double first_reaching_zero(RealFunction *function, void *context, double low, double high) {
    int64_t before = rank_of(low), reached = rank_of(high);
    while (before + 1 < reached) {
        int64_t middle = before + (int64_t)(((uint64_t)reached - (uint64_t)before) / 2);
        double value = function(of_rank(middle), context);
        if (isnan(value)) return NAN;
        *(value < 0 ? &before : &reached) = middle;
    }
    return of_rank(reached);
}

double integral_of(RealFunction *function, void *context, double low, double high, double tolerance) {
    gsl_integration_workspace *workspace = gsl_integration_workspace_alloc(MOST_PIECES);
    double result = NAN, error = NAN;
    gsl_integration_qag(&(gsl_function){function, context}, low, high, tolerance, 1e-11, MOST_PIECES,
                        GSL_INTEG_GAUSS21, workspace, &result, &error);
    gsl_integration_workspace_free(workspace);
    return error <= fmax(1e4 * tolerance, 1e-7 * fabs(result)) ? result : NAN;
}
