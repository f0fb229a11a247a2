/* What is wrong with a fit, in plain words, and what to try. */
#include "runtime/diagnostics/causes.h"
#include "runtime/diagnostics/estimates.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NAMED = 3, ESS_A_CHAIN = 100, ESS_ENOUGH = 400, LEAST_DRAWS_TO_JUDGE = 12 };
/* Fewer divergences may fall in one chain by chance. */
enum { LEAST_TO_BLAME = 10 };

/* Above zero for an estimate that has the problem, and more the worse it has it. */
typedef double Severity(const BmodSummary *summary, const BmodEstimate *estimate);
typedef const char *Phrase(Arena *arena, const BmodEstimate *estimate);

static const char *join(Arena *arena, const char *list, const char *item, bool is_last) {
    return list ? arena_printf(arena, "%s%s%s", list, is_last ? " and " : ", ", item) : item;
}

/* The estimates that have a problem. */
typedef struct {
    int count;
    const BmodEstimate *worst[MOST_NAMED + 1]; /* the worst first; the last place is scratch */
} Offenders;

static Offenders find_offenders(const BmodSummary *summary, Severity *severity) {
    Offenders found = {0};
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        /* Discrete parameters are drawn afresh given the others, so any fault of theirs shows in those. */
        if (estimate->column->is_discrete) continue;
        double badness = severity(summary, estimate);
        if (!(badness > 0)) continue;
        int place = found.count < MOST_NAMED ? found.count : MOST_NAMED;
        for (; place && badness > severity(summary, found.worst[place - 1]); place--)
            found.worst[place] = found.worst[place - 1];
        found.worst[place] = estimate;
        found.count++;
    }
    return found;
}

/* "a, b, c and 12 more"; NULL if there are none. */
static const char *list_offenders(const BmodSummary *summary, Offenders found, Phrase *phrase) {
    Arena *arena = summary->draws->arena;
    const char *list = NULL;
    for (int i = 0; i < found.count && i < MOST_NAMED; i++)
        list = join(arena, list, phrase(arena, found.worst[i]), i + 1 == found.count);
    return found.count > MOST_NAMED ? arena_printf(arena, "%s and %d more", list, found.count - MOST_NAMED)
                                    : list;
}

static const char *offenders(const BmodSummary *summary, Severity *severity, Phrase *phrase) {
    return list_offenders(summary, find_offenders(summary, severity), phrase);
}

#define WARN(summary, ...) \
    LIST_PUSH((summary)->draws->arena, (summary)->warnings, \
              arena_printf((summary)->draws->arena, __VA_ARGS__))

static const char *name_alone(Arena *arena, const BmodEstimate *estimate) {
    (void)arena;
    return estimate->column->shown;
}

static void warn_of_missing_draws(BmodSummary *summary) {
    if (summary->draws->gap)
        WARN(summary, "This fit is incomplete: %s The summary covers the other draws.", summary->draws->gap);
    else if (summary->draws->incomplete)
        WARN(summary,
             "This fit is incomplete: its run was stopped early, or is still going. The summary covers "
             "the draws written so far.");
    if (summary->n_compared_chains * summary->n_compared_draws < summary->total.n_draws)
        WARN(summary,
             "The chains differ in length. Estimates use all %" PRId64
             " draws, but R-hat and ESS only the first %" PRId64 " of %" PRId64 " chain%s.",
             summary->total.n_draws, summary->n_compared_draws, summary->n_compared_chains,
             summary->n_compared_chains == 1 ? "" : "s");
}

/* Half a standard deviation off centre, and more than chance would give any of the variables. */
static double divergence_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    double by_chance = sqrt(2 * log(20.0 * summary->estimates.count) / (double)summary->total.n_divergent);
    return fabs(estimate->divergent_score) - fmax(0.5, by_chance);
}

static const char *divergence_phrase(Arena *arena, const BmodEstimate *estimate) {
    return arena_printf(arena, "%s is %s", estimate->column->shown,
                        estimate->divergent_score < 0 ? "low" : "high");
}

/* " Chain 2 has 31 of them." if one of several has nearly all, and else nothing. */
static const char *diverging_chain(const BmodSummary *summary) {
    const int64_t count = summary->total.n_divergent;
    for (int c = 0; c < summary->chains.count && summary->chains.count > 1 && count >= LEAST_TO_BLAME; c++) {
        const BmodChainHealth *chain = &summary->chains.items[c];
        if (4 * chain->n_divergent > 3 * count)
            return arena_printf(summary->draws->arena, " Chain %" PRId64 " has %" PRId64 " of them.",
                                chain->id, chain->n_divergent);
    }
    return "";
}

