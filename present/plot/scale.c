#include "present/plot/scale.h"

#include "present/plot/markup.h"

#include <math.h>
#include <stdlib.h>

/* Within this, no range or tick overflows. */
static const double largest = 1e300;

static double transformed(const Axis *axis, double value) { return axis->is_log ? log10(value) : value; }

double scale_pixel(const Scale *scale, double value) {
    double share = (transformed(scale->axis, value) - scale->low) / (scale->high - scale->low);
    return isnan(share) ? NAN : scale->start + fmax(-1e6, fmin(1e6, share)) * (scale->end - scale->start);
}

double bar_half_width(const Layer *layer) {
    double gap = INFINITY;
    for (int64_t i = 1; i < layer->count; i++) {
        double step = fabs(coordinate(layer->x, i) - coordinate(layer->x, i - 1));
        if (step > 0) gap = fmin(gap, step);
    }
    return 0.42 * (isfinite(gap) ? gap : 1);
}

static void include(Scale *scale, double value) {
    value = transformed(scale->axis, value);
    if (!(fabs(value) < (scale->axis->is_log ? 280 : largest))) return;
    scale->low = fmin(scale->low, value);
    scale->high = fmax(scale->high, value);
}

bool rises_from_zero(const Layer *layer) {
    return layer->mark == MARK_AREA || layer->mark == MARK_BARS || layer->mark == MARK_STEMS ||
           (layer->mark == MARK_BAND && !layer->low);
}

static void include_layer(Scale *scale, const Layer *layer, bool is_x) {
    Mark mark = layer->mark;
    bool limits_are_x = mark == MARK_X_INTERVALS || mark == MARK_X_SPANS || mark == MARK_BARS;
    bool has_limits = limits_are_x == is_x && layer->high;
    bool is_across = mark == MARK_X_RULES || mark == MARK_X_SPANS;
    if (is_x ? mark == MARK_Y_RULES || mark == MARK_Y_SPANS : is_across) return;
    const double *values = is_x ? layer->x : layer->y;
    double reach = is_x && mark == MARK_BARS && !has_limits ? bar_half_width(layer) : 0;
    for (int64_t i = 0; i < layer->count; i++) {
        if (has_limits && layer->low) include(scale, layer->low[i]);
        if (has_limits) include(scale, layer->high[i]);
        if (has_limits && !values) continue;
        include(scale, coordinate(values, i) - reach);
        include(scale, coordinate(values, i) + reach);
    }
}

/* Whether doubles can tell ticks along it apart. */
static bool is_wide_enough(const Scale *scale) {
    double size = fmax(fabs(scale->low), fabs(scale->high));
    return scale->high - scale->low > fmax(1e-13 * size, scale->axis->is_log ? 1e-12 : 1e-290);
}

static void pad(Scale *scale, bool stands_on_zero) {
    if (scale->low > scale->high) scale->low = scale->high = 0;
    double size = fabs(scale->high), margin = 0.04 * (scale->high - scale->low);
    if (!is_wide_enough(scale)) margin = size > 1e-280 && !scale->axis->is_log ? 0.1 * size : 1;
    if (scale->axis->is_whole && scale->high == scale->low) margin = fmax(margin, 1);
    if (!stands_on_zero || scale->low != 0) scale->low -= margin;
    scale->high += margin;
}

Scale scale_of(const Panel *panel, bool is_x) {
    const Axis *axis = is_x ? &panel->x : &panel->y;
    Scale scale = {.axis = axis, .low = INFINITY, .high = -INFINITY};
    if (axis->n_categories) {
        double last = axis->n_categories - 0.5;
        return (Scale){.axis = axis, .low = is_x ? -0.5 : last, .high = is_x ? last : -0.5};
    }
    include(&scale, axis->low);
    include(&scale, axis->high);
    if (axis->low < axis->high && is_wide_enough(&scale)) return scale;
    scale.low = INFINITY, scale.high = -INFINITY;
    bool includes_zero = axis->includes_zero;
    for (const Layer *layer = panel->layers.items; layer < panel->layers.items + panel->layers.count;
         layer++) {
        if (!layer->is_backdrop) include_layer(&scale, layer, is_x);
        includes_zero |= !is_x && rises_from_zero(layer);
    }
    if (includes_zero) include(&scale, 0);
    pad(&scale, includes_zero && !is_x && !axis->is_log);
    return scale;
}

