/* Where a figure's titles, legend, panels and axes go. */
#include "present/plot/labels.h"
#include "present/plot/marks.h"
#include "present/plot/markup.h"

#include <math.h>
#include <string.h>

enum {
    TITLE_FONT = 14,
    LABEL_FONT = 12,
    LINE = 16,
    EDGE = 8,
    TICK = 4,
    CATEGORY_ROW = 17,
    MOST_LABEL_LINES = 3 /* of a y axis's title, past which the panel grows taller and no narrower */
};

typedef struct {
    const Panel *panel;
    Scale x, y;
    TickLabels x_ticks, y_ticks;
    Lines title, x_label, y_label;
} PanelFrame;

/* A row or a column of panels, with the room that their axes and titles need. */
typedef struct {
    double before, length, after;
} Track;

typedef struct {
    const Layer *layer;
    Lines text;
    double left;
    int line;
} Key;

typedef struct {
    const Figure *figure;
    Arena *arena;
    FILE *out;
    double width, height, legend_top;
    Lines title, subtitle;
    LIST(Key) legend;
    int n_rows, n_columns;
    PanelFrame *frames;
    Track *rows, *columns;
} Layout;

typedef struct {
    double font;
    Colour colour;
    const char *anchor;
    int angle;
    bool is_bold;
} Style;

static void write_text(const Layout *layout, const char *text, double x, double y, Style style) {
    FILE *out = layout->out;
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%g\" fill=\"%s\"", x, y, style.font,
            colour_code(style.colour));
    if (style.anchor) fprintf(out, " text-anchor=\"%s\"", style.anchor);
    if (style.angle) fprintf(out, " transform=\"rotate(%d %.1f %.1f)\"", style.angle, x, y);
    fputs(style.is_bold ? " font-weight=\"bold\">" : ">", out);
    markup_write(out, text);
    fputs("</text>\n", out);
}

/* One under another, as their angle has it, with the first at x and y. */
static void write_lines(const Layout *layout, Lines lines, double x, double y, Style style) {
    const double turn = style.angle * M_PI / 180, step = line_height(style.font);
    for (int i = 0; i < lines.count; i++)
        write_text(layout, lines.items[i], x - i * step * sin(turn), y + i * step * cos(turn), style);
}

/* What the lines after the first add to the height of a text. */
static double further_height(Lines lines, double font) {
    return lines.count ? (lines.count - 1) * line_height(font) : 0;
}

static double label_height(Lines lines) {
    return lines.count ? LINE + 2 + further_height(lines, LABEL_FONT) : 0;
}

/* A key of several lines shares none of them. */
static void add_key(Layout *layout, const Layer *layer) {
    Key key = {layer, text_wrapped(layout->arena, layer->label, TICK_FONT, layout->width - 40), EDGE, 0};
    for (int k = 0; k < layout->legend.count; k++) {
        const Key *earlier = &layout->legend.items[k];
        if (!strcmp(earlier->layer->label, layer->label)) return;
        key.left = earlier->left + KEY_WIDTH + text_width(earlier->layer->label, TICK_FONT) + 13;
        key.line = earlier->line + earlier->text.count - 1;
    }
    if (key.left > EDGE && key.left + KEY_WIDTH + 4 + text_width(layer->label, TICK_FONT) > layout->width - 2)
        key.left = EDGE, key.line++;
    if (key.text.count) LIST_PUSH(layout->arena, layout->legend, key);
}

static void plan_heading(Layout *layout) {
    const Figure *figure = layout->figure;
    double room = layout->width - 2 * EDGE;
    layout->title = text_wrapped(layout->arena, figure->title, TITLE_FONT * 1.07, room);
    layout->subtitle = text_wrapped(layout->arena, figure->subtitle, TICK_FONT, room);
    for (int p = 0; p < figure->panels.count; p++)
        for (int l = 0; l < figure->panels.items[p]->layers.count; l++)
            if (figure->panels.items[p]->layers.items[l].label)
                add_key(layout, &figure->panels.items[p]->layers.items[l]);
    layout->legend_top = 4 + (LINE + 2) * layout->title.count + (LINE - 1) * layout->subtitle.count;
    const Key *last = layout->legend.count ? &layout->legend.items[layout->legend.count - 1] : NULL;
    int n_lines = last ? last->line + last->text.count : 0;
    layout->height = layout->legend_top + (n_lines ? 3 + LINE * n_lines : 0);
}

static void widen(double *room, double needed) { *room = fmax(*room, needed); }

static Lines axis_title(Arena *arena, const Axis *axis, double length) {
    return axis->label ? text_wrapped(arena, axis->label, LABEL_FONT, length + 2 * EDGE) : (Lines){0};
}

