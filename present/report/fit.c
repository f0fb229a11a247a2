#include "present/report/fit.h"

#include "analysis/draws/derived.h"
#include "analysis/draws/quantities.h"
#include "analysis/summary.h"
#include "runtime/fit/read.h"

#include <string.h>

static void list_variables(Reported *fit) {
    for (int e = 0; e < fit->summary->estimates.count; e++) {
        const BmodEstimate *estimate = &fit->summary->estimates.items[e];
        if (!e || strcmp(estimate->column->variable, estimate[-1].column->variable))
            LIST_PUSH(fit->arena, fit->variables, ((Elements){estimate->column->variable, estimate, 0}));
        fit->variables.items[fit->variables.count - 1].count++;
    }
}

Reported *fit_open(Arena *arena, const BmodFit *given, BmodError *error) {
    if (given->home && !bmod_fit_check_inputs(arena, given->name, error)) return NULL;
    Reported *fit = ARENA_NEW(arena, Reported);
    *fit = (Reported){arena, given->name, given->manifest ? study_of_fit(arena, given, error) : NULL,
                      .draws = bmod_fit_view(arena, given)};
    if (!fit->study)
        fit->why_no_study = given->manifest ? arena_printf(arena, "%s", error->text)
                                            : "these are bare draws, without the model and its data";
    fit->summary = fit->diagnosed =
        fit_summary(arena, given, (BmodSummaryRequest){.shows_hidden = true}, false, error);
    if (!fit->summary) return NULL;
    fit->n_draws = count_draws(fit->draws);
    if (fit->summary->total.n_divergent)
        fit->divergent =
            fit_values(fit, &fit->draws->columns.items[bmod_draws_find(fit->draws, "divergent__")]);
    return fit;
}

static bool is_shown(const Reported *fit, const Elements *variable) {
    for (const BmodEstimate *it = variable->elements; it < variable->elements + variable->count; it++)
        if (!it->column->is_hidden || trouble_of(fit, it) > 0 ||
            (fit->is_wanted && fit->is_wanted[it->column - fit->draws->columns.items]))
            return true;
    return false;
}

void fit_choose_variables(Reported *fit) {
    list_variables(fit);
    BmodSummary *shown = arena_copy(fit->arena, fit->diagnosed, 1, sizeof *shown);
    shown->estimates.count = 0;
    shown->estimates.items = NULL;
    LIST_EACH (variable, fit->variables) {
        if (!is_shown(fit, variable)) {
            LIST_PUSH(fit->arena, shown->hidden, variable->name);
            continue;
        }
        for (int e = 0; e < variable->count; e++)
            LIST_PUSH(fit->arena, shown->estimates, variable->elements[e]);
    }
    fit->summary = shown;
    fit->variables.count = 0;
    list_variables(fit);
}

double *fit_values(const Reported *fit, const BmodColumn *column) {
    return column_values(fit->arena, fit->draws, (int)(column - fit->draws->columns.items));
}

bool fit_is_prior(const Reported *fit) { return fit->study && fit->study->is_prior; }

const char *fit_distribution(const Reported *fit) { return fit_is_prior(fit) ? "Prior" : "Posterior"; }

const char *statistic_text(Arena *arena, const BmodEstimate *estimate, BmodStatistic statistic) {
    char cell[BMOD_CELL_SIZE];
    bmod_format_statistic(estimate, statistic, cell);
    return arena_printf(arena, "%s%s", cell[0] == '-' ? "−" : "", cell + (cell[0] == '-'));
}

bool is_parameter(const Reported *fit, const BmodColumn *column) {
    return !fit->study || is_listed_parameter(column, fit->study->manifest);
}
