/* runtime/sampler/line.h: running sums for the weighted regression of y on x, by Welford's updates. */
#ifndef BMOD_RUNTIME_SAMPLER_LINE_H
#define BMOD_RUNTIME_SAMPLER_LINE_H

#include <math.h>

typedef struct {
    double total, total_squares; /* of the weights */
    double x, y;                 /* means */
    double xx, xy, yy;           /* sums of products about those */
} BmodLine;

/* A pair that is not finite is left out. */
static inline void bmod_line_add(BmodLine *line, double weight, double x, double y) {
    if (!(weight > 0 && isfinite(x + y))) return;
    const double before = line->total, share = weight / (before + weight);
    const double dx = x - line->x, dy = y - line->y;
    line->total += weight;
    line->total_squares += weight * weight;
    line->x += share * dx;
    line->y += share * dy;
    line->xx += before * share * dx * dx;
    line->xy += before * share * dx * dy;
    line->yy += before * share * dy * dy;
}

static inline double bmod_line_correlation(const BmodLine *line) {
    return line->xy / sqrt(line->xx * line->yy);
}

/* How many pairs of equal weight would be worth as much. */
static inline double bmod_line_count(const BmodLine *line) {
    return line->total_squares > 0 ? line->total * line->total / line->total_squares : 1;
}

#endif
