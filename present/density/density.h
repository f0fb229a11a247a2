/* present/density/density.h: what `optimize`, `check` and `logp` print. */
#ifndef BMOD_PRESENT_DENSITY_DENSITY_H
#define BMOD_PRESENT_DENSITY_DENSITY_H

#include "analysis/density/gradient_check.h"
#include "analysis/density/points.h"
#include "analysis/mode/optimum.h"

#include <jansson.h>

void optimum_print(const Optimum *it, FILE *out);
json_t *optimum_json(const Optimum *it);

/* With the sizes of the instance's variables. */
void gradient_check_print(const BmodInstance *instance, const GradientCheck *check, FILE *out);
json_t *gradient_check_json(const BmodInstance *instance, const GradientCheck *check);

void points_print_csv(const BmodInstance *instance, const DensityPoints *points, FILE *out);
json_t *points_json(const BmodInstance *instance, const DensityPoints *points);

#endif
