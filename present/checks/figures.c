#include "present/checks/figures.h"

#include <math.h>

enum { MOST_PANELS = 24, MOST_INTERVALS = 100 };

typedef LIST(int) Positions;

/* Sets out the figure for the quantities that it returns. */
static Positions lay_out(Figure *figure, const bool *is_shown, int count, int n_other_panels) {
    Positions shown = {0};
    for (int i = 0; i < count && shown.count < MOST_PANELS; i++)
        if (is_shown[i]) LIST_PUSH(figure->arena, shown, i);
    const int n_panels = shown.count + n_other_panels;
    figure->n_columns = n_panels == 4 ? 2 : n_panels > 9 ? 4 : n_panels > 3 ? 3 : n_panels;
    figure->panel_width = n_panels == 1 ? 520 : n_panels <= 4 && n_panels != 3 ? 340 : 260;
    figure->panel_height = n_panels == 1 ? 320 : 210;
    return shown;
}

static void plot_scaled(Panel *panel, const Sensitivity *item, Scaled part) {
    double low[N_POWERS], high[N_POWERS];
    for (int p = 0; p < N_POWERS; p++) {
        low[p] = item->mean[part][p] - item->sd[part][p];
        high[p] = item->mean[part][p] + item->sd[part][p];
    }
    const Colour colour = part == SCALED_PRIOR ? COLOUR_ORANGE : COLOUR_BLUE;
    PLOT(panel, MARK_BAND, N_POWERS, .x = scaling_powers, .low = low, .high = high, .colour = colour,
         .opacity = 0.15);
    PLOT(panel, MARK_LINE, N_POWERS, .x = scaling_powers, .y = item->mean[part], .colour = colour,
         .is_dashed = part == SCALED_LIKELIHOOD,
         .label = part == SCALED_PRIOR ? "Prior scaled" : "Likelihood scaled");
}

Figure *power_scaling_figure(Arena *arena, const PowerScaling *scaling, const bool *is_shown) {
    Figure *figure = figure_new(arena, "Sensitivity to prior and likelihood");
    figure->subtitle = "The posterior mean and one sd either side, where reweighting is reliable.";
    const Positions shown = lay_out(figure, is_shown, scaling->count, 0);
    for (int i = 0; i < shown.count; i++) {
        const Sensitivity *item = &scaling->items[shown.items[i]];
        const Axis power = {
            .label = "Power", .low = scaling_powers[0], .high = scaling_powers[N_POWERS - 1], .is_log = true};
        Panel *panel = figure_add_panel(figure, item->column->shown, power, (Axis){0});
        plot_scaled(panel, item, SCALED_LIKELIHOOD);
        plot_scaled(panel, item, SCALED_PRIOR);
    }
    return figure;
}

Figure *variants_figure(const Variation *variation, const bool *is_shown) {
    Arena *arena = variation->arena;
    const Variant *variants = variation->variants;
    BmodSummary *const *summaries = variation->summaries;
    const int n_variants = variation->values.count;
    Figure *figure = figure_new(arena, "Refits");
    figure->subtitle = "Posterior means and central 95% intervals.";
    const char **names = ARENA_ARRAY(arena, const char *, n_variants);
    double *middle = ARENA_ARRAY(arena, double, 3 * n_variants), *low = middle + n_variants,
           *high = low + n_variants;
    bool has_evidence = false;
    for (int v = 0; v < n_variants; v++) {
        names[v] = variants[v].study->name;
        has_evidence = has_evidence || variants[v].has_evidence;
    }
    const Axis rows = {.categories = names, .n_categories = n_variants};
    const Positions shown = lay_out(figure, is_shown, summaries[0]->estimates.count, has_evidence);
    for (int i = 0; i < shown.count; i++) {
        for (int v = 0; v < n_variants; v++) {
            const double *of = summaries[v]->estimates.items[shown.items[i]].of;
            middle[v] = of[BMOD_MEAN], low[v] = of[BMOD_Q2_5], high[v] = of[BMOD_Q97_5];
        }
        Panel *panel = figure_add_panel(figure, summaries[0]->estimates.items[shown.items[i]].column->shown,
                                        (Axis){0}, rows);
        PLOT(panel, MARK_X_INTERVALS, n_variants, .x = middle, .low = low, .high = high);
    }
    if (!has_evidence) return figure;
    for (int v = 0; v < n_variants; v++)
        middle[v] = variants[v].has_evidence ? variants[v].evidence.log_evidence : NAN;
    PLOT(figure_add_panel(figure, "Log evidence", (Axis){0}, rows), MARK_POINTS, n_variants, .x = middle,
         .colour = COLOUR_ORANGE, .size = 7);
    return figure;
}

static void plot_ranks(Panel *panel, const Calibration *calibration, const RankBand *band) {
    double x[N_RANKS + 1] = {0}, y[N_RANKS + 1] = {0}, low[N_RANKS + 1] = {0}, high[N_RANKS + 1] = {0},
                       so_far = 0;
    const double n = (double)calibration->n_trials;
    for (int r = 0; r < N_RANKS; r++) {
        so_far += (double)calibration->rank_counts[r];
        x[r + 1] = (r + 1.0) / N_RANKS;
        y[r + 1] = so_far / n - x[r + 1];
        low[r + 1] = (double)band->least[r] / n - x[r + 1];
        high[r + 1] = (double)band->most[r] / n - x[r + 1];
    }
    PLOT(panel, MARK_BAND, N_RANKS + 1, .x = x, .low = low, .high = high, .colour = COLOUR_GREY,
         .label = "Within chance");
    PLOT(panel, MARK_LINE, N_RANKS + 1, .x = x, .y = y,
         .colour = calibration->fault ? COLOUR_RED : COLOUR_BLUE,
         .label = calibration->fault ? "Fails" : "Passes");
}

