/* Whether the fit can be relied on, in plain words. */
#include "report/fit.h"

#include <math.h>

static void add_check(BmodTable *table, const char *name, bool fails, const char *found, const char *wanted) {
    bmod_table_row(table, name);
    bmod_table_cell(table, "Found", "%s%s", fails ? CELL_FLAG : "", found);
    bmod_table_cell(table, "Wanted", "%s", wanted);
}

static void add_mixing_checks(BmodTable *table, const BmodSummary *summary) {
    Arena *arena = table->arena;
    double rhat = NAN, ess = NAN, rhat_limit = bmod_rhat_limit(summary), ess_limit = bmod_ess_limit(summary);
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        if (estimate->column->is_discrete) continue;
        rhat = fmax(rhat, estimate->of[BMOD_RHAT]);
        ess = fmin(ess, fmin(estimate->of[BMOD_ESS_BULK], estimate->of[BMOD_ESS_TAIL]));
    }
    if (!isnan(rhat))
        add_check(table, "Largest R-hat", rhat > rhat_limit, arena_printf(arena, "%.3f", rhat),
                  arena_printf(arena, "≤ %.4g", rhat_limit));
    if (!isnan(ess))
        add_check(table, "Fewest effective draws", ess < ess_limit, grouped(arena, llround(ess)),
                  arena_printf(arena, "≥ %.0f", ess_limit));
}

static void add_checklist(Section *section, const Fit *fit) {
    Arena *arena = fit->arena;
    const BmodChainHealth *total = &fit->summary->total;
    BmodTable *table = section_table(section, "Check", NULL);
    add_mixing_checks(table, fit->summary);
    if (fit->summary->has_sampler_columns)
        add_check(table, "Divergent draws", total->n_divergent, grouped(arena, total->n_divergent), "0");
    if (!isnan(total->e_bfmi))
        add_check(table, "Least E-BFMI", total->e_bfmi < BMOD_LEAST_E_BFMI,
                  arena_printf(arena, "%.2f", total->e_bfmi), arena_printf(arena, "≥ %g", BMOD_LEAST_E_BFMI));
    if (fit->loo)
        add_check(table, "Unreliable Pareto k", fit->loo->n_unreliable,
                  grouped(arena, fit->loo->n_unreliable), "0");
    if (!table->rows.count) section->items.count--;
}

static void add_headline(Section *section, const Fit *fit) {
    if (fit->summary->warnings.count)
        section_say(section, ITEM_BAD, "Do not rely on these estimates until the %s below %s dealt with.",
                    fit->summary->warnings.count > 1 ? "warnings" : "warning",
                    fit->summary->warnings.count > 1 ? "are" : "is");
    else if (fit->misfits.count)
        section_say(section, ITEM_BAD, "%s, but the model misses features of the data.",
                    fit->draws->weights ? "The result is exact" : "The sampling went well");
    else if (!fit->summary->estimates.count)
        section_say(section, ITEM_GOOD, "The model has nothing to estimate.");
    else if (fit->draws->weights)
        section_say(section, ITEM_GOOD,
                    "The result is exact: nothing was sampled, so there is no sampling error.");
    else
        section_say(section, ITEM_GOOD, "The sampling went well: %s, and there are enough effective draws.",
                    fit->summary->chains.count > 1 ? "the chains agree"
                                                   : "the halves of the one chain agree");
}

static void add_warnings(Section *section, const BmodWords *warnings) {
    for (int i = 0; i < warnings->count; i++) section_say(section, ITEM_WARNING, "%s", warnings->items[i]);
}

void add_verdict(Section *section, const Fit *fit) {
    add_headline(section, fit);
    add_warnings(section, &fit->summary->warnings);
    add_warnings(section, &fit->misfits);
    if (fit->loo && fit->loo->n_unreliable)
        section_say(section, ITEM_WARNING, "The leave-one-out score is unreliable at %s.",
                    counted(fit->arena, fit->loo->n_unreliable, "point"));
    if (fit_is_prior(fit))
        section_say(section, ITEM_TEXT,
                    "This fit ignores the outcomes: all that follows describes the prior.");
    else if (!fit->n_statistics_checked)
        section_say(section, ITEM_TEXT, "Whether the model suits the data could not be checked.");
    else if (!fit->misfits.count)
        section_say(
            section, ITEM_TEXT,
            "Data simulated from the fit agree with the real data in the few statistics that were checked. "
            "That does not show that the model is right, so look at the predictive check too.");
    if (!fit->draws->weights) add_checklist(section, fit);
}