static void plan_y(Layout *layout, PanelFrame *frame, Track *row, Track *column) {
    const Panel *panel = frame->panel;
    const double n_rows = fmax(2.5, fmin(panel->y.n_categories, 200));
    double margins = (panel->title ? LINE : 0) + 44;
    double length = panel->y.n_categories ? fmax(CATEGORY_ROW, panel->y.row_height) * n_rows
                                          : fmax(30, layout->figure->panel_height - margins);
    frame->y = scale_of(panel, false);
    scale_choose_ticks(layout->arena, &frame->y, length, false);
    frame->y_ticks = labels_beside(layout->arena, &frame->y, fmax(0.42 * layout->figure->panel_width, 110));
    if (panel->y.n_categories) widen(&length, (frame->y_ticks.height + TICK) * n_rows);
    frame->y_label = axis_title(layout->arena, &panel->y, length);
    while (frame->y_label.count > MOST_LABEL_LINES)
        frame->y_label = axis_title(layout->arena, &panel->y, length *= 1.2);
    widen(&row->length, length);
    widen(&column->before,
          EDGE + label_height(frame->y_label) + (panel->y.is_bare ? 0 : frame->y_ticks.width + TICK + 2));
}

static void plan_x(Layout *layout, PanelFrame *frame, Track *row, const Track *column) {
    const Axis *axis = &frame->panel->x;
    frame->x = scale_of(frame->panel, true);
    scale_choose_ticks(layout->arena, &frame->x, column->length, true);
    frame->x_ticks = labels_below(layout->arena, &frame->x, column->length, column->before);
    frame->x_label = axis_title(layout->arena, axis, column->length);
    frame->title = text_wrapped(layout->arena, frame->panel->title, LABEL_FONT * 1.07, column->length + EDGE);
    widen(&row->before, EDGE + (frame->title.count ? LINE + further_height(frame->title, LABEL_FONT) : 0));
    widen(&row->after,
          4 + (axis->is_bare ? 0 : frame->x_ticks.height + TICK + 1) + label_height(frame->x_label));
}

static void plan_panels(Layout *layout) {
    const Figure *figure = layout->figure;
    int n_columns = layout->n_columns;
    for (int p = 0; p < figure->panels.count; p++) {
        layout->frames[p].panel = figure->panels.items[p];
        plan_y(layout, &layout->frames[p], &layout->rows[p / n_columns], &layout->columns[p % n_columns]);
    }
    double spare = layout->width - EDGE;
    for (int c = 0; c < n_columns; c++) spare -= layout->columns[c].before + (layout->columns[c].after = 4);
    for (int c = 0; c < n_columns; c++) layout->columns[c].length = fmax(30, spare / n_columns);
    for (int p = 0; p < figure->panels.count; p++)
        plan_x(layout, &layout->frames[p], &layout->rows[p / n_columns], &layout->columns[p % n_columns]);
    double left = 0;
    for (int p = 0; p < layout->n_rows * n_columns; p++) {
        const Track *row = &layout->rows[p / n_columns], *column = &layout->columns[p % n_columns];
        PanelFrame *frame = &layout->frames[p];
        frame->x.start = left + column->before, frame->x.end = frame->x.start + column->length;
        frame->y.end = layout->height + row->before, frame->y.start = frame->y.end + row->length;
        left = (p + 1) % n_columns ? frame->x.end + column->after : 0;
        if ((p + 1) % n_columns == 0) layout->height = frame->y.start + row->after;
    }
    layout->height = ceil(layout->height + 2);
}

static void write_grid(const Layout *layout, const PanelFrame *frame) {
    const Scale *x = &frame->x, *y = &frame->y;
    fputs("<path d=\"", layout->out);
    for (int t = 0; t < y->ticks.count; t++)
        fprintf(layout->out, "M%.1f %.1fH%.1f", x->start, scale_pixel(y, y->ticks.items[t].value), x->end);
    for (int t = 0; t < x->ticks.count && !x->axis->n_categories; t++)
        fprintf(layout->out, "M%.1f %.1fV%.1f", scale_pixel(x, x->ticks.items[t].value), y->start, y->end);
    fprintf(layout->out, "\" stroke=\"%s\" stroke-width=\".8\"/>\n", colour_code(COLOUR_GRID));
}

static void write_axis_lines(const Layout *layout, const PanelFrame *frame) {
    const Scale *x = &frame->x, *y = &frame->y;
    fprintf(layout->out, "<path d=\"M%.1f %.1fH%.1f", x->end, y->start, x->start);
    if (!y->axis->is_bare || y->axis->label) fprintf(layout->out, "V%.1f", y->end);
    for (int t = 0; t < y->ticks.count; t++)
        fprintf(layout->out, "M%.1f %.1fh%d", x->start, scale_pixel(y, y->ticks.items[t].value), -TICK);
    for (int t = 0; t < x->ticks.count; t++)
        fprintf(layout->out, "M%.1f %.1fv%d", scale_pixel(x, x->ticks.items[t].value), y->start, TICK);
    fprintf(layout->out, "\" stroke=\"%s\" stroke-width=\".8\"/>\n", colour_code(COLOUR_GREY));
}

static Style tick_style(const Scale *scale, const char *anchor, int angle) {
    return (Style){TICK_FONT, scale->axis->n_categories ? COLOUR_INK : COLOUR_GREY, anchor, angle, false};
}

