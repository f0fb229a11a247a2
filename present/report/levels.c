/* The elements of each variable side by side. */
#include "analysis/draws/quantities.h"
#include "present/report/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FIGURES = 12,
    MOST_LABELLED = 30,
    EXTREMES = 8,
    MOST_IN_LINE = 300,
    MOST_SLICES = 6,
    MOST_UNSORTED = 8
};

typedef struct {
    const char *name;
    Estimates elements;
    LIST(double) positions; /* of the elements, until those are sorted */
    bool has_labels;
} LevelGroup;

typedef LIST(LevelGroup) LevelGroups;

/* What stands between the brackets. */
static const char *index_of(Arena *arena, const BmodColumn *column) {
    const char *index = column->shown + strlen(column->variable);
    size_t length = strlen(index);
    return length > 2 && *index == '[' ? arena_strndup(arena, index + 1, length - 2) : column->shown;
}

/* The two indices of an element of a matrix, from a.2.3 or a[2,3]. */
static bool read_indices(const BmodColumn *column, long indices[2]) {
    char *end = (char *)column->name + strlen(column->variable);
    for (int d = 0; d < 2; d++)
        if (!*end || (indices[d] = strtol(end + 1, &end, 10)) < 1) return false;
    return !*end || *end == ']';
}

static bool has_label(const Reported *fit, const Elements *variable) {
    return fit->study && manifest_entry(fit->study->manifest, variable->name, "labels");
}

/* The intercepts and the slopes in a tall matrix have different scales, so each gets its own figure. */
static void add_groups(LevelGroups *groups, const Reported *fit, const Elements *variable) {
    long sizes[2], indices[2];
    bool is_matrix = read_indices(variable->elements[variable->count - 1].column, sizes);
    int across = is_matrix && sizes[1] <= sizes[0];
    bool is_sliced = is_matrix && sizes[across] <= MOST_SLICES && sizes[!across] > MOST_SLICES;
    for (long slice = 1; slice <= (is_sliced ? sizes[across] : 1); slice++) {
        LevelGroup group = {variable->name, .has_labels = has_label(fit, variable)};
        if (is_sliced)
            group.name = arena_printf(fit->arena, across ? "%s[ , %ld]" : "%s[%ld, ]", variable->name, slice);
        for (int i = 0, position = 0; i < variable->count; i++) {
            const BmodEstimate *element = &variable->elements[i];
            if (is_sliced && !(read_indices(element->column, indices) && indices[across] == slice)) continue;
            position++;
            if (element->column->is_discrete || !is_drawn(fit, element)) continue;
            LIST_PUSH(fit->arena, group.elements, element);
            LIST_PUSH(fit->arena, group.positions, position);
        }
        if (group.elements.count > 1) LIST_PUSH(fit->arena, *groups, group);
    }
}

static int by_median(const void *first, const void *second) {
    const BmodEstimate *a = *(const BmodEstimate *const *)first, *b = *(const BmodEstimate *const *)second;
    if (a->of[BMOD_Q50] != b->of[BMOD_Q50]) return a->of[BMOD_Q50] < b->of[BMOD_Q50] ? -1 : 1;
    return (a > b) - (a < b);
}

/* NaN for an element that is NULL. */
static double *statistic_of(Arena *arena, Estimates elements, BmodStatistic statistic) {
    double *values = bmod_array_in(arena, elements.count);
    for (int i = 0; i < elements.count; i++)
        values[i] = elements.items[i] ? elements.items[i]->of[statistic] : NAN;
    return values;
}

Panel *plot_intervals(Figure *figure, const char *quantity, Estimates rows, const char *const *labels) {
    Arena *arena = figure->arena;
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = quantity},
                                    (Axis){.categories = labels, .n_categories = rows.count});
    PLOT(panel, MARK_X_RULES, 1, &(double){0}, .colour = COLOUR_GREY, .is_dashed = true, .is_backdrop = true);
    PLOT(panel, MARK_X_INTERVALS, rows.count, .low = statistic_of(arena, rows, BMOD_Q2_5),
         .high = statistic_of(arena, rows, BMOD_Q97_5), .size = 1.3, .label = "95%");
    PLOT(panel, MARK_X_INTERVALS, rows.count, .low = statistic_of(arena, rows, BMOD_Q25),
         .high = statistic_of(arena, rows, BMOD_Q75), .size = 4.5, .label = "50%");
    PLOT(panel, MARK_POINTS, rows.count, statistic_of(arena, rows, BMOD_Q50), .colour = COLOUR_INK,
         .size = 6.5, .label = "Median");
    return panel;
}