static void warn_of_divergences(BmodSummary *summary) {
    const BmodChainHealth *total = &summary->total;
    if (!total->n_divergent) return;
    const char *where = offenders(summary, divergence_severity, divergence_phrase);
    const double percent = 100.0 * (double)total->n_divergent / (double)total->n_draws;
    WARN(summary,
         "%" PRId64 " of %" PRId64
         " draws (%.*g%%) diverged: the sampler met a region that the model rejects, or one too sharply "
         "curved to follow, so the estimates may be biased.%s%s Declare as bounds any limits that the model "
         "puts on its parameters. If there are none, try --target-accept 0.95 or more, and then tighter "
         "priors.",
         total->n_divergent, total->n_draws, percent < 99 ? 2 : 3, percent,
         where ? arena_printf(summary->draws->arena, " They cluster where %s.", where) : "",
         diverging_chain(summary));
}

static void warn_of_chains(BmodSummary *summary) {
    for (int c = 0; c < summary->chains.count; c++)
        if (summary->chains.items[c].is_stuck)
            WARN(summary,
                 "Chain %" PRId64
                 " never moved, so its draws say nothing of the posterior. Try a longer --warmup, "
                 "or other starting values with --init.",
                 summary->chains.items[c].id);
    for (int c = 0; c < summary->chains.count && summary->total.e_bfmi < BMOD_LEAST_E_BFMI; c++) {
        if (summary->chains.items[c].e_bfmi != summary->total.e_bfmi) continue;
        WARN(summary,
             "E-BFMI is as low as %.2f, in chain %" PRId64
             " (it should be above %.1f): the sampler moves slowly between the centre and the tails. Try a "
             "greater --thin, or priors with lighter tails.",
             summary->total.e_bfmi, summary->chains.items[c].id, BMOD_LEAST_E_BFMI);
        return;
    }
}

/* Among thousands of well-mixed variables a few pass 1.01 by chance, so the limit grows with their number. */
double bmod_rhat_limit(const BmodSummary *summary) {
    return 1.01 + 0.005 * fmax(0, log10(summary->estimates.count / 100.0));
}

static double rhat_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    return estimate->of[BMOD_RHAT] - bmod_rhat_limit(summary);
}

/* Values and limits are rounded apart, so that none reads as equal to the limit that it is said to pass. */
static const char *rhat_phrase(Arena *arena, const BmodEstimate *estimate) {
    const double rhat = estimate->of[BMOD_RHAT], above_every_limit = 1.05;
    return arena_printf(arena, "%s (%.3f)", estimate->column->shown,
                        rhat < above_every_limit ? ceil(1000 * rhat) / 1000 : rhat);
}

double bmod_least_ess(const BmodEstimate *estimate) {
    return fmin(estimate->of[BMOD_ESS_BULK], estimate->of[BMOD_ESS_TAIL]);
}

double bmod_ess_limit(const BmodSummary *summary) {
    return fmin(ESS_ENOUGH, ESS_A_CHAIN * (double)summary->n_compared_chains);
}

static double ess_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    return bmod_ess_limit(summary) - bmod_least_ess(estimate);
}

static const char *ess_phrase(Arena *arena, const BmodEstimate *estimate) {
    return arena_printf(arena, "%s (%.0f)", estimate->column->shown, floor(bmod_least_ess(estimate)));
}

/* The two mostly have one cause, which is given once. */
static void warn_of_mixing(BmodSummary *summary) {
    const Offenders unmixed = find_offenders(summary, rhat_severity),
                    scarce = find_offenders(summary, ess_severity);
    if (unmixed.count)
        WARN(summary, "%s: R-hat is above %.4g for %s. Do not rely on these estimates yet. %s",
             summary->n_compared_chains > 1 ? "The chains disagree"
                                            : "The first and second halves of the chain differ",
             floor(1000 * bmod_rhat_limit(summary)) / 1000, list_offenders(summary, unmixed, rhat_phrase),
             bmod_cause_of_poor_mixing(summary, unmixed.worst[0]));
    if (scarce.count)
        WARN(summary,
             "The effective sample size is below %.0f for %s, so means and intervals are imprecise.%s%s",
             bmod_ess_limit(summary), list_offenders(summary, scarce, ess_phrase), unmixed.count ? "" : " ",
             unmixed.count ? "" : bmod_cause_of_poor_mixing(summary, scarce.worst[0]));
    if (summary->n_compared_draws < LEAST_DRAWS_TO_JUDGE)
        WARN(summary, "%s converged. Try more --draws.",
             summary->chains.count > 1 ? "The chains are too short to tell whether they have"
                                       : "The chain is too short to tell whether it has");
}

