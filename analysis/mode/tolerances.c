#include "analysis/mode/tolerances.h"

#include <float.h>
#include <math.h>

/* The gain that the step expected is g' H^-1 g / 2. */
const char *tolerance_met(const Tolerances *tolerances, const BmodPoint *from, const BmodPoint *to,
                          int64_t dimension, double expected_gain) {
    const double unit = DBL_EPSILON * fmax(1, fabs(to->log_density)),
                 gain = to->log_density - from->log_density;
    double distance = 0, slope = 0;
    for (int64_t i = 0; i < dimension; i++) {
        distance += pow(to->position[i] - from->position[i], 2);
        slope += pow(to->gradient[i], 2);
    }
    if (sqrt(slope) < tolerances->gradient) return "tol_grad";
    if (expected_gain < 0) return NULL;
    if (2 * expected_gain < tolerances->relative_gradient * unit) return "tol_rel_grad";
    if (gain < tolerances->gain) return "tol_obj";
    if (gain < tolerances->relative_gain * unit) return "tol_rel_obj";
    return sqrt(distance) < tolerances->distance ? "tol_param" : NULL;
}
