/* The figures that hold an outcome against its expected values: calibration and residuals. */
#include "present/report/profile.h"

#include <math.h>

enum {
    MOST_DOTS = 1000,
    POOLED_A_RUN = 5000,
    LEAST_RUN_DRAWN = 8,
    LEAST_RUN_JUDGED = 3, /* so that a dozen rows make enough runs to show a bend */
};

static const char bend_advice[] = "A predictor or an interaction may be missing, or an effect curved.";

void add_calibration(Section *section, const Replicas *replicas) {
    Arena *arena = section->page->arena;
    const Runs runs = runs_of(arena, replicas, replicas->trials ? 1 : LEAST_RUN_DRAWN);
    if (runs.count < 2) return;
    const Profile profile = profile_of(arena, replicas, &runs);
    const double *x = profile.expected, *y = profile.means.observed;
    Spread spread = spread_of(arena, profile.means.simulated, replicas->n_sets, runs.count);
    const char *event = category_label(&replicas->categories, 1);
    const char *share = replicas->trials ? "Share of successes"
                                         : arena_printf(arena, "Share that are %s", event ? event : "1");
    Figure *figure = outcome_figure(section, replicas, "calibration", "calibration");
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = "Predicted probability, in groups of rows"},
                                    (Axis){.label = share});
    const double unit[] = {0, 1};
    PLOT(panel, MARK_LINE, 2, unit, unit, .colour = COLOUR_GREY, .size = 1, .is_dashed = true,
         .is_backdrop = true);
    PLOT(panel, MARK_Y_INTERVALS, runs.count, x, .low = spread.low, .high = spread.high, .size = 7,
         .opacity = 0.4, .label = "Simulated: 90%");
    PLOT(panel, MARK_POINTS, runs.count, x, y, .colour = COLOUR_INK, .label = "Observed");

    const Departure departure = departure_of(profile.means);
    if (departure.is_misfit)
        name_misfit(
            replicas, figure,
            "The calibration of %s is poor: %d of %d groups of rows lie outside their 90%% intervals. "
            "Where the predicted probability is %.2f, the observed share is %.2f. %s",
            replicas->categories.name, count_outside(spread, y, runs.count), runs.count, x[departure.worst],
            y[departure.worst], bend_advice);
}

/* Between the 5% and 95% points of each run's simulated residuals, out to the first and the last row. */
static void plot_residual_band(Panel *panel, const Replicas *replicas, const Runs *runs) {
    double x[MOST_RUNS + 2] = {0}, low[MOST_RUNS + 2], high[MOST_RUNS + 2];
    x[0] = replicas->expected[runs->order[0]];
    x[runs->count + 1] = replicas->expected[runs->order[replicas->n_rows - 1]];
    double *residuals = bmod_array_in(panel->arena, POOLED_A_RUN);
    for (int r = 0; r < runs->count; r++) {
        int64_t length = runs->starts[r + 1] - runs->starts[r], count = POOLED_A_RUN;
        for (int64_t i = runs->starts[r]; i < runs->starts[r + 1]; i++)
            x[r + 1] += replicas->expected[runs->order[i]] / (double)length;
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

static void plot_residuals(Panel *panel, const Replicas *replicas) {
    Arena *arena = panel->arena;
    int64_t count = replicas->n_rows < MOST_DOTS ? replicas->n_rows : MOST_DOTS;
    double x[MOST_DOTS], y[MOST_DOTS];
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = scattered_index(i, count, replicas->n_rows);
        x[i] = replicas->expected[row], y[i] = replicas->observed[row] - x[i];
    }
    PLOT(panel, MARK_POINTS, count, x, y, .colour = COLOUR_INK, .size = count > 200 ? 2.6 : 3.8,
         .opacity = count > 200 ? 0.45 : 0.7,
         .label = count < replicas->n_rows ? arena_printf(arena, "%s of the rows", grouped(arena, count))
                                           : "Observed");
}

static void judge_residuals(const Replicas *replicas, Figure *figure) {
    Arena *arena = figure->arena;
    const char *name = replicas->categories.name;
    const Runs runs = runs_of(arena, replicas, LEAST_RUN_JUDGED);
    const Profile profile = profile_of(arena, replicas, &runs);
    const Departure bend = departure_of(profile.leans), fan = departure_of(profile.spreads),
                    size = departure_of(profile.size), bow = departure_of(profile.bow);
    if (bend.is_misfit)
        name_misfit(replicas, figure,
                    "The residuals of %s bend with its expected value: near %.4g, the data lie %s it. %s",
                    name, profile.expected[bend.worst], bend.is_worst_high ? "above" : "below", bend_advice);
    else if (bow.is_misfit && !fan.is_misfit) /* a fan makes large bows by chance */
        name_misfit(
            replicas, figure,
            "The residuals of %s bend with its expected value: towards the ends, the data lie %s it. %s",
            name, bow.is_worst_high ? "above" : "below", bend_advice);
    if (fan.is_misfit)
        name_misfit(
            replicas, figure,
            "The spread of the residuals of %s changes with its expected value, and not as in simulated "
            "data: near %.4g it is %s, beside the rest.",
            name, profile.expected[fan.worst], fan.is_worst_high ? "wide" : "narrow");
    if (size.is_misfit)
        name_misfit(replicas, figure, "The residuals of %s are mostly %s than those of simulated data.", name,
                    size.is_worst_high ? "larger" : "smaller");
}

void add_residuals(Section *section, const Replicas *replicas) {
    Arena *arena = section->page->arena;
    const char *name = replicas->categories.name;
    const Runs runs = runs_of(arena, replicas, LEAST_RUN_DRAWN);
    if (runs.count < 2) return;
    Figure *figure = outcome_figure(section, replicas, "residuals", "residuals");
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = arena_printf(arena, "Expected %s", name)},
                                    (Axis){.label = arena_printf(arena, "Observed − expected %s", name)});
    plot_residual_band(panel, replicas, &runs);
    PLOT(panel, MARK_Y_RULES, 1, .y = &(double){0}, .colour = COLOUR_GREY, .is_dashed = true);
    plot_residuals(panel, replicas);
    judge_residuals(replicas, figure);
}