static void write_ticks(const Layout *layout, const PanelFrame *frame) {
    const Scale *x = &frame->x, *y = &frame->y;
    for (int t = 0; t < y->ticks.count; t++) {
        const Lines lines = frame->y_ticks.texts[t];
        const double middle = scale_pixel(y, y->ticks.items[t].value) + 0.35 * TICK_FONT;
        write_lines(layout, lines, x->start - TICK - 2, middle - further_height(lines, TICK_FONT) / 2,
                    tick_style(y, "end", 0));
    }
    for (int t = 0; t < x->ticks.count; t++) {
        const Lines lines = frame->x_ticks.texts[t];
        double at = scale_pixel(x, x->ticks.items[t].value), half = lines_width(lines, TICK_FONT) / 2;
        if (frame->x_ticks.angle)
            write_lines(layout, lines, at + 3 - further_height(lines, TICK_FONT) / 2, y->start + 10,
                        tick_style(x, "end", frame->x_ticks.angle));
        else
            write_lines(layout, lines, fmax(half, fmin(at, x->end + EDGE - half)), y->start + LINE,
                        tick_style(x, "middle", 0));
    }
}

static void write_frame(const Layout *layout, int index) {
    const PanelFrame *frame = &layout->frames[index];
    const Panel *panel = frame->panel;
    const Track *row = &layout->rows[index / layout->n_columns];
    const Track *column = &layout->columns[index % layout->n_columns];
    const Scale *x = &frame->x, *y = &frame->y;
    fputs("<g>\n", layout->out);
    write_grid(layout, frame);
    for (int l = 0; l < panel->layers.count; l++) layer_write(&panel->layers.items[l], x, y, layout->out);
    write_axis_lines(layout, frame);
    write_ticks(layout, frame);
    write_lines(layout, frame->title, x->start, y->end - 7 - further_height(frame->title, LABEL_FONT),
                (Style){LABEL_FONT, COLOUR_INK, .is_bold = true});
    write_lines(layout, frame->x_label, (x->start + x->end) / 2,
                y->start + row->after - 7 - further_height(frame->x_label, LABEL_FONT),
                (Style){LABEL_FONT, COLOUR_INK, .anchor = "middle"});
    write_lines(layout, frame->y_label, x->start - column->before + EDGE + 10, (y->start + y->end) / 2,
                (Style){LABEL_FONT, COLOUR_INK, "middle", .angle = -90});
    fputs("</g>\n", layout->out);
}

static void write_heading(const Layout *layout) {
    double y = 0;
    for (int i = 0; i < layout->title.count; i++)
        write_text(layout, layout->title.items[i], EDGE, y += LINE + 2,
                   (Style){TITLE_FONT, COLOUR_INK, .is_bold = true});
    for (int i = 0; i < layout->subtitle.count; i++)
        write_text(layout, layout->subtitle.items[i], EDGE, y += LINE - 1,
                   (Style){TICK_FONT, .colour = COLOUR_GREY});
    for (int k = 0; k < layout->legend.count; k++) {
        const Key *key = &layout->legend.items[k];
        double middle = layout->legend_top + 10 + LINE * key->line;
        layer_write_key(key->layer, key->left, middle, layout->out);
        write_lines(layout, key->text, key->left + KEY_WIDTH + 4, middle + 0.35 * TICK_FONT,
                    (Style){TICK_FONT, .colour = COLOUR_INK});
    }
}

static void write_opening(const Layout *layout) {
    FILE *out = layout->out;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" viewBox=\"0 0 %g %g\" "
            "role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" fill=\"none\" "
            "stroke-linejoin=\"round\">\n<title>",
            layout->width, layout->height, layout->width, layout->height);
    markup_write(out, layout->figure->title ? layout->figure->title : "Figure");
    fprintf(out, "</title>\n<rect width=\"%g\" height=\"%g\" fill=\"%s\"/>\n", layout->width, layout->height,
            colour_code(COLOUR_PAPER));
}

void figure_write(const Figure *figure, FILE *out) {
    Arena *arena = arena_new();
    int n_columns = figure->n_columns > 1 ? figure->n_columns : 1;
    int n_rows = (figure->panels.count + n_columns - 1) / n_columns;
    Layout layout = {.figure = figure,
                     .arena = arena,
                     .out = out,
                     .width = n_columns * figure->panel_width,
                     .n_rows = n_rows,
                     .n_columns = n_columns,
                     .frames = ARENA_ARRAY(arena, PanelFrame, n_rows * n_columns),
                     .rows = ARENA_ARRAY(arena, Track, n_rows),
                     .columns = ARENA_ARRAY(arena, Track, n_columns)};
    plan_heading(&layout);
    plan_panels(&layout);
    write_opening(&layout);
    write_heading(&layout);
    for (int p = 0; p < figure->panels.count; p++) write_frame(&layout, p);
    fputs("</svg>\n", out);
    arena_free(arena);
}
