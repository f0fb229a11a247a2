/* present/plot/plot.h: figures as SVG. A figure is a grid of panels, and a panel is two axes and layers of
 * marks, drawn in the order added. Ranges, ticks, margins and the legend follow from the layers.
 *
 *     Figure *figure = figure_new(arena, "Prior and posterior");
 *     Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = "theta"}, (Axis){.label = "Density"});
 *     PLOT(panel, MARK_AREA, n, .x = grid, .y = posterior, .label = "Posterior");
 *     PLOT(panel, MARK_LINE, n, .x = grid, .y = prior, .colour = COLOUR_ORANGE, .is_dashed = true);
 *     PLOT(panel, MARK_X_SPANS, 1, .low = &rope_low, .high = &rope_high, .colour = COLOUR_GREY);
 *     return figure_save(figure, path, error);
 *
 * Numbers are copied, but texts, categories and ticks must outlive the figure. Any text is safe, and may be
 * NULL. A value that is not finite is left out, and breaks a line; but an infinite `low` or `high` runs to
 * the edge.
 */
#ifndef BMOD_PRESENT_PLOT_PLOT_H
#define BMOD_PRESENT_PLOT_PLOT_H

#include "support/arena.h"
#include "support/error.h"

#include <stdint.h>
#include <stdio.h>

/* Those before COLOUR_INK are from Okabe and Ito's set, which colour-blind readers can tell apart. */
typedef enum {
    COLOUR_BLUE,
    COLOUR_ORANGE,
    COLOUR_GREEN,
    COLOUR_PURPLE,
    COLOUR_SKY,
    COLOUR_RED,
    COLOUR_INK,
    COLOUR_GREY,
    COLOUR_GRID,
    COLOUR_PAPER,
    N_COLOURS
} Colour;

typedef enum {
    MARK_LINE,        /* x, y */
    MARK_AREA,        /* x, y: a line, filled down to zero */
    MARK_BAND,        /* x, low, high: filled between */
    MARK_BARS,        /* x, y: centred on x, and nearly as wide as the least gap; or between low and high */
    MARK_STEMS,       /* x, y */
    MARK_POINTS,      /* x, y */
    MARK_X_INTERVALS, /* from low to high at each y, with a dot at x if given */
    MARK_Y_INTERVALS, /* from low to high at each x, with a dot at y if given */
    MARK_X_RULES,     /* a reference line across the panel at each x */
    MARK_Y_RULES,     /* the same at each y */
    MARK_X_SPANS,     /* the panel shaded from low to high */
    MARK_Y_SPANS,
} Mark;

typedef struct {
    Mark mark;
    int64_t count;
    const double *x, *y, *low, *high; /* an x or y that is needed but NULL is 0, 1, 2...; such a low, 0 */
    Colour colour;
    const char *label; /* in the legend, which shows each label once */
    double size;       /* of a line's width or a point's diameter, in pixels; 0 for the usual */
    double opacity;    /* 0 for the usual */
    bool is_dashed;
    bool is_backdrop; /* does not widen the axes */
} Layer;

typedef struct {
    const char *label;
    double low, high;              /* used if low < high; marks outside are cut off */
    const char *const *categories; /* at 0, 1, 2..., from the left or from the top */
    int n_categories;
    double row_height;   /* of each on a y axis, in pixels; 0 for the usual */
    const double *ticks; /* rising; used in place of round numbers if they have room */
    int n_ticks;
    bool is_log;
    bool is_whole;      /* ticks at integers only */
    bool includes_zero; /* as bars, stems and areas imply */
    bool is_bare;       /* no ticks */
} Axis;

typedef struct {
    Arena *arena;
    const char *title;
    Axis x, y;
    LIST(Layer) layers;
} Panel;

typedef struct {
    Arena *arena;
    const char *title, *subtitle;
    int n_columns; /* of panels; 1 at first */
    /* Of each panel with its share of the margins, in pixels. Rows of categories set the height themselves.
     */
    double panel_width, panel_height;
    LIST(Panel *) panels; /* row by row */
} Figure;

Figure *figure_new(Arena *arena, const char *title);
Panel *figure_add_panel(Figure *figure, const char *title, Axis x, Axis y);
void panel_add(Panel *panel, Layer layer);
#define PLOT(panel, ...) panel_add(panel, (Layer){__VA_ARGS__})

#define FIGURE_OPENING "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- A figure made by bmod. -->\n"

/* An <svg> element that needs no style sheet. */
void figure_write(const Figure *figure, FILE *out);
/* The same as a file. It replaces only a figure that was saved in this way. */
bool figure_save(const Figure *figure, const char *path, BmodError *error);
/* Whether that would be allowed, for asking before long work. */
bool figure_can_save(const char *path, BmodError *error);

/* CSS rules that recolour the figures in a page for a dark background. */
void plot_write_dark_style(FILE *out);

#endif
