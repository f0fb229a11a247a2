/* An exact fit: prior, likelihood and posterior as stems. */
#include "present/report/fit.h"

#include "analysis/draws/arrays.h"
#include "runtime/diagnostics/sort.h"

#include <math.h>

enum { MOST_FIGURES = 9, MOST_STATES = 30, MOST_COLUMNS = 8 };

typedef struct {
    Curve prior, likelihood, posterior;
} Margins;

static void scale_to_peak(Curve log_likelihood) {
    double peak = -INFINITY;
    for (int64_t i = 0; i < log_likelihood.count; i++) peak = fmax(peak, log_likelihood.y[i]);
    for (int64_t i = 0; i < log_likelihood.count; i++) log_likelihood.y[i] = exp(log_likelihood.y[i] - peak);
}

/* The likelihood of a value is that of the states that have it, averaged with their priors as weights. */
static Margins margins_of(const Reported *fit, const BmodColumn *column) {
    const BmodDraws *draws = fit->draws;
    double *values = fit_values(fit, column), *x = bmod_array_in(fit->arena, fit->n_draws);
    for (int64_t i = 0; i < fit->n_draws; i++) values[i] = isfinite(values[i]) ? values[i] : INFINITY;
    BmodSorter sorter = bmod_sorter_new(fit->arena, fit->n_draws);
    bmod_sort(&sorter, values);
    double *prior = bmod_array_in(fit->arena, fit->n_draws),
           *posterior = bmod_array_in(fit->arena, fit->n_draws);
    double *likelihood = bmod_array_in(fit->arena, fit->n_draws);
    int64_t count = 0;
    for (int64_t i = 0, end = 0; i < fit->n_draws && isfinite(sorter.sorted[i]); i = end, count++) {
        LogSum of_prior = {0}, of_joint = {0};
        for (; end < fit->n_draws && sorter.sorted[end] == sorter.sorted[i]; end++) {
            uint32_t state = sorter.order[end];
            log_sum_add(&of_prior, draws->log_prior[state]);
            log_sum_add(&of_joint, draws->log_prior[state] + draws->log_likelihood[state]);
            posterior[count] += draws->weights[state];
        }
        const double log_prior = log_sum_value(of_prior), log_joint = log_sum_value(of_joint);
        x[count] = sorter.sorted[i];
        prior[count] = exp(log_prior);
        likelihood[count] = end == i + 1 ? draws->log_likelihood[sorter.order[i]] : log_joint - log_prior;
    }
    Margins margins = {{count, x, prior}, {count, x, likelihood}, {count, x, posterior}};
    scale_to_peak(margins.likelihood);
    return margins;
}

static double tallest_of(Curve a, Curve b) {
    double top = 0;
    for (int64_t i = 0; i < a.count; i++) top = fmax(top, fmax(a.y[i], b.y[i]));
    return top;
}

static void add_margins(Section *section, const Reported *fit, const BmodColumn *column) {
    Margins margins = margins_of(fit, column);
    Figure *figure = section_figure(section, "stems", column->shown, column->shown);
    Axis probability = {.label = "Probability", .high = 1.08 * tallest_of(margins.prior, margins.posterior)};
    if (column->is_discrete && !fit_is_prior(fit)) {
        figure->panel_height = 135;
        plot_masses(figure_add_panel(figure, "Prior", (Axis){0}, probability), margins.prior, COLOUR_ORANGE);
        plot_masses(
            figure_add_panel(figure, "Likelihood", (Axis){0}, (Axis){.label = "Relative", .high = 1.08}),
            margins.likelihood, COLOUR_GREEN);
    }
    plot_masses(figure_add_panel(figure, fit_distribution(fit), (Axis){.label = column->shown}, probability),
                margins.posterior, COLOUR_BLUE);
}

/* The least probability of a state that is among the likeliest. */
static double least_shown(const Reported *fit) {
    const BmodSorted weights = sorted_draws(fit->arena, fit->draws->weights, fit->n_draws);
    return weights.count > MOST_STATES ? weights.values[weights.count - MOST_STATES] : -1;
}

static void add_state(BmodTable *table, const Reported *fit, const BmodColumn *const *columns, int n_columns,
                      int64_t state) {
    const BmodDraws *draws = fit->draws;
    for (int c = 0; c < n_columns; c++) {
        const double value = *bmod_draw_at(draws->chains.items, state, columns[c] - draws->columns.items);
        if (c)
            bmod_table_cell(table, columns[c]->shown, "%.7g", value);
        else
            bmod_table_row(table, arena_printf(fit->arena, "%.7g", value));
    }
    bmod_table_cell(table, "Prior", "%s", bmod_exp_text(fit->arena, draws->log_prior[state], 4));
    if (fit_is_prior(fit)) return;
    bmod_table_cell(table, "Likelihood", "%s", bmod_exp_text(fit->arena, draws->log_likelihood[state], 4));
    bmod_table_cell(table, "Posterior", "%.4g", draws->weights[state]);
}

static void add_table(Section *section, const Reported *fit) {
    LIST(const BmodColumn *) columns = {0};
    LIST_EACH (column, fit->draws->columns) {
        if (column->is_discrete) LIST_PUSH(fit->arena, columns, column);
    }
    if (!columns.count) return;
    BmodTable *table = section_table(section, columns.items[0]->shown, NULL);
    const double least = least_shown(fit);
    double shown = 0;
    int64_t n_ties = MOST_STATES; /* the places that states of just that probability may take */
    for (int64_t s = 0; s < fit->n_draws; s++) n_ties -= fit->draws->weights[s] > least;
    for (int64_t s = 0; s < fit->n_draws; s++) {
        const double weight = fit->draws->weights[s];
        if (weight < least || (weight == least && n_ties-- <= 0)) continue;
        add_state(table, fit, columns.items, columns.count < MOST_COLUMNS ? columns.count : MOST_COLUMNS, s);
        shown += weight;
    }
    if (table->rows.count < fit->n_draws)
        section_say(section, ITEM_OMISSION, "These likeliest %d states hold %.3g of the probability.",
                    table->rows.count, shown);
    if (table->rows.count < fit->n_draws || columns.count > MOST_COLUMNS)
        section_say(section, ITEM_OMISSION, "'bmod summary FIT --all' prints the whole table.");
}

void add_states(Section *section, const Reported *fit) {
    Estimates chosen = choose_drawn(fit, true, MOST_FIGURES);
    if (!fit_is_prior(fit))
        section_say(
            section, ITEM_TEXT,
            "The posterior is the prior times the likelihood, scaled to sum to 1 over %s. The log of the "
            "evidence%s, which is that sum before scaling, is %.6g.",
            counted(fit->arena, fit->n_draws, "state"),
            fit->draws->has_transformed_outcome ? " for the transformed outcome" : "",
            fit->draws->log_evidence);
    add_table(section, fit);
    for (int i = 0; i < chosen.count; i++) add_margins(section, fit, chosen.items[i]->column);
    say_left_out(section, fit, chosen.count);
}
