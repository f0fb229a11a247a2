/* present/checks/power.h: what `calibrate` gives of hypotheses, and of each simulation. */
#ifndef BMOD_PRESENT_CHECKS_POWER_H
#define BMOD_PRESENT_CHECKS_POWER_H

#include "analysis/calibration/curve.h"
#include "present/plot/plot.h"

void power_print(const Curve *curve, FILE *out);
Figure *power_figure(const Curve *curve);
/* That of the findings with any hypotheses' power; with sizes, an array of those. */
json_t *curve_json(const Curve *curve);

/* A CSV file with a row for each variable and each claim in each simulation. It replaces only such a file. */
bool simulations_can_save(const char *path, BmodError *error);
bool simulations_save(const Curve *curve, const char *path, BmodError *error);

#endif
