/* Leave-one-out: the fit's score, and the Pareto k of each point. */
#include "report/fit.h"

#include <math.h>

enum { MOST_DOTS = 1500 };

void fit_compute_loo(Fit *fit) {
    BmodError error;
    if (fit_is_prior(fit)) {
        fit->why_no_loo = "a fit of the prior has seen no data to leave out";
        return;
    }
    fit->loo = fit->study ? study_loo(fit->study, &error) : draws_loo(fit->draws, fit->name, &error);
    if (!fit->loo) fit->why_no_loo = arena_printf(fit->arena, "%s", error.text);
}

/* Of many points, each stretch shows its highest k and its first. */
static void plot_points(Panel *panel, const Loo *loo, bool unreliable) {
    int64_t stretch = loo->n_points <= MOST_DOTS ? 1 : (2 * loo->n_points + MOST_DOTS - 1) / MOST_DOTS,
            count = 0;
    double x[MOST_DOTS], y[MOST_DOTS];
    for (int64_t start = 0; start < loo->n_points; start += stretch) {
        int64_t highest = start;
        for (int64_t i = start; i < start + stretch && i < loo->n_points; i++)
            if (!(loo->pareto_k[i] <= loo->pareto_k[highest]) && !isnan(loo->pareto_k[i])) highest = i;
        const int64_t points[] = {start, highest};
        for (int p = highest == start; p < 2; p++)
            if ((loo->pareto_k[points[p]] > loo->k_threshold) == unreliable)
                x[count] = (double)points[p] + 1, y[count++] = loo->pareto_k[points[p]];
    }
    if (count && unreliable)
        PLOT(panel, MARK_POINTS, count, x, y, .colour = COLOUR_RED, .size = 6.5, .label = "Unreliable");
    if (count && !unreliable)
        PLOT(panel, MARK_POINTS, count, x, y, .size = count > 200 ? 3 : 4.5, .opacity = 0.65,
             .label = "Reliable");
}

static void add_figure(Section *section, const Loo *loo) {
    Figure *figure = section_figure(section, "pareto-k", "", "Pareto k");
    if (loo->n_points > MOST_DOTS)
        figure->subtitle = "A sample of the points, with the highest of each stretch";
    Panel *panel = figure_add_panel(figure, NULL, (Axis){"Point, in the order of the data", .is_whole = true},
                                    (Axis){"Pareto k", .includes_zero = true});
    plot_points(panel, loo, false);
    plot_points(panel, loo, true);
    PLOT(panel, MARK_Y_RULES, 1, .y = &loo->k_threshold, .colour = COLOUR_RED, .is_dashed = true,
         .label = arena_printf(figure->arena, "Limit, %.2g", loo->k_threshold));
}

void add_influence(Section *section, const Fit *fit) {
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
