#include "present/dist/report.h"

#include "runtime/diagnostics/local_fit.h"

#include <math.h>

enum { CURVE_POINTS = 400, MOST_STEMS = 120, MOST_SPREADS = 5 };

typedef struct {
    double low, high;
    const char *label;
} Shade;

static Shade choose_shade(const DistReport *report) {
    Arena *arena = report->law->family->arena;
    if (report->between.count) {
        double low = report->between.items[0], high = report->between.items[1];
        return (Shade){low, high,
                       arena_printf(arena, "P(%g ≤ X ≤ %g) = %.4g", low, high,
                                    exp(law_log_between(report->law, low, high)))};
    }
    if (report->points.count) {
        double x = report->points.items[0];
        return (Shade){-INFINITY, x,
                       arena_printf(arena, "P(X ≤ %g) = %.4g", x, exp(law_log_tail(report->law, x, false)))};
    }
    const double *hdi = report->description.hdi;
    /* Enough to tell the ends apart. */
    const int digits =
        hdi[1] > hdi[0] ? (int)fmin(15, fmax(4, 3 + log10(fabs(hdi[1]) / (hdi[1] - hdi[0])))) : 7;
    return (Shade){
        hdi[0], hdi[1],
        arena_printf(arena, "%g%% HDI: %.*g to %.*g", 100 * report->mass, digits, hdi[0], digits, hdi[1])};
}

/* All but the far tails, out to a bound that is near and to the ends of the shade. */
static void choose_range(const Law *law, Shade shade, double range[2]) {
    double first = law_quantile(law, 0.25), third = law_quantile(law, 0.75);
    double reach = MOST_SPREADS * fmax(third - first, law->family->is_discrete ? 4 : 0);
    range[0] = fmax(law_quantile(law, 0.0005), first - reach);
    range[1] = fmin(law_quantile(law, 0.9995), third + reach);
    const double width = range[1] - range[0], ends[] = {shade.low, shade.high};
    for (int i = 0; i < COUNT_OF(ends); i++) {
        if (!isfinite(ends[i])) continue;
        range[0] = fmin(range[0], ends[i] - width / 20);
        range[1] = fmax(range[1], ends[i] + width / 20);
    }
    if (range[0] - width / 2 < law->lower) range[0] = law->lower;
    if (range[1] + width / 2 > law->upper) range[1] = law->upper;
}

/* Returns the greatest height away from the ends, where a density may be infinite. */
static double add_marks(Panel *panel, const Law *law, double low, double high, Layer layer) {
    bool is_discrete = law->family->is_discrete;
    if (is_discrete) low = ceil(low), high = floor(high);
    if (!(low <= high)) return 0;
    layer.count = is_discrete && high - low < CURVE_POINTS ? (int64_t)(high - low) + 1 : CURVE_POINTS;
    double *x = bmod_array_in(panel->arena, layer.count), *y = bmod_array_in(panel->arena, layer.count),
           top = 0;
    for (int64_t i = 0; i < layer.count; i++) {
        x[i] = i + 1 == layer.count ? high : low + (high - low) * (double)i / (double)(layer.count - 1);
        if (is_discrete) x[i] = round(x[i]);
        y[i] = exp(law_log_density(law, x[i]));
        if (i > 3 && i + 4 < layer.count) top = fmax(top, y[i]);
    }
    layer.x = x;
    *(layer.mark == MARK_BAND ? &layer.high : &layer.y) = y;
    panel_add(panel, layer);
    return top;
}

static void add_listed_stems(Panel *panel, BmodSorted listed, Shade shade) {
    int64_t first = bmod_count_below(listed.values, listed.count, shade.low);
    int64_t end = bmod_count_below(listed.values, listed.count, nextafter(shade.high, INFINITY));
    PLOT(panel, MARK_STEMS, listed.count, .x = listed.values, .y = listed.masses, .colour = COLOUR_GREY);
    PLOT(panel, MARK_STEMS, end - first, .x = listed.values + first, .y = listed.masses + first,
         .label = shade.label);
}

Figure *dist_figure(const DistReport *report) {
    const Law *law = report->law;
    bool is_discrete = law->family->is_discrete;
    Shade shade = choose_shade(report);
    double range[2];
    choose_range(law, shade, range);
    Figure *figure = figure_new(law->family->arena, law_title(law));
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){.label = "x", .is_whole = is_discrete},
        (Axis){.label = law_has_masses(law) ? "Probability" : "Density", .includes_zero = true});
    if (law->listed.count) {
        add_listed_stems(panel, law->listed, shade);
        return figure;
    }
    double low = fmax(shade.low, range[0]), high = fmin(shade.high, range[1]);
    if (is_discrete && range[1] - range[0] < MOST_STEMS) {
        add_marks(panel, law, range[0], range[1], (Layer){MARK_STEMS, .colour = COLOUR_GREY});
        add_marks(panel, law, low, high, (Layer){MARK_STEMS, .label = shade.label});
        return figure;
    }
    if (!isnan(shade.low)) add_marks(panel, law, low, high, (Layer){MARK_BAND, .label = shade.label});
    double top = add_marks(panel, law, range[0], range[1], (Layer){.mark = MARK_LINE});
    if (fmax(law_log_density(law, range[0]), law_log_density(law, range[1])) == INFINITY)
        panel->y.high = 1.3 * top;
    return figure;
}
