/* The figures of an outcome's own values, and what they find. Real data are in ink, and simulated data in
 * blue. */
#include "present/report/departure.h"
#include "present/report/replicas.h"

#include "runtime/diagnostics/local_fit.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { MOST_CURVES = 40, MOST_BARS = 36, MOST_POOLED = 50000, MOST_NAMED = 12, MOST_KNOTS = 11 };

/* Values from all the simulated sets. */
static BmodSorted pooled_values(Arena *arena, const Replicas *replicas) {
    int64_t total = replicas->n_sets * replicas->n_rows, count = total < MOST_POOLED ? total : MOST_POOLED;
    double *pooled = bmod_array_in(arena, count);
    for (int64_t i = 0; i < count; i++) pooled[i] = replicas->sets[scattered_index(i, count, total)];
    return sorted_draws(arena, pooled, count);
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

/* Shares each value between the knots on either side, which smooths about as much as the curves do. */
static void share_among(const double *knots, int n_knots, const double *values, int64_t count,
                        double *shares) {
    for (int64_t i = 0; i < count; i++) {
        const int64_t above = bmod_count_below(knots, n_knots, values[i]);
        if (!above || above == n_knots) {
            shares[above ? n_knots - 1 : 0]++;
            continue;
        }
        const double part = (values[i] - knots[above - 1]) / (knots[above] - knots[above - 1]);
        shares[above] += part;
        shares[above - 1] += 1 - part;
    }
}

/* The knots are the quantiles that for a normal would be evenly spaced, over 2.5 sd either side. */
static void judge_overlay(const Replicas *replicas, Figure *figure) {
    Arena *arena = figure->arena;
    const BmodSorted pooled = pooled_values(arena, replicas);
    if (!pooled.count) return;
    const int n_knots = (int)fmin(MOST_KNOTS, 4 + sqrt((double)replicas->n_rows) / 2);
    double knots[MOST_KNOTS];
    for (int k = 0; k < n_knots; k++)
        knots[k] = bmod_quantile(pooled, gsl_cdf_ugaussian_P(5.0 * k / (n_knots - 1) - 2.5));
    const Features shares = features_new(arena, n_knots, replicas->n_sets, 1, true);
    share_among(knots, n_knots, replicas->observed, replicas->n_rows, shares.observed);
    for (int set = 0; set < replicas->n_sets; set++)
        share_among(knots, n_knots, replica(replicas, set), replicas->n_rows,
                    shares.simulated + set * n_knots);
    const Departure departure = departure_of(shares);
    if (departure.is_misfit)
        name_misfit(
            replicas, figure,
            "The distribution of %s has another shape than in simulated data, with %s values near %.4g.",
            replicas->categories.name, departure.is_worst_high ? "more" : "fewer", knots[departure.worst]);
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
    if (is_judged(replicas)) judge_overlay(replicas, figure);
}

typedef struct {
    double first, width;
    int count;
} Bins;

/* Whole numbers in bins that cover nearly all of the real and of the simulated values. */
static Bins whole_bins(Arena *arena, const Replicas *replicas) {
    const BmodSorted sorted[] = {
        pooled_values(arena, replicas),
        sorted_draws(arena, replicas->observed, replicas->observed ? replicas->n_rows : 0)};
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 2; i++) {
        if (!sorted[i].count) continue;
        bool is_short = sorted[i].values[sorted[i].count - 1] - sorted[i].values[0] < MOST_BARS / 3.0;
        /* The far tail of a prior would leave the rest in one bin. */
        double tail = is_short                            ? 0
                      : !i && fit_is_prior(replicas->fit) ? 0.1
                      : replicas->observed                ? 0.004
                                                          : 0.025;
        low = fmin(low, floor(bmod_quantile(sorted[i], tail)));
        high = fmax(high, ceil(bmod_quantile(sorted[i], 1 - tail)));
    }
    if (low > high) low = high = 0;
    double most = fmin(MOST_BARS, 12 + 2 * sqrt((double)replicas->n_rows)),
           width = ceil((high - low + 1) / most);
    if (low > 0 && low <= width && width > 1) low = 0;
    return (Bins){low, width, (int)floor((high - low) / width) + 1};
}

/* One more count than there are bins: the last is of the values in none. */
static void count_into(double *counts, Bins bins, const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double bin = (values[i] - bins.first) / bins.width;
        counts[bin >= 0 && bin < bins.count ? (int)bin : bins.count]++;
    }
}

/* The outcome's values along a horizontal axis, by name if they are a few categories. Then `origin` is the
 * value that is drawn at 0. */
static Axis frequency_axis(Arena *arena, const Replicas *replicas, Bins bins, double *origin) {
    const Categories *categories = &replicas->categories;
    const BmodWords labels = categories->labels;
    *origin = 0;
    if (bins.width > 1)
        return (Axis){arena_printf(arena, "%s, in bins of %g", scale_name(replicas), bins.width),
                      .is_whole = true};
    if (!labels.count || labels.count > MOST_NAMED || bins.first < categories->first ||
        bins.first + bins.count > categories->first + labels.count)
        return (Axis){scale_name(replicas), .is_whole = true};
    const char **names = ARENA_ARRAY(arena, const char *, labels.count);
    for (int i = 0; i < labels.count; i++) names[i] = labels.items[i] ? labels.items[i] : "";
    *origin = categories->first;
    return (Axis){.categories = names, .n_categories = labels.count};
}

