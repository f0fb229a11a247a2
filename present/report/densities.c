/* Each quantity's distribution, with its interval and its prior. */
#include "analysis/draws/arrays.h"
#include "present/report/fit.h"

#include <math.h>

enum { MOST_DENSITIES = 12, PRIOR_POINTS = 160, MOST_STEMS = 120, MOST_TICKED = 12 };

/* Each distinct value among the sorted draws, with its share of them. */
static Curve tally(Arena *arena, BmodSorted draws) {
    Curve masses = {0, bmod_array_in(arena, draws.count), bmod_array_in(arena, draws.count)};
    for (int64_t i = 0; i < draws.count; i++) {
        if (!i || draws.values[i] != draws.values[i - 1]) masses.x[masses.count++] = draws.values[i];
        masses.y[masses.count - 1] += 1 / (double)draws.count;
    }
    return masses;
}

/* Of stems closer than a pixel, only the tallest can be seen. */
static Curve tallest(Arena *arena, Curve masses) {
    Curve kept = {0, bmod_array_in(arena, masses.count), bmod_array_in(arena, masses.count)};
    double pixel = (masses.x[masses.count - 1] - masses.x[0]) / 400;
    for (int64_t i = 0; i < masses.count; i++)
        if (!i || masses.x[i] - kept.x[kept.count - 1] > pixel)
            kept.x[kept.count] = masses.x[i], kept.y[kept.count++] = masses.y[i];
        else
            kept.y[kept.count - 1] = fmax(kept.y[kept.count - 1], masses.y[i]);
    return kept;
}

void plot_masses(Panel *panel, Curve masses, Colour colour) {
    panel->x.is_whole = are_whole(masses.x, masses.count);
    panel->y.includes_zero = true;
    if (masses.count <= MOST_TICKED) panel->x.ticks = masses.x, panel->x.n_ticks = (int)masses.count;
    if (masses.count > MOST_STEMS) {
        masses = tallest(panel->arena, masses);
        PLOT(panel, MARK_Y_INTERVALS, masses.count, .x = masses.x, .high = masses.y, .colour = colour,
             .size = 1);
    } else {
        PLOT(panel, MARK_STEMS, masses.count, masses.x, masses.y, .colour = colour,
             .size = masses.count > 30 ? 0.8 : 2);
    }
}

typedef struct {
    MarginalPrior *density; /* or NULL */
    double lower, upper;
} Prior;

/* A little past the draws, to show where the prior leads. A pole of the prior must not flatten the rest. */
static void plot_prior(Panel *panel, const Prior *prior, Curve posterior) {
    double first = posterior.x[0], last = posterior.x[posterior.count - 1], margin = 0.12 * (last - first);
    double low = fmax(prior->lower, first - margin), high = fmin(prior->upper, last + margin);
    double x[PRIOR_POINTS], y[PRIOR_POINTS], top = 0, prior_top = 0;
    for (int i = 0; i < PRIOR_POINTS; i++) {
        x[i] = low + (high - low) * fmax(0.01, fmin(i, PRIOR_POINTS - 1.01)) / (PRIOR_POINTS - 1);
        y[i] = exp(marginal_prior_log_density(prior->density, x[i]));
        prior_top = fmax(prior_top, y[i]);
    }
    for (int64_t i = 0; i < posterior.count; i++) top = fmax(top, posterior.y[i]);
    panel->y.high = 1.05 * fmax(top, fmin(prior_top, 2 * top));
    PLOT(panel, MARK_LINE, PRIOR_POINTS, x, y, .colour = COLOUR_ORANGE, .is_dashed = true, .label = "Prior");
}

static void plot_density(Panel *panel, const Reported *fit, const BmodEstimate *estimate, Curve curve) {
    Curve interval = curve_part(fit->arena, curve, estimate->of[BMOD_Q2_5], estimate->of[BMOD_Q97_5]);
    double median = estimate->of[BMOD_Q50], height = curve_height(curve, median);
    PLOT(panel, MARK_LINE, curve.count, curve.x, curve.y, .label = fit_is_prior(fit) ? "Draws" : "Posterior");
    PLOT(panel, MARK_BAND, interval.count, interval.x, .high = interval.y, .label = "95% interval");
    PLOT(panel, MARK_Y_INTERVALS, 1, &median, .high = &height);
}

/* Returns whether it is a density that lacks its prior, and then `error` says why. */
static bool add_density(Section *section, const Reported *fit, const BmodEstimate *estimate,
                        BmodError *error) {
    Arena *arena = fit->arena;
    const BmodColumn *column = estimate->column;
    BmodSorted draws = sorted_draws(arena, fit_values(fit, column), fit->n_draws);
    bool is_discrete = column->is_discrete || bmod_looks_discrete(draws);
    bool wants_prior = !is_discrete && fit->study && is_parameter(fit, column);
    Prior prior = {0};
    if (wants_prior)
        prior.density = study_stated_prior(fit->study, (int)(column - fit->draws->columns.items),
                                           &prior.lower, &prior.upper, error);
    /* With no word of the bounds, smoothing should still not carry a positive quantity below zero. */
    if (!prior.density) prior.lower = draws.values[0] >= 0 ? 0 : -INFINITY, prior.upper = INFINITY;
    Curve curve = is_discrete ? (Curve){0} : density_curve(arena, draws, prior.lower, prior.upper);
    Figure *figure = section_figure(section, "density", column->shown, column->shown);
    figure->panel_height = 180;
    figure->subtitle =
        arena_printf(arena, "Median %s, 95%% interval %s to %s", statistic_text(arena, estimate, BMOD_Q50),
                     statistic_text(arena, estimate, BMOD_Q2_5), statistic_text(arena, estimate, BMOD_Q97_5));
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = column->shown},
                                    (Axis){.label = curve.count ? "Density" : "Probability"});
    if (!curve.count) {
        figure->subtitle = arena_printf(arena, "Mean %s", statistic_text(arena, estimate, BMOD_MEAN));
        plot_masses(panel, tally(arena, draws), COLOUR_BLUE);
        return false;
    }
    plot_density(panel, fit, estimate, curve);
    if (prior.density) plot_prior(panel, &prior, curve);
    return wants_prior && !prior.density;
}

void add_densities(Section *section, const Reported *fit) {
    Estimates chosen = choose_drawn(fit, true, MOST_DENSITIES);
    if (chosen.count && fit->study && !fit_is_prior(fit))
        section_say(
            section, ITEM_TEXT,
            "The upright line is the median. A prior that lies level under the posterior had little say "
            "in it.");
    BmodWords lacking = {0};
    BmodError first, later;
    for (int i = 0; i < chosen.count; i++)
        if (add_density(section, fit, chosen.items[i], lacking.count ? &later : &first))
            LIST_PUSH(fit->arena, lacking, chosen.items[i]->column->shown);
    if (lacking.count)
        section_say(section, ITEM_OMISSION, "No prior is drawn for %s%s: %s.",
                    bmod_join(fit->arena, &lacking, ", "), lacking.count > 1 ? ". For the first" : "",
                    first.text);
    if (chosen.count && !fit->study)
        section_say(section, ITEM_OMISSION, "No priors are drawn: %s.", fit->why_no_study);
    say_left_out(section, fit, chosen.count);
}