static void add_labelled(Section *section, const LevelGroup *group, bool is_sorted) {
    Arena *arena = section->page->arena;
    int count = group->elements.count;
    bool is_cut = count > MOST_LABELLED;
    Estimates rows = {0};
    BmodWords labels = {0};
    for (int i = 0; i < count; i++) {
        if (is_cut && i > EXTREMES && i < count - EXTREMES) continue;
        const BmodEstimate *element = group->elements.items[is_sorted ? count - 1 - i : i];
        bool is_gap = is_cut && i == EXTREMES;
        LIST_PUSH(arena, rows, is_gap ? NULL : element);
        LIST_PUSH(arena, labels,
                  is_gap ? arena_printf(arena, "(%s more)", grouped(arena, count - 2 * EXTREMES))
                         : index_of(arena, element->column));
    }
    const char *title = is_cut ? arena_printf(arena, "%s: highest and lowest", group->name) : group->name;
    Figure *figure = section_figure(section, is_cut ? "extremes" : "levels", group->name, title);
    plot_intervals(figure, group->name, rows, labels.items)->y.label =
        group->has_labels ? "Level" : "Element";
}

static void add_line_up(Section *section, const LevelGroup *group) {
    Arena *arena = section->page->arena;
    int count = group->elements.count, n_shown = count < MOST_IN_LINE ? count : MOST_IN_LINE;
    Estimates shown = {0};
    double *x = bmod_array_in(arena, n_shown);
    for (int i = 0; i < n_shown; i++) {
        int64_t position = (int64_t)i * (count - 1) / (n_shown - 1);
        x[i] = group->has_labels ? (double)position + 1 : group->positions.items[position];
        LIST_PUSH(arena, shown, group->elements.items[position]);
    }
    Figure *figure = section_figure(section, "levels", group->name, group->name);
    figure->panel_height = 335;
    if (n_shown < count)
        figure->subtitle = arena_printf(arena, "%d of %s, evenly spaced", n_shown, grouped(arena, count));
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){group->has_labels ? "Level, in order of median" : "Position", .is_whole = true},
        (Axis){.label = group->name});
    PLOT(panel, MARK_Y_RULES, 1, .y = &(double){0}, .colour = COLOUR_GREY, .is_dashed = true,
         .is_backdrop = true);
    PLOT(panel, MARK_Y_INTERVALS, n_shown, x, .low = statistic_of(arena, shown, BMOD_Q2_5),
         .high = statistic_of(arena, shown, BMOD_Q97_5), .size = n_shown > 100 ? 0.8 : 1.5, .opacity = 0.55,
         .label = "95%");
    PLOT(panel, MARK_POINTS, n_shown, x, statistic_of(arena, shown, BMOD_Q50), .colour = COLOUR_INK,
         .size = n_shown > 100 ? 2 : 3.2, .label = "Median");
}

void add_levels(Section *section, const Reported *fit) {
    LevelGroups groups = {0};
    for (int v = 0; v < fit->variables.count; v++) add_groups(&groups, fit, &fit->variables.items[v]);
    for (int g = 0; g < groups.count && g < MOST_FIGURES; g++) {
        const LevelGroup *group = &groups.items[g];
        int count = group->elements.count;
        bool is_sorted = group->has_labels && count > MOST_UNSORTED;
        if (is_sorted) qsort(group->elements.items, (size_t)count, sizeof *group->elements.items, by_median);
        if (count > MOST_LABELLED) add_line_up(section, group);
        if (count <= MOST_LABELLED || is_sorted) add_labelled(section, group, is_sorted);
    }
    if (groups.count > MOST_FIGURES)
        section_say(section, ITEM_OMISSION, "This leaves out %s, from %s on. --variables chooses others.",
                    counted(fit->arena, groups.count - MOST_FIGURES, "more variable"),
                    groups.items[MOST_FIGURES].name);
}