Figure *ranks_figure(Arena *arena, const Calibration *calibrations, int count, const bool *is_shown) {
    Figure *figure = figure_new(arena, "Simulation-based calibration");
    figure->subtitle = "The distribution function of the true values' ranks, less the uniform one.";
    const Positions shown = lay_out(figure, is_shown, count, 0);
    RankBand band;
    int64_t n_of_band = 0;
    for (int i = 0; i < shown.count; i++) {
        const Calibration *calibration = &calibrations[shown.items[i]];
        if (!calibration->n_trials) continue;
        if (calibration->n_trials != n_of_band)
            band = uniformity_band(n_of_band = calibration->n_trials, FALSE_ALARM_RATE / count);
        plot_ranks(figure_add_panel(figure, calibration->column->shown,
                                    (Axis){.label = "Rank", .low = 0, .high = 1}, (Axis){0}),
                   calibration, &band);
    }
    return figure;
}

/* Each is its posterior mean and two sds either side, less `origin`. */
typedef struct {
    double at[MOST_INTERVALS], middle[MOST_INTERVALS], low[MOST_INTERVALS], high[MOST_INTERVALS];
    int count;
} Intervals;

static void add_interval(Intervals *intervals, const Placement *placement, double at, double origin) {
    const int i = intervals->count++;
    intervals->at[i] = at;
    intervals->middle[i] = placement->mean - origin;
    intervals->low[i] = intervals->middle[i] - 2 * placement->sd;
    intervals->high[i] = intervals->middle[i] + 2 * placement->sd;
}

static void plot_recovery(Panel *panel, const Trials *trials, int quantity, double truth) {
    Intervals by_miss[2] = {0};
    for (int64_t t = 0; t < trials->n_trials && t < MOST_INTERVALS; t++) {
        const Placement *placement = placement_of(trials, t, quantity);
        add_interval(&by_miss[!placement_is_inside(placement, 0.95)], placement, (double)t + 1,
                     isnan(truth) ? placement->truth : 0);
    }
    for (int misses = 0; misses < 2; misses++) {
        const Intervals *of = &by_miss[misses];
        PLOT(panel, MARK_Y_INTERVALS, of->count, .x = of->at, .low = of->low, .high = of->high, .size = 1.2,
             .colour = misses ? COLOUR_RED : COLOUR_SKY,
             .label = misses ? "95% interval misses" : "95% interval holds it");
    }
    PLOT(panel, MARK_Y_RULES, 1, .y = &(double){isnan(truth) ? 0 : truth}, .colour = COLOUR_INK,
         .label = "True value");
}

Figure *recovery_figure(Arena *arena, const Trials *trials, const Calibration *calibrations, int count,
                        const bool *is_shown) {
    Figure *figure = figure_new(arena, "Recovery of the true values");
    figure->subtitle = "Two posterior sds either side of the mean, in the first simulations.";
    const Positions shown = lay_out(figure, is_shown, count, 0);
    for (int i = 0; i < shown.count; i++) {
        const Calibration *of = &calibrations[shown.items[i]];
        const char *title = isnan(of->truth)
                                ? arena_printf(arena, "%s, less its true value", of->column->shown)
                                : of->column->shown;
        plot_recovery(
            figure_add_panel(figure, title, (Axis){.label = "Simulation", .is_whole = true}, (Axis){0}),
            trials, of->quantity, of->truth);
    }
    return figure;
}

Figure *placement_figure(Arena *arena, const Trials *trials, const bool *is_shown) {
    Figure *figure = figure_new(arena, "The true values in the posterior");
    figure->subtitle = "The bands are the central 80% and 95% intervals.";
    BmodWords names = {0};
    BmodNumbers shares = {0};
    for (int q = 0; q < trials->quantities.count; q++) {
        const Placement *placement = placement_of(trials, 0, q);
        if (!is_shown[q]) continue;
        LIST_PUSH(arena, names, trials->quantities.items[q].shown);
        LIST_PUSH(arena, shares, isnan(placement->truth) ? NAN : (placement->below + placement->at_most) / 2);
    }
    Panel *panel = figure_add_panel(
        figure, NULL, (Axis){.label = "Posterior probability below the true value", .low = 0, .high = 1},
        (Axis){.categories = names.items, .n_categories = names.count});
    for (int m = 1; m < N_COVERAGES; m++)
        PLOT(panel, MARK_X_SPANS, 1, .low = &(double){(1 - coverage_masses[m]) / 2},
             .high = &(double){(1 + coverage_masses[m]) / 2}, .colour = COLOUR_SKY);
    PLOT(panel, MARK_POINTS, shares.count, .x = shares.items, .colour = COLOUR_INK, .size = 7);
    return figure;
}
