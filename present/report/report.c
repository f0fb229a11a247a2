#include "present/report/fit.h"

/* Names are read as `summary` reads them. One fit that has it is enough. */
static bool want_variable(Reported *const *fits, int count, const char *name, BmodError *error) {
    bool is_found = false;
    for (int f = 0; f < count; f++) {
        Reported *fit = fits[f];
        if (!fit->is_wanted) fit->is_wanted = ARENA_ARRAY(fit->arena, bool, fit->draws->columns.count);
        is_found |= bmod_mark_named(fit->draws, name, fit->is_wanted, error);
    }
    return is_found;
}

static void add_sections(Page *page, Reported *fit) {
    bool is_exact = fit->draws->is_exact;
    Section *verdict = page_section(page, "Verdict");
    add_model(page_section(page, "Model"), fit);
    add_estimates(page_section(page, "Estimates"), fit);
    (is_exact ? add_states : add_densities)(page_section(page, fit_distribution(fit)), fit);
    if (!is_exact) add_levels(page_section(page, "By level"), fit);
    Section *effects = page_section(page, "Conditional effects");
    Section *forecast = page_section(page, "Forecast");
    Section *survival = page_section(page, "Survival");
    add_checks(page_section(page, fit_is_prior(fit) ? "Prior predictive check" : "Predictive check"), fit);
    add_influence(page_section(page, "Leave-one-out"), fit);
    if (!is_exact) add_chains(page_section(page, "Chains"), fit);
    if (!is_exact) add_pairs(page_section(page, "Pairs"), fit);
    /* Last, since it equalises an exact fit, and what comes before numbers the states as the table does. */
    add_effects(effects, fit);
    add_forecast(forecast, fit);
    add_survival(survival, fit);
    add_verdict(verdict, fit);
}

bool report_on(Arena *arena, const BmodFit *const *given, int count, const BmodWords *variables, Page *page,
               BmodError *error) {
    *page = (Page){.arena = arena};
    Reported **fits = ARENA_ARRAY(arena, Reported *, count);
    for (int f = 0; f < count; f++) {
        fits[f] = fit_open(arena, given[f], error);
        if (!fits[f]) return false;
    }
    for (int v = 0; v < variables->count; v++)
        if (!want_variable(fits, count, variables->items[v], error)) return false;
    page->title = count == 1 ? fits[0]->name : arena_printf(arena, "%d fits compared", count);
    for (int f = 0; f < count; f++) {
        fit_choose_variables(fits[f]);
        fit_compute_loo(fits[f]);
    }
    if (count > 1) add_comparison(page_section(page, "Comparison"), fits, count);
    for (int f = 0; f < count; f++) {
        page->chapter = count > 1 ? fits[f]->name : NULL;
        add_sections(page, fits[f]);
    }
    return true;
}
