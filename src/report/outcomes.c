/* The figures of a predictive check. Real data are in ink, and simulated data in blue. */
#include "report/replicas.h"

#include "runtime/summary/sort.h"

#include <math.h>

enum {
    MOST_CURVES = 40,
    MOST_BARS = 36,
    MOST_POOLED = 50000,
    MOST_DOTS = 1000,
    MOST_BINS = 10,
    MOST_NAMED = 7,
    LEAST_BIN = 8
};

static Figure *outcome_figure(Section *section, const Replicas *replicas, const char *kind,
                              const char *what) {
    const char *name = replicas->categories.name;
    return section_figure(section, kind, name, arena_printf(section->page->arena, "%s: %s", name, what));
}

/* Through every other point of the estimate, and down to zero at a bound. Returns where it begins and ends.
 */
static void plot_curve(Panel *panel, const double *values, int64_t count, Layer layer, double ends[2]) {
    Arena *scratch = arena_new();
    BmodSorted sorted = sorted_draws(scratch, values, count);
    Curve curve = density_curve(scratch, sorted, -INFINITY, INFINITY);
    ends[0] = curve.count ? curve.x[0] : NAN, ends[1] = curve.count ? curve.x[curve.count - 1] : NAN;
    double *x = bmod_array_in(scratch, curve.count + 2), *y = bmod_array_in(scratch, curve.count + 2);
    if (curve.count && ends[0] == sorted.values[0]) x[layer.count++] = ends[0];
    for (int64_t i = 0; i < curve.count; i += i + 2 < curve.count ? 2 : 1)
        x[layer.count] = curve.x[i], y[layer.count++] = curve.y[i];
    if (curve.count && ends[1] == sorted.values[sorted.count - 1]) x[layer.count++] = ends[1];
    layer.x = x, layer.y = y;
    panel_add(panel, layer);
    arena_free(scratch);
}

void add_overlay(Section *section, const Replicas *replicas) {
    Figure *figure = outcome_figure(section, replicas, "check", "distribution");
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = replicas->categories.name},
                                    (Axis){"Density", .includes_zero = true});
    int count = replicas->n_sets < MOST_CURVES ? replicas->n_sets : MOST_CURVES;
    double ends[MOST_CURVES][2], real[2] = {NAN, NAN};
    const Layer simulated = {MARK_LINE, .size = 0.7, .opacity = 0.3,
                             .label = counted(figure->arena, count, "simulated data set")};
    for (int i = 0; i < count; i++)
        plot_curve(panel, replica(replicas, i * replicas->n_sets / count), replicas->n_rows, simulated,
                   ends[i]);
    if (replicas->observed)
        plot_curve(panel, replicas->observed, replicas->n_rows,
                   (Layer){MARK_LINE, .colour = COLOUR_INK, .size = 2.2, .label = "Observed"}, real);
    Spread spread = spread_of(figure->arena, ends[0], count, 2);
    bool is_narrow = replicas->observed;
    panel->x.low = fmin(real[0], is_narrow ? spread.middle[0] : spread.low[0]);
    panel->x.high = fmax(real[1], is_narrow ? spread.middle[1] : spread.high[1]);
}

typedef struct {
    double first, width;
    int count;
} Bins;

/* Whole numbers in bins that cover nearly all of the real and of the simulated values. */
static Bins whole_bins(Arena *arena, const Replicas *replicas) {
    int64_t total = replicas->n_sets * replicas->n_rows, count = total < MOST_POOLED ? total : MOST_POOLED;
    double *pooled = bmod_array_in(arena, count);
    for (int64_t i = 0; i < count; i++)
        pooled[i] = replicas->sets[(int64_t)((double)i * (double)total / (double)count)];
    const BmodSorted sorted[] = {
        sorted_draws(arena, pooled, count),
        sorted_draws(arena, replicas->observed, replicas->observed ? replicas->n_rows : 0)};
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 2; i++) {
        if (!sorted[i].count) continue;
        bool is_short = sorted[i].values[sorted[i].count - 1] - sorted[i].values[0] < MOST_BARS / 3.0;
        double tail = is_short ? 0 : replicas->observed ? 0.004 : 0.025;
        low = fmin(low, floor(bmod_quantile(sorted[i], tail)));
        high = fmax(high, ceil(bmod_quantile(sorted[i], 1 - tail)));
    }
    if (low > high) low = high = 0;
    double most = fmin(MOST_BARS, 12 + 2 * sqrt((double)replicas->n_rows)),
           width = ceil((high - low + 1) / most);
    if (low > 0 && low <= width && width > 1) low = 0;
    return (Bins){low, width, (int)floor((high - low) / width) + 1};
}

