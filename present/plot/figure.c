/* Building and saving figures. */
#include "present/plot/plot.h"
#include "support/output_file.h"

static const FileKind figure_file = {"figure", FIGURE_OPENING, .comment_start = "<!-- ",
                                     .comment_end = " -->"};

Figure *figure_new(Arena *arena, const char *title) {
    Figure *figure = ARENA_NEW(arena, Figure);
    *figure =
        (Figure){.arena = arena, .title = title, .n_columns = 1, .panel_width = 420, .panel_height = 250};
    return figure;
}

Panel *figure_add_panel(Figure *figure, const char *title, Axis x, Axis y) {
    Panel *panel = ARENA_NEW(figure->arena, Panel);
    *panel = (Panel){.arena = figure->arena, .title = title, .x = x, .y = y};
    LIST_PUSH(figure->arena, figure->panels, panel);
    return panel;
}

void panel_add(Panel *panel, Layer layer) {
    const double **arrays[] = {&layer.x, &layer.y, &layer.low, &layer.high};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        if (*arrays[i])
            *arrays[i] = arena_copy(panel->arena, *arrays[i], (size_t)layer.count, sizeof(double));
    LIST_PUSH(panel->arena, panel->layers, layer);
}

bool figure_can_save(const char *path, BmodError *error) { return file_can_save(&figure_file, path, error); }

static void write_figure(const void *figure, FILE *out) { figure_write(figure, out); }

bool figure_save(const Figure *figure, const char *path, BmodError *error) {
    return file_save(&figure_file, path, write_figure, figure, error);
}
