/* present/plot/markup.h: text in SVG and HTML. */
#ifndef BMOD_PRESENT_PLOT_MARKUP_H
#define BMOD_PRESENT_PLOT_MARKUP_H

#include "support/arena.h"

#include <stdio.h>

/* Safe as content or as a quoted attribute, in both. What XML forbids, control characters other than tabs and
 * newlines, and bytes that are not UTF-8, become U+FFFD. */
void markup_write(FILE *out, const char *text);

/* In pixels, estimated for a face such as Helvetica. */
double text_width(const char *text, double font_size);
/* With an ellipsis in the middle if it is too wide, since names tend to differ at their ends. */
const char *text_shortened(Arena *arena, const char *text, double font_size, double width);

typedef LIST(const char *) Lines;
/* Whole, and broken at spaces where it can be. None for NULL. */
Lines text_wrapped(Arena *arena, const char *text, double font_size, double width);
double lines_width(Lines lines, double font_size);
/* From one line of a text to the next. */
static inline double line_height(double font_size) { return font_size + 2; }

#endif
