#include "present/prediction/figure.h"

#include "present/prediction/rows.h"
#include "support/map.h"
#include "support/terminal.h"

#include <math.h>

enum {
    NO_KEY = -1,
    MOST_SERIES = COLOUR_INK, /* as many as there are colours */
    MOST_PANELS = 12,
    MOST_AS_LEVELS = 12, /* values of a column of numbers, past which they are drawn as a curve */
    MOST_ACROSS = 5,
    CHARACTERS_ACROSS = 40,
};

/* Of the room between two levels, that which their series spread over. */
static const double dodge = 0.6;

RowRange outcome_rows(const Prediction *prediction, const PredictedRow *first) {
    const PredictedRow *end = first;
    while (end < prediction->rows.items + prediction->rows.count &&
           end->strand->outcome == first->strand->outcome)
        end++;
    return (RowRange){first, end};
}

const char *prediction_title(const Prediction *prediction, RowRange rows) {
    Arena *arena = prediction->study->arena;
    BmodWords names = {0};
    LIST_EACH (key, prediction->keys) {
        if (key->kind == KEY_ALONG || key->kind == KEY_BY) LIST_PUSH(arena, names, key->name);
    }
    const Strand *strand = rows.first->strand;
    return arena_printf(arena, "%s%s%s%s", strand->categories->name,
                        strand->expectation == EXPECT_SURVIVAL ? ": survival" : "", names.count ? " by " : "",
                        bmod_join(arena, &names, " and "));
}

const char *prediction_quantity(const Prediction *prediction, const Strand *strand) {
    Arena *arena = prediction->study->arena;
    const char *name = strand->categories->name;
    switch (strand->expectation) {
    case EXPECT_CATEGORY: return "Probability";
    case EXPECT_CHANCE: return "Chance of success";
    case EXPECT_SURVIVAL: return "Probability of a greater value";
    case EXPECT_LINK: return arena_printf(arena, "Linear predictor of %s", name);
    default:
        if (prediction_simulates(prediction)) return name;
        return arena_printf(arena, "%s %s", strand->is_binary ? "Probability of" : "Expected", name);
    }
}

typedef struct {
    const Prediction *prediction;
    Arena *arena;
    RowRange rows;
    int across, coloured; /* keys */
    TextSet levels, series, panels;
    bool is_curve;
    int *level_of, *series_of, *panel_of; /* for each row */
} Drawing;

static const char *label_of(const Drawing *it, const PredictedRow *row, int key) {
    if (key == NO_KEY) return "";
    const RowKey *of = &it->prediction->keys.items[key];
    const char *value = place_text(it->arena, of, row->places[key]);
    const bool names_itself =
        key == it->across || of->kind == KEY_CONTRAST || (of->kind == KEY_CATEGORY && row->places[key].text);
    return names_itself
               ? value
               : arena_printf(it->arena, "%s = %s",
                              of->kind == KEY_CATEGORY ? row->strand->categories->name : of->name, value);
}

static int count_values(const Drawing *it, int key) {
    TextSet values = {0};
    for (const PredictedRow *row = it->rows.first; row < it->rows.end; row++)
        text_set_put(it->arena, &values, label_of(it, row, key));
    return values.list.count;
}

/* Time goes across before all else, and categories are coloured before all else. */
static void choose_keys(Drawing *it) {
    const int n_keys = it->prediction->keys.count;
    it->across = it->coloured = NO_KEY;
    for (int k = 0; k < n_keys; k++) {
        const int kind = it->prediction->keys.items[k].kind;
        if (count_values(it, k) > 1 && (it->across == NO_KEY || kind == KEY_TIME)) it->across = k;
    }
    if (it->across == NO_KEY && n_keys) it->across = 0;
    for (int k = 0; k < n_keys; k++) {
        const int count = count_values(it, k);
        if (k != it->across && count > 1 && count <= MOST_SERIES &&
            (it->coloured == NO_KEY || it->prediction->keys.items[k].kind == KEY_CATEGORY))
            it->coloured = k;
    }
}

