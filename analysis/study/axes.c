/* The values that a predictor takes in a grid. */
#include "analysis/study/new_data.h"

#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"
#include "support/suggest.h"

/* As many curves as one panel can hold apart are the most that a second predictor keeps of its own values. */
enum { GRID_POINTS = 50, FEW_POINTS = 5 };

ColumnSpread column_spread(const Column *column, int64_t position) {
    const int64_t width = column_width(column);
    const Rows rows = column->table->kept;
    ColumnSpread spread = {.least = INFINITY, .greatest = -INFINITY, .has_two_values = true};
    double count = 0, squares = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i) * width + position);
        if (isnan(value)) continue;
        spread.mean += (value - spread.mean) / ++count;
        spread.least = fmin(spread.least, value);
        spread.greatest = fmax(spread.greatest, value);
    }
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i) * width + position);
        spread.has_two_values &= !(value > spread.least && value < spread.greatest);
        squares += isnan(value) ? 0 : (value - spread.mean) * (value - spread.mean);
    }
    spread.sd = sqrt(squares / fmax(1, count - 1));
    if (fabs(spread.mean) < 1e-9 * (spread.greatest - spread.least)) spread.mean = 0; /* a centred column */
    return spread;
}

/* The column's own values, in order. False if there are more than `most`. */
static bool span_values(Arena *arena, const Column *column, int64_t most, GridAxis *axis) {
    const Rows rows = column->table->kept;
    double *values = ARENA_ARRAY(arena, double, most);
    int64_t count = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        const double value = column_cell(column, rows_at(rows, i));
        int64_t at = 0;
        while (at < count && values[at] < value) at++;
        if (isnan(value) || (at < count && values[at] == value)) continue;
        if (count == most) return false;
        memmove(values + at + 1, values + at, (size_t)(count++ - at) * sizeof *values);
        values[at] = value;
    }
    axis->values = values;
    axis->count = count;
    return true;
}

static void span_range(Arena *arena, const Column *column, bool is_int, GridAxis *axis) {
    const ColumnSpread spread = column_spread(column, 0);
    const double range = spread.greatest - spread.least;
    axis->count = !range                          ? 1
                  : spread.has_two_values         ? 2
                  : is_int && range < GRID_POINTS ? (int64_t)range + 1
                                                  : GRID_POINTS;
    double *values = ARENA_ARRAY(arena, double, axis->count);
    for (int64_t i = 0; i < axis->count; i++) {
        const double value = spread.least + (i ? range * (double)i / (double)(axis->count - 1) : 0);
        values[i] = is_int ? round(value) : value;
    }
    axis->values = values;
}

/* Rounded to the second digit of the standard deviation, so that a label can give them in full. They stay
 * within the data, outside which the model may be undefined. */
static void span_few(Arena *arena, const Column *column, bool is_int, GridAxis *axis) {
    const ColumnSpread spread = column_spread(column, 0);
    const double per_unit = pow(10, fmin(is_int ? 0 : INFINITY, 1 - floor(log10(spread.sd))));
    double *values = ARENA_ARRAY(arena, double, 3);
    for (int side = -1; side <= 1; side++) {
        const double rounded = round((spread.mean + side * spread.sd) * per_unit) / per_unit + 0.0;
        const double value = fmin(fmax(rounded, spread.least), spread.greatest);
        if (!axis->count || value > values[axis->count - 1]) values[axis->count++] = value;
    }
    axis->values = values;
}

static bool span_given(Arena *arena, const TextSet *levels, BmodWords given, GridAxis *axis,
                       BmodError *error) {
    double *values = ARENA_ARRAY(arena, double, given.count);
    const char **texts = ARENA_ARRAY(arena, const char *, given.count);
    for (int i = 0; i < given.count; i++) {
        const int level = levels ? level_of_text(levels, given.items[i]) : -1;
        values[i] = levels ? level : yes_no_value(given.items[i]);
        if (levels ? level < 0
                   : isnan(values[i]) && !(text_number(given.items[i], &values[i]) && isfinite(values[i])))
            return bmod_fail(error, "%s is not %s of %s", text_shown(arena, given.items[i]),
                             levels ? "a fitted level" : "a number, as a value must be", axis->column);
        for (int k = 0; k < i; k++)
            if (values[k] == values[i])
                return bmod_fail(error, "the value %s is given twice", text_shown(arena, given.items[i]));
        if (levels) texts[i] = levels->list.items[level];
    }
    *axis = (GridAxis){axis->column, given.count, levels ? NULL : values, levels ? texts : NULL};
    return true;
}

/* NULL on failure. An outcome counts, since it may predict another or tell of the row's parameters. */
static const Column *predictor_column(const Study *study, const char *name, BmodError *error) {
    Arena *arena = study->arena;
    BmodWords predictors = data_predictors(arena, study->data);
    const BmodWords of_levels = data_level_predictors(arena, study->data);
    bmod_add_words(arena, &predictors, &of_levels);
    const bool is_listed = bmod_has_word(&predictors, name) || data_observes(study->data, name);
    const Column *column = is_listed ? want_named(study->data, name)->found.items[0] : NULL;
    const char *near = suggest_nearest(name, predictors.items, predictors.count);
    if (!new_data_is_short(study->data))
        bmod_fail(error, "effects need a model in the short form; give this one a file of new rows");
    else if (!column || !column->table)
        bmod_fail(error, "%s is not a predictor of this model%s%s", text_shown(arena, name),
                  near ? "; the nearest is " : "", near ? near : "");
    else if (column->rank > 1)
        bmod_fail(error, "'%s' is a matrix, not one predictor", name);
    else
        return column;
    return NULL;
}

bool axis_span(const Study *study, const char *column, BmodWords given, Spacing spacing, GridAxis *axis,
               BmodError *error) {
    Arena *arena = study->arena;
    const Column *values = predictor_column(study, column, error);
    if (!values) return false;
    const TextSet *levels = predictor_levels(study->data, column);
    *axis = (GridAxis){.column = arena_printf(arena, "%s", column)};
    if (given.count) return span_given(arena, levels, given, axis, error);
    if (levels) {
        axis->count = levels->list.count;
        axis->levels = levels->list.items;
        return true;
    }
    /* Evenly spaced points would miss the 6 of (cyl == 6). */
    const bool is_matched = predictor_is_matched(study->data, column, spacing == SPAN_FEW);
    if ((is_matched || spacing == SPAN_FEW) &&
        span_values(arena, values, is_matched ? GRID_POINTS : FEW_POINTS, axis))
        return true;
    (spacing == SPAN_FEW ? span_few : span_range)(arena, values,
                                                  predictor_is_int(study->data, study->model, column), axis);
    return true;
}

bool predictor_has_slope(const Study *study, const char *column) {
    BmodError unused;
    const Column *values = predictor_column(study, column, &unused);
    return values && !predictor_levels(study->data, column) &&
           !predictor_is_matched(study->data, column, true) &&
           (!predictor_is_int(study->data, study->model, column) ||
            want_named(study->data, column) == want_of_row(study->data)) &&
           (!column_spread(values, 0).has_two_values || data_imputes(study->data, column));
}

int64_t axes_count_points(GridAxes axes) {
    int64_t count = 1;
    LIST_EACH (axis, axes) count *= axis->count;
    return count;
}

int64_t axes_position(GridAxes axes, int axis, int64_t point) {
    for (int later = axes.count - 1; later > axis; later--) point /= axes.items[later].count;
    return point % axes.items[axis].count;
}
