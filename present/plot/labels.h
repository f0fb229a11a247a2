/* present/plot/labels.h: the texts at an axis's ticks, wrapped or turned to fit. Distinct ones stay distinct.
 */
#ifndef BMOD_PRESENT_PLOT_LABELS_H
#define BMOD_PRESENT_PLOT_LABELS_H

#include "present/plot/markup.h"
#include "present/plot/scale.h"

typedef struct {
    Lines *texts;         /* one for each tick */
    double width, height; /* the most that one takes, in pixels across and down the page */
    int angle;            /* in degrees, clockwise */
} TickLabels;

/* Of a y axis, no wider than `room`. */
TickLabels labels_beside(Arena *arena, const Scale *scale, double room);
/* Of an x axis of that length, which starts `margin` from the figure's edge. */
TickLabels labels_below(Arena *arena, const Scale *scale, double length, double margin);

#endif