/* "3", "10 to 14" or a category's name. The bin after the last has all that lies beyond the axis. */
static const char *bin_name(Arena *arena, const Categories *categories, Bins bins, int bin) {
    const double first = bins.first + bin * bins.width;
    if (bin == bins.count) return arena_printf(arena, "outside %.15g to %.15g", bins.first, first - 1);
    if (bins.width > 1) return arena_printf(arena, "from %.15g to %.15g", first, first + bins.width - 1);
    const char *label = category_label(categories, first);
    return label ? arena_printf(arena, "'%s'", label) : arena_printf(arena, "equal to %.15g", first);
}

static void judge_frequencies(const Replicas *replicas, Figure *figure, Bins bins, Features counts,
                              Spread spread) {
    const Departure departure = departure_of(counts);
    const int bin = departure.worst;
    if (departure.is_misfit)
        name_misfit(
            replicas, figure,
            "The counts of the values of %s are unlike those in simulated data: it is %s in %s, against "
            "%.0f to %.0f in 90%% of the simulated sets.",
            replicas->categories.name, bin_name(figure->arena, &replicas->categories, bins, bin),
            counted(figure->arena, (int64_t)counts.observed[bin], "row"), spread.low[bin], spread.high[bin]);
}

void add_frequencies(Section *section, const Replicas *replicas) {
    Figure *figure = outcome_figure(section, replicas, "check", "counts");
    Arena *arena = figure->arena;
    Bins bins = whole_bins(arena, replicas);
    const Features counts = features_new(arena, bins.count + 1, replicas->n_sets, 1, true);
    double *x = bmod_array_in(arena, bins.count), *real = counts.observed;
    double origin = 0;
    const Axis values = frequency_axis(arena, replicas, bins, &origin);
    if (!values.n_categories) figure->subtitle = scale_key(replicas);
    for (int b = 0; b < bins.count; b++) x[b] = bins.first - origin + b * bins.width + (bins.width - 1) / 2;
    for (int set = 0; set < replicas->n_sets; set++)
        count_into(counts.simulated + set * counts.count, bins, replica(replicas, set), replicas->n_rows);
    Panel *panel =
        figure_add_panel(figure, NULL, values, (Axis){"Rows", .is_whole = true, .includes_zero = true});
    if (replicas->observed) {
        count_into(real, bins, replicas->observed, replicas->n_rows);
        const int64_t n_outside = (int64_t)real[bins.count];
        if (n_outside)
            figure->subtitle = arena_printf(arena, "Without %s beyond the axis",
                                            counted(arena, n_outside, "observed value"));
        PLOT(panel, MARK_BARS, bins.count, x, real, .colour = COLOUR_GREY, .opacity = 0.4,
             .label = "Observed");
    }
    Spread spread = spread_of(arena, counts.simulated, replicas->n_sets, counts.count);
    PLOT(panel, MARK_Y_INTERVALS, bins.count, x, spread.middle, spread.low, spread.high,
         .size = bins.count > 12 ? 1.3 : 2.2, .label = "Simulated: median and 90%");
    if (is_judged(replicas)) judge_frequencies(replicas, figure, bins, counts, spread);
}

static void judge_rows(const Replicas *replicas, Figure *figure, Spread spread) {
    const int n_rows = (int)replicas->n_rows;
    const Departure departure = departure_of((Features){n_rows, replicas->n_sets, replicas->observed,
                                                        replicas->sets, .grain = replicas->outcome->is_int});
    const int worst = departure.worst;
    if (departure.is_misfit)
        name_misfit(replicas, figure,
                    "%s is outside its 90%% interval in %d of %d rows. Furthest is row %.0f, at %.4g against "
                    "%.4g to %.4g.",
                    replicas->categories.name, count_outside(spread, replicas->observed, n_rows), n_rows,
                    replicas->rows[worst], replicas->observed[worst], spread.low[worst], spread.high[worst]);
}

void add_rows(Section *section, const Replicas *replicas) {
    Figure *figure = outcome_figure(section, replicas, "rows", "row by row");
    Spread spread = spread_of(figure->arena, replicas->sets, replicas->n_sets, replicas->n_rows);
    Panel *panel = figure_add_panel(figure, NULL, (Axis){"Row", .is_whole = true},
                                    (Axis){scale_name(replicas), .is_whole = replicas->outcome->is_int});
    figure->subtitle = scale_key(replicas);
    PLOT(panel, MARK_Y_INTERVALS, replicas->n_rows, replicas->rows, .low = spread.low, .high = spread.high,
         .size = fmin(8, 170 / (double)replicas->n_rows), .opacity = 0.4, .label = "Simulated: 90%");
    if (replicas->observed)
        PLOT(panel, MARK_POINTS, replicas->n_rows, replicas->rows, replicas->observed, .colour = COLOUR_INK,
             .size = replicas->n_rows > 30 ? 4 : 5.5, .label = "Observed");
    if (is_judged(replicas)) judge_rows(replicas, figure, spread);
}
