/* present/plot/marks.h: a layer as SVG paths. They are cut to the panel here, so that a figure needs no
 * clipping paths, whose names would clash in a page. */
#ifndef BMOD_PRESENT_PLOT_MARKS_H
#define BMOD_PRESENT_PLOT_MARKS_H

#include "present/plot/scale.h"

/* As #rrggbb. */
const char *colour_code(Colour colour);

void layer_write(const Layer *layer, const Scale *x, const Scale *y, FILE *out);
/* Its sample in a legend, KEY_WIDTH wide. */
enum { KEY_WIDTH = 16 };
void layer_write_key(const Layer *layer, double left, double middle, FILE *out);

#endif
