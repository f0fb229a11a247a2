/* Whether the fit can be relied on, in plain words. */
#include "present/report/fit.h"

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

/* With a parameter for every few points, as in a multilevel model of small groups, some points have a high
 * Pareto k however right the model is. With few parameters it marks an outlier. */
static bool expects_high_pareto_k(const Reported *fit) {
    enum { MANY_PARAMETERS = 8, FEW_POINTS_FOR_EACH = 20 };
    int64_t n_parameters = 0;
    for (int c = 0; c < fit->draws->columns.count; c++) n_parameters += fit->draws->columns.items[c].is_free;
    return n_parameters >= MANY_PARAMETERS && fit->loo->n_points <= FEW_POINTS_FOR_EACH * n_parameters;
}

static void add_checklist(Section *section, const Reported *fit) {
    Arena *arena = fit->arena;
    const BmodChainHealth *total = &fit->summary->total;
    BmodTable *table = section_table(section, "Check", NULL);
    add_mixing_checks(table, fit->diagnosed);
    if (fit->summary->has_sampler_columns)
        add_check(table, "Divergent draws", total->n_divergent, grouped(arena, total->n_divergent), "0");
    if (!isnan(total->e_bfmi))
        add_check(table, "Least E-BFMI", total->e_bfmi < BMOD_LEAST_E_BFMI,
                  arena_printf(arena, "%.2f", total->e_bfmi), arena_printf(arena, "≥ %g", BMOD_LEAST_E_BFMI));
    if (fit->loo && !expects_high_pareto_k(fit))
        add_check(table, "Unreliable Pareto k", fit->loo->n_unreliable,
                  grouped(arena, fit->loo->n_unreliable), "0");
    if (!table->rows.count) section->items.count--;
}

static bool has_rhat(const BmodSummary *summary) {
    for (int e = 0; e < summary->estimates.count; e++)
        if (!summary->estimates.items[e].column->is_discrete &&
            !isnan(summary->estimates.items[e].of[BMOD_RHAT]))
            return true;
    return false;
}

/* What can be said of a fit that has no warnings: a clause, and its grounds as the end of a sentence. */
typedef struct {
    const char *claim, *grounds;
} Soundness;

static Soundness soundness_of(const Reported *fit) {
    if (!fit->diagnosed->estimates.count) return (Soundness){"The model has nothing to estimate", ""};
    if (fit->draws->is_exact)
        return (Soundness){"The result is exact", ": nothing was sampled, so there is no sampling error"};
    if (fit->draws->approximation_note) return (Soundness){"The draws are approximate", ""};
    if (!has_rhat(fit->diagnosed))
        return (Soundness){"The draws raise no warning", ": nothing continuous varies in them"};
    return (Soundness){"The sampling went well",
                       fit->summary->chains.count > 1
                           ? ": the chains agree, and there are enough effective draws"
                           : ": the halves of the one chain agree, and there are enough effective draws"};
}

static void add_headline(Section *section, const Reported *fit) {
    const Soundness sound = soundness_of(fit);
    if (fit->summary->warnings.count)
        section_say(section, ITEM_BAD, "Do not rely on these estimates until the %s below %s dealt with.",
                    fit->summary->warnings.count > 1 ? "warnings" : "warning",
                    fit->summary->warnings.count > 1 ? "are" : "is");
    else if (fit->misfits.count)
        section_say(section, ITEM_BAD, "%s, but %s.", sound.claim,
                    fit_is_prior(fit) ? "the prior all but rules out data like those observed"
                                      : "the model misses features of the data");
    else if (fit->gaps.count)
        section_say(section, ITEM_OPEN, "%s, but %s could not be checked in full.", sound.claim,
                    fit_is_prior(fit) ? "what data the prior implies" : "whether the model suits the data");
    else if (fit->loo && fit->loo->n_unreliable && !expects_high_pareto_k(fit))
        section_say(section, ITEM_OPEN, "%s, but the leave-one-out check is unreliable at %s.", sound.claim,
                    counted(fit->arena, fit->loo->n_unreliable, "point"));
    else if (fit->draws->approximation_note)
        section_say(section, ITEM_OPEN, "%s, so no diagnostic of sampling vouches for them.", sound.claim);
    else if (!fit->study)
        section_say(section, ITEM_OPEN, "%s%s. Whether the model suits the data could not be checked.",
                    sound.claim, sound.grounds);
    else
        section_say(section, ITEM_GOOD, "%s%s.", sound.claim, sound.grounds);
}

static void add_warnings(Section *section, const BmodWords *warnings) {
    for (int i = 0; i < warnings->count; i++) section_say(section, ITEM_WARNING, "%s", warnings->items[i]);
}

static void warn_of_pareto_k(Section *section, const Loo *loo) {
    Arena *arena = section->page->arena;
    int64_t n_high = 0;
    for (int64_t i = 0; i < loo->n_points; i++)
        n_high += loo->is_unreliable[i] && loo->pareto_k[i] > loo->k_threshold;
    if (n_high)
        section_say(
            section, ITEM_WARNING,
            "Pareto k is high at %s. Such a point is an outlier, or nearly alone in deciding some parameter.",
            counted(arena, n_high, "point"));
    if (loo->n_unreliable > n_high)
        section_say(section, ITEM_WARNING,
                    "Pareto k is undefined at %s, where the draws are too few or tied.",
                    counted(arena, loo->n_unreliable - n_high, "point"));
}

void add_verdict(Section *section, const Reported *fit) {
    add_headline(section, fit);
    add_warnings(section, &fit->summary->warnings);
    add_warnings(section, &fit->misfits);
    if (fit->loo && !expects_high_pareto_k(fit)) warn_of_pareto_k(section, fit->loo);
    add_warnings(section, &fit->gaps);
    if (fit->draws->approximation_note) section_say(section, ITEM_TEXT, "%s", fit->draws->approximation_note);
    if (fit->draws->modes_note) section_say(section, ITEM_TEXT, "%s", fit->draws->modes_note);
    if (fit_is_prior(fit))
        section_say(section, ITEM_TEXT,
                    "This fit ignores the outcomes: all that follows describes the prior.");
    else if (fit->n_outcomes_judged && !fit->misfits.count && !fit->gaps.count)
        section_say(section, ITEM_TEXT,
                    "Data simulated from the fit agree with the real data in the figures and statistics that "
                    "were checked. "
                    "That does not show that the model is right, so look at the predictive check too.");
    if (!fit->draws->is_exact) add_checklist(section, fit);
}