/* The one chain that has most of the draws at the depth limit, and is there most of the time; or NULL. */
static const BmodChainHealth *chain_at_depth_limit(const BmodSummary *summary) {
    for (int c = 0; c < summary->chains.count && summary->chains.count > 1; c++) {
        const BmodChainHealth *chain = &summary->chains.items[c];
        if (2 * chain->n_at_max_depth > chain->n_draws &&
            4 * chain->n_at_max_depth > 3 * summary->total.n_at_max_depth)
            return chain;
    }
    return NULL;
}

/* Paths that are cut short bias nothing in the long run, but a chain of them may not get anywhere in this
 * one.
 */
static void warn_of_depth(BmodSummary *summary, bool has_mixed) {
    const BmodChainHealth *total = &summary->total, *chain = chain_at_depth_limit(summary);
    if (total->n_at_max_depth * 100 <= total->n_draws && !chain) return;
    if (chain)
        WARN(summary,
             "Chain %" PRId64 " stopped at the tree depth limit of %" PRId64 " in %" PRId64 " of its %" PRId64
             " draws, unlike the others. Its steps are too small to explore, so the estimates may be wrong. "
             "Try a longer --warmup, or other starting values with --init.",
             chain->id, summary->draws->max_depth, chain->n_at_max_depth, chain->n_draws);
    else
        WARN(
            summary,
            "%" PRId64 " of %" PRId64 " draws stopped at the tree depth limit of %" PRId64
            ". %s It often means that the data and priors leave some parameter undetermined. Look for a flat "
            "prior or redundant parameters, or raise --max-depth.",
            total->n_at_max_depth, total->n_draws, summary->draws->max_depth,
            has_mixed
                ? "That costs time, though R-hat and ESS show no harm to these variables."
                : "The sampler may have seen only part of the posterior, so the estimates may be wrong.");
}

static double judged_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    (void)summary;
    return !isnan(estimate->of[BMOD_RHAT]);
}

static double stuck_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    return estimate->is_constant && estimate->column->is_free && !summary->draws->is_exact &&
           summary->total.n_draws > 1;
}

static double not_finite_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    (void)summary;
    return !isfinite(estimate->of[BMOD_MEAN]);
}

/* Some quantities are this wide in their own units, as the mass of a star is in grams. Their chains settle,
 * which those of an improper posterior do only against the end of the doubles. */
static const double vast_width = 1e18, absurd_width = 1e100;

static double runaway_severity(const BmodSummary *summary, const BmodEstimate *estimate) {
    const bool is_unsettled = rhat_severity(summary, estimate) > 0 || ess_severity(summary, estimate) > 0;
    if (!estimate->column->is_free) return 0;
    return estimate->of[BMOD_Q97_5] - estimate->of[BMOD_Q2_5] - (is_unsettled ? vast_width : absurd_width);
}

static void warn_of_values(BmodSummary *summary) {
    const char *runaway = offenders(summary, runaway_severity, name_alone);
    if (runaway)
        WARN(summary,
             "Draws run off towards infinity for %s: the posterior is probably improper, or else on too vast "
             "a scale to sample, and "
             "none of these estimates means anything. Give each parameter a proper prior, in units that suit "
             "it.",
             runaway);
    const char *stuck = offenders(summary, stuck_severity, name_alone);
    if (stuck)
        WARN(summary,
             "Every draw is the same for %s: the sampler is stuck there, or has run into a bound. Check the "
             "prior and the bounds.",
             stuck);
    const char *not_finite = offenders(summary, not_finite_severity, name_alone);
    if (not_finite)
        WARN(summary, "Some %s infinite or not a number for %s. Look for overflow or an unassigned value.",
             summary->draws->is_exact ? "possible values are" : "draws are", not_finite);
}

void bmod_add_warnings(BmodSummary *summary) {
    if (summary->draws->is_exact) {
        warn_of_values(summary);
        return;
    }
    warn_of_missing_draws(summary);
    if (summary->draws->approximation_warning) WARN(summary, "%s", summary->draws->approximation_warning);
    if (summary->draws->approximation_note) {
        warn_of_values(summary);
        return;
    }
    if (summary->draws->modes_warning) WARN(summary, "%s", summary->draws->modes_warning);
    warn_of_divergences(summary);
    const int n_before = summary->warnings.count;
    warn_of_chains(summary);
    warn_of_mixing(summary);
    warn_of_depth(summary,
                  summary->warnings.count == n_before && offenders(summary, judged_severity, name_alone));
    warn_of_values(summary);
}
