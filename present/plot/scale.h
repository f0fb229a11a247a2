/* present/plot/scale.h: an axis once its range and its place on the page are known. */
#ifndef BMOD_PRESENT_PLOT_SCALE_H
#define BMOD_PRESENT_PLOT_SCALE_H

#include "present/plot/plot.h"

enum { TICK_FONT = 11, MOST_TICKS = 64 };

typedef struct {
    double value;
    const char *text;
} Tick;

typedef struct {
    const Axis *axis;
    double low, high;  /* as logarithms on a log axis */
    double start, end; /* their pixels */
    LIST(Tick) ticks;
} Scale;

/* The range that holds the panel's layers. */
Scale scale_of(const Panel *panel, bool is_x);
/* As many round numbers as read well along so many pixels, or the categories. */
void scale_choose_ticks(Arena *arena, Scale *scale, double length, bool is_x);
double scale_widest_tick(const Scale *scale);

/* NaN for a value that has no place. */
double scale_pixel(const Scale *scale, double value);

/* An element of a layer's x or y. */
static inline double coordinate(const double *values, int64_t i) { return values ? values[i] : (double)i; }
bool rises_from_zero(const Layer *layer);
/* Half the width of a layer's bars, where it does not give their edges. */
double bar_half_width(const Layer *layer);

#endif