/* Returns how many lie outside. */
static int64_t count_into(double *counts, Bins bins, const double *values, int64_t count) {
    int64_t n_outside = 0;
    for (int64_t i = 0; i < count; i++) {
        double bin = (values[i] - bins.first) / bins.width;
        if (bin >= 0 && bin < bins.count)
            counts[(int)bin]++;
        else
            n_outside++;
    }
    return n_outside;
}

/* The outcome's values along a horizontal axis, by name if they are a few categories. Then `origin` is the
 * value that is drawn at 0. */
static Axis frequency_axis(Arena *arena, const Categories *categories, Bins bins, double *origin) {
    const BmodWords labels = categories->labels;
    *origin = 0;
    if (bins.width > 1)
        return (Axis){arena_printf(arena, "%s, in bins of %g", categories->name, bins.width),
                      .is_whole = true};
    if (!labels.count || labels.count > MOST_NAMED || bins.first < categories->first ||
        bins.first + bins.count > categories->first + labels.count)
        return (Axis){categories->name, .is_whole = true};
    const char **names = ARENA_ARRAY(arena, const char *, labels.count);
    for (int i = 0; i < labels.count; i++) names[i] = labels.items[i] ? labels.items[i] : "";
    *origin = categories->first;
    return (Axis){.categories = names, .n_categories = labels.count};
}

void add_frequencies(Section *section, const Replicas *replicas) {
    Figure *figure = outcome_figure(section, replicas, "check", "counts");
    Arena *arena = figure->arena;
    Bins bins = whole_bins(arena, replicas);
    double *x = bmod_array_in(arena, bins.count), *real = bmod_array_in(arena, bins.count);
    double *simulated = bmod_array_in(arena, (int64_t)bins.count * replicas->n_sets);
    double origin = 0;
    const Axis values = frequency_axis(arena, &replicas->categories, bins, &origin);
    for (int b = 0; b < bins.count; b++) x[b] = bins.first - origin + b * bins.width + (bins.width - 1) / 2;
    for (int set = 0; set < replicas->n_sets; set++)
        count_into(simulated + set * bins.count, bins, replica(replicas, set), replicas->n_rows);
    Panel *panel =
        figure_add_panel(figure, NULL, values, (Axis){"Rows", .is_whole = true, .includes_zero = true});
    if (replicas->observed) {
        int64_t n_outside = count_into(real, bins, replicas->observed, replicas->n_rows);
        if (n_outside)
            figure->subtitle = arena_printf(arena, "Without %s beyond the axis",
                                            counted(arena, n_outside, "observed value"));
        PLOT(panel, MARK_BARS, bins.count, x, real, .colour = COLOUR_GREY, .opacity = 0.4,
             .label = "Observed");
    }
    Spread spread = spread_of(arena, simulated, replicas->n_sets, bins.count);
    PLOT(panel, MARK_Y_INTERVALS, bins.count, x, spread.middle, spread.low, spread.high,
         .size = bins.count > 12 ? 1.3 : 2.2, .label = "Simulated: median and 90%");
}

void add_rows(Section *section, const Replicas *replicas) {
    Figure *figure = outcome_figure(section, replicas, "rows", "row by row");
    Spread spread = spread_of(figure->arena, replicas->sets, replicas->n_sets, replicas->n_rows);
    Panel *panel = figure_add_panel(figure, NULL, (Axis){"Row", .is_whole = true},
                                    (Axis){replicas->categories.name, .is_whole = replicas->outcome->is_int});
    PLOT(panel, MARK_Y_INTERVALS, replicas->n_rows, replicas->rows, .low = spread.low, .high = spread.high,
         .size = fmin(8, 170 / (double)replicas->n_rows), .opacity = 0.4, .label = "Simulated: 90%");
    if (replicas->observed)
        PLOT(panel, MARK_POINTS, replicas->n_rows, replicas->rows, replicas->observed, .colour = COLOUR_INK,
             .size = replicas->n_rows > 30 ? 4 : 5.5, .label = "Observed");
}

/* Rows in order of their expected values, cut into runs of about one size. Equal values stay together. */
typedef struct {
    const uint32_t *order;
    int count;
    int64_t starts[MOST_BINS + 1];
} Runs;

static Runs runs_of(Arena *arena, const Replicas *replicas) {
    int64_t n_rows = replicas->n_rows;
    if (!replicas->expected || !replicas->observed) return (Runs){0};
    BmodSorter sorter = bmod_sorter_new(arena, n_rows);
    bmod_sort(&sorter, replicas->expected);
    Runs runs = {.order = sorter.order};
    int64_t size = (int64_t)fmax(LEAST_BIN, ceil((double)n_rows / MOST_BINS));
    for (int64_t end = 0; end < n_rows; runs.starts[++runs.count] = end) {
        end = n_rows - end < size + size / 2 ? n_rows : end + size;
        while (end < n_rows && sorter.sorted[end] == sorter.sorted[end - 1]) end++;
    }
    return runs;
}

