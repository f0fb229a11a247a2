/* present/dist/report.h: what `dist` prints and draws. */
#ifndef BMOD_PRESENT_DIST_REPORT_H
#define BMOD_PRESENT_DIST_REPORT_H

#include "analysis/dist/law.h"
#include "present/plot/plot.h"
#include "runtime/diagnostics/summary.h"

typedef struct {
    const Law *law;
    Description description;
    double mass; /* that was asked of the HDI */
    BmodNumbers levels, points;
    BmodNumbers between; /* two, or none */
} DistReport;

/* As in gamma(alpha = 2, beta = 3) T[1, ] */
const char *law_title(const Law *law);
/* How to read the parameters, where books differ; NULL if they do not. */
const char *convention_of(const char *distribution);

void dist_print(const DistReport *report, FILE *out);
json_t *dist_json(const DistReport *report);
/* Shades the interval if there is one, or else the tail below the first point, or else the HDI. */
Figure *dist_figure(const DistReport *report);

#endif
