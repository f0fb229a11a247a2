#include "present/report/fit.h"

#include "support/path.h"

#include <string.h>

static const char *without_slashes(Arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    return arena_strndup(arena, path, length);
}

static bool add_fit(Report *report, const BmodWords *paths, BmodError *error) {
    Arena *arena = report->page.arena;
    const char *name = without_slashes(arena, paths->items[0]);
    if (paths->count > 1)
        name = arena_printf(arena, "%s and %s", name, counted(arena, paths->count - 1, "more file"));
    Fit *fit = fit_open(arena, name, paths, error);
    if (fit) LIST_PUSH(arena, report->fits, fit);
    return fit;
}

static bool open_fits(Report *report, const ReportRequest *request, BmodError *error) {
    BmodWords files = {0};
    for (int i = 0; i < request->paths.count; i++)
        if (!is_directory(request->paths.items[i]))
            LIST_PUSH(report->page.arena, files, request->paths.items[i]);
        else if (!add_fit(report, &(BmodWords){&request->paths.items[i], 1}, error))
            return false;
    return !files.count || add_fit(report, &files, error);
}

/* Names are read as `summary` reads them. One fit that has it is enough. */
static bool want_variable(const Report *report, const char *name, BmodError *error) {
    bool is_found = false;
    for (int f = 0; f < report->fits.count; f++) {
        Fit *fit = report->fits.items[f];
        if (!fit->is_wanted) fit->is_wanted = ARENA_ARRAY(fit->arena, bool, fit->draws->columns.count);
        is_found |= bmod_mark_named(fit->draws, name, fit->is_wanted, error);
    }
    return is_found;
}

static void add_sections(Page *page, Fit *fit) {
    bool is_exact = fit->draws->is_exact;
    Section *verdict = page_section(page, "Verdict");
    add_model(page_section(page, "Model"), fit);
    add_estimates(page_section(page, "Estimates"), fit);
    (is_exact ? add_states : add_densities)(page_section(page, fit_distribution(fit)), fit);
    if (!is_exact) add_levels(page_section(page, "By level"), fit);
    Section *effects = page_section(page, "Conditional effects");
    add_checks(page_section(page, fit_is_prior(fit) ? "Prior predictive check" : "Predictive check"), fit);
    add_influence(page_section(page, "Leave-one-out"), fit);
    if (!is_exact) add_chains(page_section(page, "Chains"), fit);
    if (!is_exact) add_pairs(page_section(page, "Pairs"), fit);
    /* Last, since it equalises an exact fit, and what comes before numbers the states as the table does. */
    add_effects(effects, fit);
    add_verdict(verdict, fit);
}

bool report_open(Arena *arena, const ReportRequest *request, Report *report, BmodError *error) {
    *report = (Report){.page = {.arena = arena}};
    if (!open_fits(report, request, error)) return false;
    for (int v = 0; v < request->variables.count; v++)
        if (!want_variable(report, request->variables.items[v], error)) return false;
    Page *page = &report->page;
    Fit **fits = report->fits.items;
    int count = report->fits.count;
    page->title = count == 1 ? fits[0]->name : arena_printf(arena, "%d fits compared", count);
    for (int f = 0; f < count; f++) fit_compute_loo(fits[f]);
    if (count > 1) add_comparison(page_section(page, "Comparison"), fits, count);
    for (int f = 0; f < count; f++) {
        page->chapter = count > 1 ? fits[f]->name : NULL;
        add_sections(page, fits[f]);
    }
    return true;
}

void report_close(Report *report) {
    for (int f = 0; f < report->fits.count; f++) fit_close(report->fits.items[f]);
}