static void sort_rows(Drawing *it) {
    const int64_t count = it->rows.end - it->rows.first;
    it->level_of = ARENA_ARRAY(it->arena, int, count);
    it->series_of = ARENA_ARRAY(it->arena, int, count);
    it->panel_of = ARENA_ARRAY(it->arena, int, count);
    bool has_text = it->across == NO_KEY;
    for (int64_t r = 0; r < count; r++) {
        const PredictedRow *row = &it->rows.first[r];
        BmodWords others = {0};
        for (int k = 0; k < it->prediction->keys.count; k++)
            if (k != it->across && k != it->coloured && has_place(row->places[k]))
                LIST_PUSH(it->arena, others, label_of(it, row, k));
        it->level_of[r] = text_set_put(it->arena, &it->levels, label_of(it, row, it->across));
        it->series_of[r] = text_set_put(it->arena, &it->series, label_of(it, row, it->coloured));
        it->panel_of[r] = text_set_put(it->arena, &it->panels, bmod_join(it->arena, &others, ", "));
        has_text = has_text || row->places[it->across].text;
    }
    if (has_text) return;
    const int kind = it->prediction->keys.items[it->across].kind;
    it->is_curve = kind != KEY_CATEGORY && it->levels.list.count > (kind == KEY_BY ? MOST_AS_LEVELS : 2);
}

static bool stand_side_by_side(const Drawing *it) {
    const int count = it->levels.list.count;
    for (int i = 0; i < count; i++)
        if (bmod_text_width(it->levels.list.items[i]) * count > CHARACTERS_ACROSS) return false;
    return count <= MOST_ACROSS && !it->prediction->quantity;
}

static void plot_series(const Drawing *it, Panel *panel, int number, int series) {
    const int64_t most = it->rows.end - it->rows.first, n_series = it->series.list.count;
    Arena *scratch = arena_new();
    double *at = ARENA_ARRAY(scratch, double, 5 * most), *mean = at + most, *low = mean + most,
           *high = low + most, *observed = high + most;
    int64_t count = 0;
    for (int64_t r = 0; r < most; r++) {
        const PredictedRow *row = &it->rows.first[r];
        if (it->panel_of[r] != number || it->series_of[r] != series) continue;
        at[count] = it->is_curve ? row->places[it->across].number
                                 : it->level_of[r] + dodge * ((series + 0.5) / (double)n_series - 0.5);
        mean[count] = row->fields[FIELD_MEAN];
        low[count] = row->fields[FIELD_LOWER];
        high[count] = row->fields[FIELD_UPPER];
        observed[count++] = row->censoring ? NAN : row->fields[FIELD_OBSERVED];
    }
    const Colour colour = (Colour)series;
    const char *name = it->coloured == NO_KEY ? NULL : it->series.list.items[series];
    const char *interval = arena_printf(it->arena, "%g%% interval", 100 * it->prediction->request.mass);
    const char *both = name ? name : arena_printf(it->arena, "Mean and %s", interval);
    if (it->is_curve) {
        PLOT(panel, MARK_LINE, count, at, mean, .colour = colour, .label = name ? name : "Mean");
        PLOT(panel, MARK_BAND, count, at, .low = low, .high = high, .colour = colour,
             .label = name ? NULL : interval);
    } else if (panel->x.n_categories) {
        PLOT(panel, MARK_Y_INTERVALS, count, at, mean, low, high, colour, both, .size = 2.5);
    } else {
        PLOT(panel, MARK_X_INTERVALS, count, mean, at, low, high, colour, .label = both);
    }
    if (it->is_curve && it->prediction->question && it->rows.first->strand->expectation == EXPECT_MEAN)
        PLOT(panel, MARK_POINTS, count, at, observed, .colour = COLOUR_INK, .size = 3);
    arena_free(scratch);
}

/* Panels share the range of the values, so that they can be compared. */
static Axis value_axis(const Drawing *it) {
    const Prediction *prediction = it->prediction;
    Axis axis = {prediction->quantity ? prediction->quantity
                                      : prediction_quantity(prediction, it->rows.first->strand),
                 .is_log = prediction->no_effect == 1};
    if (it->panels.list.count == 1 || axis.is_log) return axis;
    double low = prediction->quantity ? 0 : INFINITY, high = -low;
    for (const PredictedRow *row = it->rows.first; row < it->rows.end; row++) {
        low = fmin(low, row->fields[FIELD_LOWER]);
        high = fmax(high, row->fields[FIELD_UPPER]);
    }
    axis.low = low - 0.04 * (high - low);
    axis.high = high + 0.04 * (high - low);
    return axis;
}