static void average_runs(const Runs *runs, const double *values, double *means) {
    for (int r = 0; r < runs->count; r++)
        for (int64_t i = runs->starts[r]; i < runs->starts[r + 1]; i++)
            means[r] += values[runs->order[i]] / (double)(runs->starts[r + 1] - runs->starts[r]);
}

void add_calibration(Section *section, const Replicas *replicas) {
    Arena *arena = section->page->arena;
    Runs runs = runs_of(arena, replicas);
    if (runs.count < 2) return;
    double x[MOST_BINS] = {0}, y[MOST_BINS] = {0},
           *simulated = bmod_array_in(arena, (int64_t)runs.count * replicas->n_sets);
    average_runs(&runs, replicas->expected, x);
    average_runs(&runs, replicas->observed, y);
    for (int set = 0; set < replicas->n_sets; set++)
        average_runs(&runs, replica(replicas, set), simulated + set * runs.count);
    Spread spread = spread_of(arena, simulated, replicas->n_sets, runs.count);
    const char *event = category_label(&replicas->categories, 1);
    Figure *figure = outcome_figure(section, replicas, "calibration", "calibration");
    Panel *panel =
        figure_add_panel(figure, NULL, (Axis){.label = "Predicted probability, in groups of rows"},
                         (Axis){.label = arena_printf(arena, "Share that are %s", event ? event : "1")});
    const double unit[] = {0, 1};
    PLOT(panel, MARK_LINE, 2, unit, unit, .colour = COLOUR_GREY, .size = 1, .is_dashed = true,
         .is_backdrop = true);
    PLOT(panel, MARK_Y_INTERVALS, runs.count, x, .low = spread.low, .high = spread.high, .size = 7,
         .opacity = 0.4, .label = "Simulated: 90%");
    PLOT(panel, MARK_POINTS, runs.count, x, y, .colour = COLOUR_INK, .label = "Observed");
}

/* Between the 5% and 95% points of each run's simulated residuals, out to the first and the last row. */
static void plot_residual_band(Panel *panel, const Replicas *replicas, const Runs *runs) {
    double x[MOST_BINS + 2] = {0}, low[MOST_BINS + 2], high[MOST_BINS + 2];
    average_runs(runs, replicas->expected, x + 1);
    x[0] = replicas->expected[runs->order[0]];
    x[runs->count + 1] = replicas->expected[runs->order[replicas->n_rows - 1]];
    double *residuals = bmod_array_in(panel->arena, MOST_POOLED / MOST_BINS);
    for (int r = 0; r < runs->count; r++) {
        int64_t length = runs->starts[r + 1] - runs->starts[r], count = MOST_POOLED / MOST_BINS;
        for (int64_t i = 0; i < count; i++) {
            uint32_t row = runs->order[runs->starts[r] + i * length / count];
            residuals[i] = replica(replicas, (int)(i % replicas->n_sets))[row] - replicas->expected[row];
        }
        Spread spread = spread_of(panel->arena, residuals, count, 1);
        low[r + 1] = *spread.low, high[r + 1] = *spread.high;
    }
    low[0] = low[1], low[runs->count + 1] = low[runs->count];
    high[0] = high[1], high[runs->count + 1] = high[runs->count];
    PLOT(panel, MARK_BAND, runs->count + 2, x, .low = low, .high = high, .label = "Simulated: 90%");
}

void add_residuals(Section *section, const Replicas *replicas) {
    Arena *arena = section->page->arena;
    Runs runs = runs_of(arena, replicas);
    if (runs.count < 2) return;
    Figure *figure = outcome_figure(section, replicas, "residuals", "residuals");
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){.label = arena_printf(arena, "Expected %s", replicas->categories.name)},
        (Axis){.label = "Observed − expected"});
    plot_residual_band(panel, replicas, &runs);
    PLOT(panel, MARK_Y_RULES, 1, .y = &(double){0}, .colour = COLOUR_GREY, .is_dashed = true);
    int64_t count = replicas->n_rows < MOST_DOTS ? replicas->n_rows : MOST_DOTS;
    double x[MOST_DOTS], y[MOST_DOTS];
    for (int64_t i = 0; i < count; i++) {
        /* A stride of the golden ratio falls in step with no pattern of the rows, and scatters neighbours. */
        int64_t row = count < replicas->n_rows
                          ? (int64_t)(fmod((double)i * 0.6180339887, 1) * (double)replicas->n_rows)
                          : i;
        x[i] = replicas->expected[row], y[i] = replicas->observed[row] - x[i];
    }
    PLOT(panel, MARK_POINTS, count, x, y, .colour = COLOUR_INK, .size = count > 200 ? 2.6 : 3.8,
         .opacity = count > 200 ? 0.45 : 0.7,
         .label = count < replicas->n_rows ? arena_printf(arena, "%s of the rows", grouped(arena, count))
                                           : "Observed");
}
