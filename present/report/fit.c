#include "present/report/fit.h"

#include "analysis/draws/derived.h"
#include "analysis/draws/quantities.h"
#include "runtime/fit/read.h"
#include "runtime/parallel.h"
#include "support/path.h"

#include <string.h>

static bool read_fit(Fit *fit, const BmodWords *paths, BmodError *error) {
    bool has_model = is_directory(paths->items[0]);
    if (has_model && !bmod_fit_check_inputs(fit->arena, fit->name, error)) return false;
    if (has_model) fit->study = study_open(fit->name, error);
    if (!fit->study)
        fit->why_no_study = has_model ? arena_printf(fit->arena, "%s", error->text)
                                      : "these are bare draws, without the model and its data";
    fit->draws = fit->study ? fit->study->draws : bmod_read_draws(paths, error);
    return fit->draws;
}

static void list_variables(Fit *fit) {
    for (int e = 0; e < fit->summary->estimates.count; e++) {
        const BmodEstimate *estimate = &fit->summary->estimates.items[e];
        if (!e || strcmp(estimate->column->variable, estimate[-1].column->variable))
            LIST_PUSH(fit->arena, fit->variables, ((Elements){estimate->column->variable, estimate, 0}));
        fit->variables.items[fit->variables.count - 1].count++;
    }
}

Fit *fit_open(Arena *arena, const char *name, const BmodWords *paths, BmodError *error) {
    Fit *fit = ARENA_NEW(arena, Fit);
    *fit = (Fit){.arena = arena, .name = name};
    if (read_fit(fit, paths, error))
        fit->summary = bmod_summarise(fit->draws, &(BmodWords){0}, bmod_core_count(), error);
    if (!fit->summary) {
        fit_close(fit);
        return NULL;
    }
    fit->n_draws = count_draws(fit->draws);
    if (fit->summary->total.n_divergent)
        fit->divergent =
            fit_values(fit, &fit->draws->columns.items[bmod_draws_find(fit->draws, "divergent__")]);
    list_variables(fit);
    return fit;
}

void fit_close(Fit *fit) {
    if (fit->study)
        study_close(fit->study);
    else
        bmod_draws_free(fit->draws);
}

double *fit_values(const Fit *fit, const BmodColumn *column) {
    return column_values(fit->arena, fit->draws, (int)(column - fit->draws->columns.items));
}

bool fit_is_prior(const Fit *fit) { return fit->study && fit->study->is_prior; }

const char *fit_distribution(const Fit *fit) { return fit_is_prior(fit) ? "Prior" : "Posterior"; }

const char *statistic_text(Arena *arena, const BmodEstimate *estimate, BmodStatistic statistic) {
    char cell[BMOD_CELL_SIZE];
    bmod_format_statistic(estimate, statistic, cell);
    return arena_printf(arena, "%s%s", cell[0] == '-' ? "−" : "", cell + (cell[0] == '-'));
}

bool is_parameter(const Fit *fit, const BmodColumn *column) {
    return !fit->study || is_listed_parameter(column, fit->study->manifest);
}
