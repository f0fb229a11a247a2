#include "present/plot/marks.h"

#include <math.h>

/* A path is painted once where it overlaps itself, so crowded dots darken only if they are in several. */
enum { DOTS_A_PATH = 20 };

static const struct {
    const char *light, *dark;
} palette[N_COLOURS] = {
    [COLOUR_BLUE] = {"#0072b2", "#4aa8e8"},  [COLOUR_ORANGE] = {"#e69f00", "#f0b030"},
    [COLOUR_GREEN] = {"#009e73", "#2cc298"}, [COLOUR_PURPLE] = {"#cc79a7", "#dd8fba"},
    [COLOUR_SKY] = {"#56b4e9", "#a5d8f5"},   [COLOUR_RED] = {"#d55e00", "#ff7d33"},
    [COLOUR_INK] = {"#1f2429", "#e6e9ec"},   [COLOUR_GREY] = {"#636b74", "#9ea7b0"},
    [COLOUR_GRID] = {"#e8ebee", "#2c3239"},  [COLOUR_PAPER] = {"#ffffff", "#181c21"},
};

const char *colour_code(Colour colour) { return palette[colour].light; }

void plot_write_dark_style(FILE *out) {
    for (int c = 0; c < N_COLOURS; c++)
        fprintf(out, "[fill=\"%s\"]{fill:%s}[stroke=\"%s\"]{stroke:%s}\n", palette[c].light, palette[c].dark,
                palette[c].light, palette[c].dark);
}

typedef struct {
    double x, y;
} Point;

typedef struct {
    const Layer *layer;
    const Scale *x, *y;
    FILE *out;
    Point at; /* in tenths of a pixel; NaN in a path that is still empty */
} Pen;

static double or_usual(double value, double usual) { return value > 0 ? value : usual; }

static void open_path(Pen *pen) {
    fputs("<path d=\"", pen->out);
    pen->at = (Point){NAN, NAN};
}

static void end_path(const Pen *pen, const char *paint, double opacity) {
    fprintf(pen->out, "\" %s=\"%s\"", paint, colour_code(pen->layer->colour));
    if (opacity < 1) fprintf(pen->out, " %s-opacity=\"%.2g\"", paint, opacity);
}

static void fill(const Pen *pen, double opacity) {
    end_path(pen, "fill", or_usual(pen->layer->opacity, opacity));
    fputs("/>\n", pen->out);
}

static void stroke(const Pen *pen, double width, double opacity) {
    end_path(pen, "stroke", opacity);
    fprintf(pen->out, " stroke-width=\"%.3g\"%s/>\n", width,
            pen->layer->is_dashed ? " stroke-dasharray=\"5 3.5\"" : "");
}

static void stroke_as_asked(const Pen *pen, double usual_width) {
    stroke(pen, or_usual(pen->layer->size, usual_width), or_usual(pen->layer->opacity, 1));
}

static Point in_tenths(Point point) { return (Point){round(10 * point.x), round(10 * point.y)}; }

static void move_to(Pen *pen, Point point) {
    pen->at = in_tenths(point);
    fprintf(pen->out, "M%g %g", pen->at.x / 10, pen->at.y / 10);
}

static void line_to(Pen *pen, Point point) {
    Point to = in_tenths(point);
    if (to.x == pen->at.x && to.y == pen->at.y) return;
    fprintf(pen->out, "l%g %g", (to.x - pen->at.x) / 10, (to.y - pen->at.y) / 10);
    pen->at = to;
}

static double clamped(const Scale *scale, double pixel) {
    return fmax(fmin(scale->start, scale->end), fmin(fmax(scale->start, scale->end), pixel));
}

static Point inside(const Pen *pen, Point point) {
    return (Point){clamped(pen->x, point.x), clamped(pen->y, point.y)};
}

static bool is_placed(Point point) { return !isnan(point.x) && !isnan(point.y); }

/* Narrows the part of a segment, from 0 to 1, to what lies between a scale's ends (Liang and Barsky 1984). */
static void cut(const Scale *scale, double from, double to, double *enter, double *leave) {
    if (from == to && fabs(clamped(scale, from) - from) > 0.01) *leave = -1;
    if (from == to) return;
    double at_start = (scale->start - from) / (to - from), at_end = (scale->end - from) / (to - from);
    *enter = fmax(*enter, fmin(at_start, at_end));
    *leave = fmin(*leave, fmax(at_start, at_end));
}