static void add_panel(const Drawing *it, Figure *figure, int number) {
    const Prediction *prediction = it->prediction;
    const RowKey *key = it->across == NO_KEY ? NULL : &prediction->keys.items[it->across];
    Axis keys = {.label = !key || key->kind == KEY_CONTRAST ? NULL
                          : key->kind >= KEY_CATEGORY       ? it->rows.first->strand->categories->name
                                                            : key->name};
    if (!it->is_curve) {
        keys.categories = it->levels.list.items;
        keys.n_categories = it->levels.list.count;
        keys.row_height = fmax(keys.n_categories <= MOST_ACROSS ? 28 : 17, 11.0 * it->series.list.count);
    }
    const bool is_upright = it->is_curve || stand_side_by_side(it);
    const char *title = it->panels.list.items[number];
    Panel *panel = figure_add_panel(figure, *title ? title : NULL, is_upright ? keys : value_axis(it),
                                    is_upright ? value_axis(it) : keys);
    const double *rope = prediction->rope;
    if (rope)
        PLOT(panel, is_upright ? MARK_Y_SPANS : MARK_X_SPANS, 1, .low = &rope[0], .high = &rope[1],
             .colour = COLOUR_GREY, .label = "ROPE");
    if (prediction->quantity)
        PLOT(panel, is_upright ? MARK_Y_RULES : MARK_X_RULES, 1, &prediction->no_effect,
             &prediction->no_effect, .colour = COLOUR_GREY, .is_dashed = true);
    for (int series = 0; series < it->series.list.count; series++) plot_series(it, panel, number, series);
}

static const char *subtitle_of(const Drawing *it) {
    const Prediction *prediction = it->prediction;
    const Strand *strand = it->rows.first->strand;
    Arena *arena = it->arena;
    BmodWords parts = {0};
    if (prediction->quantity) LIST_PUSH(arena, parts, prediction_quantity(prediction, strand));
    if (strand->expectation == EXPECT_MEAN && strand->categories->labels.count > 2)
        LIST_PUSH(arena, parts, categories_key(arena, strand->categories));
    if (*prediction->setting)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "%s %s", prediction->request.average ? "Averaged over" : "At",
                               prediction->setting));
    if (it->coloured != NO_KEY)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "Means and %g%% intervals", 100 * prediction->request.mass));
    if (it->panels.list.count > MOST_PANELS)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "The first %d of %d panels", MOST_PANELS, it->panels.list.count));
    return parts.count ? bmod_join(arena, &parts, ". ") : NULL;
}

void prediction_draw(Figure *figure, const Prediction *prediction, RowRange rows) {
    Drawing it = {prediction, figure->arena, .rows = rows};
    choose_keys(&it);
    sort_rows(&it);
    figure->subtitle = subtitle_of(&it);
    for (int p = 0; p < it.panels.list.count && p < MOST_PANELS; p++) add_panel(&it, figure, p);
}

Figure *prediction_figure(const Prediction *prediction) {
    Arena *arena = prediction->study->arena;
    Figure *figure = figure_new(arena, NULL);
    RowRange rows = outcome_rows(prediction, prediction->rows.items);
    const bool has_one_outcome = rows.end - rows.first == prediction->rows.count;
    for (; rows.first < rows.end; rows = outcome_rows(prediction, rows.end)) {
        const int n_before = figure->panels.count;
        const char *title = prediction_title(prediction, rows);
        prediction_draw(figure, prediction, rows);
        if (has_one_outcome) figure->title = title;
        for (int p = n_before; !has_one_outcome && p < figure->panels.count; p++) {
            Panel *panel = figure->panels.items[p];
            panel->title = panel->title ? arena_printf(arena, "%s: %s", title, panel->title) : title;
        }
    }
    figure->n_columns = figure->panels.count > 4 ? 3 : figure->panels.count > 1 ? 2 : 1;
    return figure;
}
