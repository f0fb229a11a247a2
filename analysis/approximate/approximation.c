#include "analysis/approximate/approximation.h"

#include "analysis/draws/arrays.h"
#include "analysis/draws/psis.h"

#include <gsl/gsl_randist.h>
#include <inttypes.h>

/* Lists count with ints. */
static const double most_proposals = 1e8;
/* A low k says only that the weights could correct the draws. Draws that they have not corrected must also
 * have fairly even ones. */
static const double least_share_uncorrected = 0.5;
/* Weights that are all but equal have a flat top, where the slightest rise looks like a heavy tail and k can
 * be anything. They count as sound if, unsmoothed, they are worth this share of at least this many draws. */
static const double even_share = 0.9, least_for_evenness = 100;
/* Log weights that differ by less have only rounding in their tail, and a k that means nothing. */
static const double negligible_spread = 1e-4;

const double *approximation_position(const Approximation *it, const Proposal *proposal) {
    BmodRandom random = proposal->random;
    gaussian_draw(&proposal->component->q, &random, it->walker->current.position);
    return it->walker->current.position;
}

/* Against its own component alone, a mode would count once for each path that found it. */
static double mixture_log_density(const Approximation *it, const Component *own, double own_log_density) {
    LogSum sum = {0};
    LIST_EACH (component, it->components)
        log_sum_add(&sum, component == own
                              ? own_log_density
                              : gaussian_log_density(&component->q, it->walker->current.position));
    return log_sum_value(sum) - log(it->components.count);
}

static bool propose(Approximation *it, const Component *component, BmodError *error) {
    BmodPoint *point = &it->walker->current;
    Proposal *proposal = ARENA_NEW(it->arena, Proposal);
    *proposal = (Proposal){.component = component, .random = it->walker->random};
    proposal->log_q = mixture_log_density(it, component,
                                          gaussian_draw(&component->q, &it->walker->random, point->position));
    const BmodStatus status = bmod_evaluate(it->walker, point);
    proposal->log_p = status == BMOD_OK ? point->log_density : -INFINITY;
    LIST_PUSH(it->arena, it->proposals, proposal);
    return status != BMOD_FAULT || bmod_explain(it->walker->evaluator, point->position, error);
}

static double log_weight(const Proposal *proposal) { return proposal->log_p - proposal->log_q; }

static double effective_count(const double *weights, int64_t count) {
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += weights[i];
        squares += weights[i] * weights[i];
    }
    return sum * sum / squares;
}

static bool weigh(Approximation *it, BmodError *error) {
    double *logs = bmod_array_in(it->arena, it->proposals.count);
    LIST_EACH (proposal, it->proposals)
        if (isfinite(log_weight(*proposal))) logs[it->n_accepted++] = log_weight(*proposal);
    if (!it->n_accepted) {
        bmod_explain(it->walker->evaluator, it->walker->current.position, error);
        return bmod_reword(error, "the model rejects every draw from the approximation. At the last: %s",
                           error->text);
    }
    Psis psis = psis_new(it->arena, it->n_accepted);
    it->pareto_k = psis_smooth(&psis, logs, 1, 1);
    if (it->n_accepted > 1 && psis.origin - array_least(logs, it->n_accepted) < negligible_spread)
        it->pareto_k = -INFINITY;

    it->weights = bmod_array_in(it->arena, it->proposals.count);
    for (int i = 0, next = 0; i < it->proposals.count; i++)
        if (isfinite(log_weight(it->proposals.items[i]))) it->weights[i] = psis.weights[next++];
    it->n_effective = effective_count(psis.weights, it->n_accepted);
    array_exp(logs, logs, it->n_accepted, 1, psis.origin);
    it->is_even = (double)it->n_accepted >= least_for_evenness &&
                  effective_count(logs, it->n_accepted) >= even_share * (double)it->n_accepted;
    return true;
}

static void free_walker(void *walker) { bmod_walker_free(walker); }

Approximation *approximation_new(Arena *arena, const BmodInstance *instance, int64_t id,
                                 Components components, int64_t n_each, BmodError *error) {
    if ((double)n_each * components.count > most_proposals) {
        bmod_fail(error, "an approximation can have at most %.0f draws in all", most_proposals);
        return NULL;
    }
    Approximation *it = ARENA_NEW(arena, Approximation);
    *it = (Approximation){.arena = arena,
                          .walker = arena_defer(arena, free_walker, bmod_walker_new(instance, id, NULL)),
                          .components = components};
    /* The components were fitted with the numbers of the sampler's stream. */
    it->walker->random = bmod_random_new(instance->seed, id, BMOD_STREAM_PILOTS);
    LIST_EACH (component, it->components)
        for (int64_t d = 0; d < n_each; d++)
            if (!propose(it, component, error)) return NULL;
    return weigh(it, error) ? it : NULL;
}

Proposals approximation_resample(const Approximation *it, int64_t count) {
    gsl_ran_discrete_t *table = gsl_ran_discrete_preproc((size_t)it->proposals.count, it->weights);
    if (!table) out_of_memory();
    const gsl_rng generator = bmod_random_gsl(&it->walker->random);
    Proposals chosen = {0};
    while (chosen.count < count)
        LIST_PUSH(it->arena, chosen, it->proposals.items[gsl_ran_discrete(&generator, table)]);
    gsl_ran_discrete_free(table);
    return chosen;
}

bool approximation_is_reliable(const Approximation *it) {
    return it->is_even || it->pareto_k <= psis_threshold(it->n_accepted);
}

const char *approximation_note(const Approximation *it, const char *name, bool is_resampled) {
    const char *making =
        is_resampled
            ? arena_printf(it->arena, "were resampled by their weights from %d (worth about %.0f) of",
                           it->proposals.count, it->n_effective)
            : "come, with no correction, from";
    const char *verdict = "";
    if (it->pareto_k == -INFINITY)
        verdict = " It matches the posterior wherever it was tried.";
    else if (it->pareto_k <= psis_threshold(it->n_accepted))
        verdict = arena_printf(it->arena, " Its Pareto k is %.2f, within the limit of %.2f.", it->pareto_k,
                               psis_threshold(it->n_accepted));
    else if (it->is_even)
        verdict = arena_printf(it->arena,
                               " Its Pareto k is %.2f, but its weights are nearly equal, so it is close.",
                               it->pareto_k);
    return arena_printf(it->arena, "These draws are approximate: they %s %s.%s", making, name, verdict);
}

const char *approximation_warning(const Approximation *it, bool is_resampled) {
    const double effective_share = it->n_effective / it->proposals.count;
    if (approximation_is_reliable(it))
        return is_resampled || effective_share >= least_share_uncorrected
                   ? NULL
                   : arena_printf(
                         it->arena,
                         "The approximation is rough: under their importance weights, its draws are worth "
                         "%.0f%% of their number. Intervals may be too narrow. Use the sampler for results.",
                         100 * effective_share);
    if (isnan(it->pareto_k))
        return "The approximation has too few usable draws to tell how near it is to the posterior. Ask for "
               "more, or use the sampler.";
    return arena_printf(
        it->arena,
        "The approximation is poor: its Pareto k is %.2f, and should be at most %.2f. Means may "
        "be off and intervals too narrow, by any amount. Use the sampler for results.",
        it->pareto_k, psis_threshold(it->n_accepted));
}

const char *approximation_comments(const Approximation *it) {
    return arena_printf(it->arena, APPROXIMATE_COMMENT "# pareto_k = %.4g\n", it->pareto_k);
}
