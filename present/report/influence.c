/* Leave-one-out: the fit's score, and the Pareto k of each point. */
#include "present/report/fit.h"

#include <math.h>

enum { MOST_DOTS = 1500, FEW_POINTS = 150 };

void fit_compute_loo(Reported *fit) {
    BmodError error;
    if (fit_is_prior(fit)) {
        fit->why_no_loo = "a fit of the prior has seen no data to leave out";
        return;
    }
    fit->loo = fit->study ? study_loo(fit->study, &error) : draws_loo(fit->draws, fit->name, &error);
    if (!fit->loo) fit->why_no_loo = arena_printf(fit->arena, "%s", error.text);
    if (fit->loo && fit->loo->n_points == 1) {
        fit->loo = NULL;
        fit->why_no_loo = "the data are a single point, which has no others to be predicted from";
    }
}

static int64_t stride_for(int64_t count) { return (count + MOST_DOTS - 1) / MOST_DOTS; }

static int64_t count_high(const Loo *loo) {
    int64_t count = 0;
    for (int64_t i = 0; i < loo->n_points; i++) count += loo->pareto_k[i] > loo->k_threshold;
    return count;
}

/* Every nth of that kind. High points are thinned only if they are many, and then like the rest. */
static void plot_points(Panel *panel, const Loo *loo, bool unreliable) {
    const bool are_few = unreliable && count_high(loo) <= FEW_POINTS;
    int64_t stride = are_few ? 1 : stride_for(loo->n_points), seen = 0, count = 0;
    double x[MOST_DOTS], y[MOST_DOTS];
    for (int64_t i = 0; i < loo->n_points; i++)
        if ((loo->pareto_k[i] > loo->k_threshold) == unreliable && seen++ % stride == 0)
            x[count] = (double)i + 1, y[count++] = loo->pareto_k[i];
    if (!count) return;
    PLOT(panel, MARK_POINTS, count, x, y, .colour = unreliable ? COLOUR_RED : COLOUR_BLUE,
         .size = (count > FEW_POINTS ? 3 : 4.5) + (are_few ? 2 : 0), .opacity = are_few ? 1 : 0.65,
         .label = !unreliable                                 ? "Reliable"
                  : loo->n_scored[BY_WEIGHTS] < loo->n_points ? "High"
                                                              : "Unreliable");
}

static void add_figure(Section *section, const Loo *loo) {
    Figure *figure = section_figure(section, "pareto-k", "", "Pareto k");
    if (loo->n_points > MOST_DOTS)
        figure->subtitle = arena_printf(figure->arena, "One in %s of the %spoints",
                                        grouped(figure->arena, stride_for(loo->n_points)),
                                        count_high(loo) <= FEW_POINTS ? "reliable " : "");
    Panel *panel = figure_add_panel(figure, NULL, (Axis){"Point, in the order of the data", .is_whole = true},
                                    (Axis){"Pareto k", .includes_zero = true});
    plot_points(panel, loo, false);
    plot_points(panel, loo, true);
    PLOT(panel, MARK_Y_RULES, 1, .y = &loo->k_threshold, .colour = COLOUR_RED, .is_dashed = true,
         .label = arena_printf(figure->arena, "Limit, %.2g", loo->k_threshold));
}

void add_influence(Section *section, const Reported *fit) {
    const Loo *loo = fit->loo;
    if (!loo) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.", fit->why_no_loo);
        return;
    }
    const LooTotal *elpd = &loo->total_elpd_loo;
    section_say(
        section, ITEM_TEXT,
        "Predicting each of %s from all the others gives a log score (elpd) of %.1f%s, with %.1f effective "
        "parameters. %s",
        counted(fit->arena, loo->n_points, "point"), elpd->estimate,
        isnan(elpd->se) ? "" : arena_printf(fit->arena, " ± %.1f", elpd->se), loo->total_p_loo.estimate,
        loo->is_exact ? "This is exact, so there is no Pareto k."
                      : "A point's Pareto k is high when the fit would change much without it.");
    for (int i = 0; i < loo->warnings.count; i++)
        section_say(section, ITEM_WARNING, "%s", loo->warnings.items[i]);
    if (!loo->is_exact) add_figure(section, loo);
}