/* With the decimals that tell it from a neighbour `step` away, and a true minus sign. */
static const char *tick_text(Arena *arena, double value, double step, double size) {
    int last_digit = (int)floor(log10(step) + 1e-9);
    const char *sign = value < 0 ? "−" : "";
    if (value == 0) return "0";
    if (size < 1e7 && size >= 1e-4)
        return arena_printf(arena, "%s%.*f", sign, last_digit < 0 ? -last_digit : 0, fabs(value));
    int exponent = (int)floor(log10(fabs(value)) + 1e-12), decimals = exponent - last_digit;
    return arena_printf(arena, "%s%.*ge%s%d", sign, decimals < 0 ? 1 : decimals + 1,
                        fabs(value) / pow(10, exponent), exponent < 0 ? "−" : "", abs(exponent));
}

double scale_widest_tick(const Scale *scale) {
    double widest = 0;
    for (int i = 0; i < scale->ticks.count; i++)
        widest = fmax(widest, text_width(scale->ticks.items[i].text, TICK_FONT));
    return widest;
}

/* The nth of ..., 0.5, 1, 2, 5, 10, 20, ..., where the 0th is 1. */
static double round_number(int n) {
    static const double leading[] = {1, 2, 5};
    int power = (int)floor(n / 3.0);
    return leading[n - 3 * power] * pow(10, power);
}

static void tick_multiples(Arena *arena, Scale *scale, double low, double high, double step) {
    scale->ticks.count = 0;
    double first = ceil(low / step - 1e-9), size = fmax(fabs(low), fabs(high));
    for (int i = 0; i < MOST_TICKS && first + i <= high / step + 1e-9; i++) {
        double value = (first + i) * step;
        LIST_PUSH(arena, scale->ticks, ((Tick){value, tick_text(arena, value, step, size)}));
    }
}

static void tick_evenly(Arena *arena, Scale *scale, double low, double high, double length, bool is_x) {
    int n = 3 * (int)floor(log10((high - low) / 20));
    if (scale->axis->is_whole && n < 0) n = 0;
    for (;; n++) {
        double step = round_number(n), gap = length * (step / (high - low));
        tick_multiples(arena, scale, low, high, step);
        double needed = is_x ? scale_widest_tick(scale) + 10 : TICK_FONT + 5;
        bool next_is_too_few = floor(high / round_number(n + 1)) - ceil(low / round_number(n + 1)) < 1;
        if (gap >= needed && (gap >= (is_x ? 38 : 22) || next_is_too_few)) return;
        if (scale->ticks.count < 2) return;
    }
}

static void tick_logarithms(Arena *arena, Scale *scale, double length, bool is_x) {
    double decade = length / (scale->high - scale->low), least_gap = is_x ? 34 : 17;
    int stride = decade * log10(2) >= least_gap ? 1 : 3 * (int)ceil(1.2 * least_gap / decade);
    for (int n = stride * (int)floor(3 * scale->low / stride); n <= 3 * scale->high + 1; n += stride) {
        double value = round_number(n);
        if (log10(value) < scale->low - 1e-9 || log10(value) > scale->high + 1e-9) continue;
        LIST_PUSH(arena, scale->ticks, ((Tick){value, tick_text(arena, value, value, value)}));
    }
    if (scale->ticks.count < 3 && scale->high - scale->low < 1)
        tick_evenly(arena, scale, pow(10, scale->low), pow(10, scale->high), length / 2, is_x);
}

static void tick_categories(Arena *arena, Scale *scale, double length) {
    const Axis *axis = scale->axis;
    int stride = (int)ceil((TICK_FONT + 3) * axis->n_categories / length);
    for (int i = 0; i < axis->n_categories; i += stride)
        LIST_PUSH(arena, scale->ticks, ((Tick){i, axis->categories[i] ? axis->categories[i] : ""}));
}

static bool tick_as_given(Arena *arena, Scale *scale, double length) {
    const Axis *axis = scale->axis;
    double gap = length;
    for (int i = 0; i < axis->n_ticks; i++) {
        double value = axis->ticks[i],
               share = (transformed(axis, value) - scale->low) / (scale->high - scale->low);
        if (!(share >= 0 && share <= 1)) continue;
        if (i)
            gap = fmin(gap, length * (transformed(axis, value) - transformed(axis, axis->ticks[i - 1])) /
                                (scale->high - scale->low));
        LIST_PUSH(arena, scale->ticks,
                  ((Tick){value, arena_printf(arena, "%s%g", value < 0 ? "−" : "", fabs(value))}));
    }
    if (gap < scale_widest_tick(scale) + 8) scale->ticks.count = 0;
    return scale->ticks.count;
}

void scale_choose_ticks(Arena *arena, Scale *scale, double length, bool is_x) {
    const Axis *axis = scale->axis;
    scale->ticks.count = 0;
    if (axis->is_bare || tick_as_given(arena, scale, length)) return;
    if (axis->n_categories)
        tick_categories(arena, scale, length);
    else if (!axis->is_log)
        tick_evenly(arena, scale, scale->low, scale->high, length, is_x);
    else
        tick_logarithms(arena, scale, length, is_x);
}
