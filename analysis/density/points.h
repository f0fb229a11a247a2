/* analysis/density/points.h: the log density and its gradient at given unconstrained points. */
#ifndef BMOD_ANALYSIS_DENSITY_POINTS_H
#define BMOD_ANALYSIS_DENSITY_POINTS_H

#include "runtime/instance.h"

typedef struct {
    double *position, *gradient, *log_density;
} DensityPoint;

typedef LIST(DensityPoint) DensityPoints;

DensityPoint density_point_new(Arena *arena, int64_t dimension);
/* From a CSV file with no header. */
bool points_read(Arena *arena, const char *path, int64_t dimension, DensityPoints *points, BmodError *error);
bool points_evaluate(BmodEvaluator *evaluator, const DensityPoints *points, BmodError *error);

#endif
