/* Scatter plots of the pairs of parameters that say most. */
#include "present/report/fit.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_CANDIDATES = 12, MOST_PAIRS = 6, MOST_DOTS = 1000, MOST_DIVERGENT = 400 };

typedef struct {
    const BmodEstimate *estimate;
    double *values;
    Axis axis;
    double *as_drawn; /* logarithms, on a log axis */
    double suspicion; /* from its diagnostics, and how far off centre its divergent draws lie */
    int n_uses;
} Side;

typedef LIST(Side) Sides;

/* Logarithmic if it is positive and has a long right tail, which opens up the neck of a funnel. */
Axis axis_for(const Reported *fit, const BmodEstimate *estimate, const double *values) {
    const double *of = estimate->of;
    bool is_log = of[BMOD_Q97_5] > 8 * of[BMOD_Q2_5] && of[BMOD_Q97_5] > 2.5 * of[BMOD_Q50];
    for (int64_t i = 0; is_log && i < fit->n_draws; i++) is_log = values[i] > 0;
    const char *name = estimate->column->shown;
    return (Axis){is_log ? arena_printf(fit->arena, "%s (log scale)", name) : name, .is_log = is_log};
}

static void add_side(Sides *sides, const Reported *fit, const BmodEstimate *estimate) {
    for (int i = 0; i < sides->count; i++)
        if (sides->items[i].estimate == estimate) return;
    double *values = fit_values(fit, estimate->column);
    Side side = {estimate,
                 values,
                 axis_for(fit, estimate, values),
                 values,
                 fmax(0, fabs(estimate->divergent_score)) + (trouble_of(fit, estimate) > 0 ? 0.5 : 0),
                 0};
    if (side.axis.is_log) side.as_drawn = bmod_array_in(fit->arena, fit->n_draws);
    for (int64_t i = 0; side.axis.is_log && i < fit->n_draws; i++) side.as_drawn[i] = log(values[i]);
    LIST_PUSH(fit->arena, *sides, side);
}

/* A derived value would only show its own formula, unless it was asked for. */
static bool is_side(const Reported *fit, const BmodEstimate *estimate) {
    return is_drawn(fit, estimate) && !estimate->column->is_discrete &&
           (fit->is_wanted || is_parameter(fit, estimate->column));
}

static Sides choose_sides(const Reported *fit) {
    Sides sides = {0};
    const BmodEstimate *all = fit->summary->estimates.items, *suspect = NULL;
    int count = fit->summary->estimates.count;
    for (const BmodEstimate *estimate = all; fit->divergent && estimate < all + count; estimate++)
        if (is_side(fit, estimate) &&
            (!suspect || fabs(estimate->divergent_score) > fabs(suspect->divergent_score)))
            suspect = estimate;
    if (suspect) add_side(&sides, fit, suspect);
    Estimates chosen = choose_drawn(fit, false, 2 * MOST_CANDIDATES);
    for (int i = 0; i < chosen.count && sides.count < MOST_CANDIDATES; i++)
        if (is_side(fit, chosen.items[i])) add_side(&sides, fit, chosen.items[i]);
    for (int e = 0; e < count && sides.count < 4; e++)
        if (is_side(fit, &all[e])) add_side(&sides, fit, &all[e]);
    return sides;
}

static void plot_draws(Panel *panel, const Reported *fit, const Side *x, const Side *y, bool divergent) {
    int64_t n_divergent = fit->summary->total.n_divergent, most = divergent ? MOST_DIVERGENT : MOST_DOTS;
    int64_t stride = ((divergent ? n_divergent : fit->n_draws - n_divergent) + most - 1) / most, seen = 0,
            count = 0;
    double xs[MOST_DOTS], ys[MOST_DOTS];
    for (int64_t i = 0; i < fit->n_draws; i++)
        if ((fit->divergent && fit->divergent[i] >= 1) == divergent && seen++ % stride == 0)
            xs[count] = x->values[i], ys[count++] = y->values[i];
    if (divergent)
        PLOT(panel, MARK_POINTS, count, xs, ys, .colour = COLOUR_RED, .size = 5, .opacity = 0.9,
             .label = "Divergent");
    else
        PLOT(panel, MARK_POINTS, count, xs, ys, .size = 3, .opacity = 0.35,
             .label = fit->divergent ? "Draws" : NULL);
}

static void add_pair(Section *section, const Reported *fit, const Side *x, const Side *y,
                     double correlation) {
    Arena *arena = fit->arena;
    const char *title =
        arena_printf(arena, "%s and %s", x->estimate->column->shown, y->estimate->column->shown);
    Figure *figure = section_figure(section, "pair", title, title);
    figure->panel_height = 270;
    if (isfinite(correlation))
        figure->subtitle =
            arena_printf(arena, "Correlation %s%.2f%s", correlation <= -0.005 ? "−" : "", fabs(correlation),
                         x->axis.is_log || y->axis.is_log ? ", on the scales shown" : "");
    Panel *panel = figure_add_panel(figure, NULL, x->axis, y->axis);
    plot_draws(panel, fit, x, y, false);
    if (fit->divergent) plot_draws(panel, fit, x, y, true);
}

typedef struct {
    Side *x, *y;
    double correlation;
    bool is_shown;
} Pair;

/* A parameter that has been seen already counts for less. */
static double interest_of(const Pair *pair) {
    return fmax(0, fabs(pair->correlation)) - 0.05 * (pair->x->n_uses + pair->y->n_uses) +
           fmax(pair->x->suspicion, pair->y->suspicion);
}

void add_pairs(Section *section, const Reported *fit) {
    Sides sides = choose_sides(fit);
    LIST(Pair) pairs = {0};
    for (Side *x = sides.items; x < sides.items + sides.count; x++)
        for (Side *y = x + 1; y < sides.items + sides.count; y++)
            LIST_PUSH(
                fit->arena, pairs,
                ((Pair){x, y, gsl_stats_correlation(x->as_drawn, 1, y->as_drawn, 1, (size_t)fit->n_draws),
                        false}));
    if (!pairs.count) return;
    section_say(
        section, ITEM_TEXT, "A thin ridge means that the data can hardly tell two parameters apart.%s",
        fit->divergent ? " Divergent draws that gather in one place, such as the neck of a funnel, show "
                         "where the sampler cannot go."
                       : "");
    for (int n = 0; n < MOST_PAIRS && n < pairs.count; n++) {
        Pair *best = pairs.items;
        for (Pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++)
            if (best->is_shown || (!pair->is_shown && interest_of(pair) > interest_of(best))) best = pair;
        add_pair(section, fit, best->x, best->y, best->correlation);
        best->is_shown = true, best->x->n_uses++, best->y->n_uses++;
    }
    int n_eligible = 0;
    for (int e = 0; e < fit->summary->estimates.count; e++)
        n_eligible += is_side(fit, &fit->summary->estimates.items[e]);
    if (pairs.count > MOST_PAIRS || n_eligible > sides.count)
        section_say(
            section, ITEM_OMISSION,
            "Pairs are chosen among %d of %s parameters, by correlation and by where divergences lie. "
            "--variables chooses others.",
            sides.count, grouped(fit->arena, n_eligible));
}