static Point between(Point from, Point to, double share) {
    return (Point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void segment(Pen *pen, Point from, Point to) {
    double enter = 0, leave = 1;
    if (!is_placed(from) || !is_placed(to)) return;
    cut(pen->x, from.x, to.x, &enter, &leave);
    cut(pen->y, from.y, to.y, &enter, &leave);
    if (enter > leave) return;
    Point first = between(from, to, enter), rounded = in_tenths(first);
    if (rounded.x != pen->at.x || rounded.y != pen->at.y) move_to(pen, first);
    line_to(pen, between(from, to, leave));
}

static void box(Pen *pen, Point corner, Point opposite) {
    if (!is_placed(corner) || !is_placed(opposite)) return;
    corner = inside(pen, corner), opposite = inside(pen, opposite);
    move_to(pen, corner);
    line_to(pen, (Point){opposite.x, corner.y});
    line_to(pen, opposite);
    line_to(pen, (Point){corner.x, opposite.y});
    fputc('z', pen->out);
}

static Point place(const Pen *pen, double x, double y) {
    return (Point){scale_pixel(pen->x, x), scale_pixel(pen->y, y)};
}

static Point point_at(const Pen *pen, int64_t i) {
    double x = coordinate(pen->layer->x, i), y = coordinate(pen->layer->y, i);
    return isfinite(x) && isfinite(y) ? place(pen, x, y) : (Point){NAN, NAN};
}

static void write_line(Pen *pen, double opacity) {
    open_path(pen);
    for (int64_t i = 1; i < pen->layer->count; i++) segment(pen, point_at(pen, i - 1), point_at(pen, i));
    stroke(pen, or_usual(pen->layer->size, 1.8), opacity);
}

static Point edge_at(const Pen *pen, const double *edge, int64_t i) {
    return place(pen, coordinate(pen->layer->x, i), edge ? edge[i] : 0);
}

static void write_band(Pen *pen, const double *low, const double *high, double opacity) {
    open_path(pen);
    for (int64_t first = 0, end = 0; first < pen->layer->count; first = end + 1) {
        for (end = first; end < pen->layer->count; end++)
            if (!is_placed(edge_at(pen, low, end)) || !is_placed(edge_at(pen, high, end))) break;
        if (end == first) continue;
        move_to(pen, inside(pen, edge_at(pen, low, first)));
        for (int64_t i = first; i < end; i++) line_to(pen, inside(pen, edge_at(pen, high, i)));
        for (int64_t i = end - 1; i >= (low ? first : end - 1); i--)
            line_to(pen, inside(pen, edge_at(pen, low, i)));
        fputc('z', pen->out);
    }
    fill(pen, opacity);
}

static void write_dots(Pen *pen, double diameter, double opacity) {
    fputs("<g stroke-linecap=\"round\">", pen->out);
    for (int64_t first = 0; first < pen->layer->count; first += DOTS_A_PATH) {
        open_path(pen);
        for (int64_t i = first; i < first + DOTS_A_PATH && i < pen->layer->count; i++) {
            Point point = point_at(pen, i), nearest = inside(pen, point);
            if (!(hypot(point.x - nearest.x, point.y - nearest.y) < 0.01)) continue;
            move_to(pen, point);
            fputs("h.01", pen->out);
        }
        stroke(pen, diameter, opacity);
    }
    fputs("</g>\n", pen->out);
}

static void write_boxes(Pen *pen, double opacity) {
    const Layer *layer = pen->layer;
    double half = layer->high ? 0 : bar_half_width(layer);
    open_path(pen);
    for (int64_t i = 0; i < layer->count; i++) {
        double low = layer->low ? layer->low[i] : coordinate(layer->x, i) - half;
        double high = layer->high ? layer->high[i] : coordinate(layer->x, i) + half;
        if (layer->mark == MARK_X_SPANS)
            box(pen, (Point){scale_pixel(pen->x, low), pen->y->end},
                (Point){scale_pixel(pen->x, high), pen->y->start});
        else if (layer->mark == MARK_Y_SPANS)
            box(pen, (Point){pen->x->end, scale_pixel(pen->y, low)},
                (Point){pen->x->start, scale_pixel(pen->y, high)});
        else
            box(pen, place(pen, low, 0), place(pen, high, coordinate(layer->y, i)));
    }
    fill(pen, opacity);
}

static void write_segments(Pen *pen, double width) {
    const Layer *layer = pen->layer;
    open_path(pen);
    for (int64_t i = 0; i < layer->count; i++) {
        double x = coordinate(layer->x, i), y = coordinate(layer->y, i);
        double low = layer->low ? layer->low[i] : 0;
        Point at = place(pen, x, y);
        if (layer->mark == MARK_STEMS)
            segment(pen, place(pen, x, 0), at);
        else if (layer->mark == MARK_X_INTERVALS)
            segment(pen, place(pen, low, y), place(pen, layer->high[i], y));
        else if (layer->mark == MARK_Y_INTERVALS)
            segment(pen, place(pen, x, low), place(pen, x, layer->high[i]));
        else if (layer->mark == MARK_X_RULES)
            segment(pen, (Point){at.x, pen->y->start}, (Point){at.x, pen->y->end});
        else
            segment(pen, (Point){pen->x->start, at.y}, (Point){pen->x->end, at.y});
    }
    stroke_as_asked(pen, width);
}

void layer_write(const Layer *layer, const Scale *x, const Scale *y, FILE *out) {
    Pen pen = {.layer = layer, .x = x, .y = y, .out = out};
    double opacity = or_usual(layer->opacity, 1);
    switch (layer->mark) {
    case MARK_LINE: write_line(&pen, opacity); break;
    case MARK_AREA:
        write_band(&pen, NULL, layer->y, 0.18);
        write_line(&pen, 1);
        break;
    case MARK_BAND: write_band(&pen, layer->low, layer->high, 0.28); break;
    case MARK_BARS: write_boxes(&pen, 0.55); break;
    case MARK_X_SPANS:
    case MARK_Y_SPANS: write_boxes(&pen, 0.16); break;
    case MARK_POINTS: write_dots(&pen, or_usual(layer->size, 5.5), opacity); break;
    case MARK_X_RULES:
    case MARK_Y_RULES: write_segments(&pen, 1.1); break;
    case MARK_STEMS:
    case MARK_X_INTERVALS:
    case MARK_Y_INTERVALS:
        write_segments(&pen, 1.6);
        if (layer->mark == MARK_X_INTERVALS ? layer->x : layer->y)
            write_dots(&pen, fmin(4 + or_usual(layer->size, 1.6), 4 * or_usual(layer->size, 1.6)), opacity);
        break;
    }
}

/* The layer itself, with a few values of its own in a panel from -1 to 1. */
void layer_write_key(const Layer *layer, double left, double middle, FILE *out) {
    static const double ends[] = {-1, 1}, zeros[] = {0, 0}, ones[] = {1, 1};
    const Axis plain = {0};
    Scale x = {&plain, -1, 1, .start = left, .end = left + KEY_WIDTH};
    Scale y = {&plain, -1, 1, .start = middle + 6, .end = middle - 6};
    Layer key = *layer;
    key.count = 1;
    key.x = layer->x || layer->mark != MARK_X_INTERVALS ? zeros : NULL;
    key.y = layer->y || layer->mark != MARK_Y_INTERVALS ? zeros : NULL;
    key.low = ends, key.high = ones;
    if (layer->mark == MARK_LINE || layer->mark == MARK_AREA || layer->mark == MARK_BAND)
        key.count = 2, key.x = ends, key.low = NULL;
    if (rises_from_zero(&key)) key.y = ones, y.low = 0, y.end += 2;
    if (layer->mark == MARK_POINTS) key.size = fmax(layer->size, 5.5);
    if (layer->mark == MARK_LINE || layer->mark == MARK_POINTS)
        key.opacity = fmax(0.7, or_usual(layer->opacity, 1));
    layer_write(&key, &x, &y, out);
}
