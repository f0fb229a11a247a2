#include "analysis/approximate/fit.h"

#include "analysis/approximate/laplace.h"
#include "analysis/approximate/pathfinder.h"
#include "analysis/mode/optimum.h"
#include "runtime/fit/comments.h"
#include "support/parallel.h"
#include "support/terminal.h"

#include <math.h>

static bool by_paths(Arena *arena, const BmodRun *run, int64_t n_paths, Components *found, BmodError *error) {
    BmodStart *starts = ARENA_ARRAY(arena, BmodStart, n_paths);
    for (int64_t p = 0; p < n_paths; p++) starts[p] = run->start;
    const PathRequest request = {DEFAULT_PATH_SETTINGS, starts, n_paths, .first_id = 1,
                                 run->plan.n_threads ? (int)run->plan.n_threads : bmod_core_count()};
    return find_paths(arena, run->instance, &request, found, error);
}

static bool by_curvature(Arena *arena, const BmodRun *run, Components *found, const char **doubt,
                         BmodError *error) {
    const OptimumRequest request = {.init = run->plan.init, .jacobian = true};
    const Optimum *optimum = find_highest_mode(arena, run->instance, &request, error);
    if (!optimum) return false;
    if (!optimum->mode.is_maximum)
        return bmod_fail(
            error,
            "found no smooth maximum in %s, so there is no Laplace approximation. That is usual for a "
            "hierarchical model. Leave out --method, or try --method pathfinder",
            optimum_culprits(optimum));
    if (optimum->warnings.count)
        *doubt =
            "The density has another high region, which the Laplace approximation and its Pareto k do not "
            "see. Use the sampler for results.";
    return laplace_at(arena, run->instance, optimum->mode.position, found, error);
}

/* Where the weights cannot be trusted, a few draws would have them all, and intervals would shrink to
 * nothing. The best component alone is then the safer answer. */
static Proposals choose_draws(const Approximation *it, int64_t count) {
    if (approximation_is_reliable(it)) return approximation_resample(it, count);
    const Component *best = it->components.items;
    LIST_EACH (component, it->components)
        if (component->lower_bound > best->lower_bound) best = component;
    Proposals usable = {0}, chosen = {0};
    LIST_EACH (proposal, it->proposals)
        if ((*proposal)->component == best && isfinite((*proposal)->log_p))
            LIST_PUSH(it->arena, usable, *proposal);
    if (!usable.count) return approximation_resample(it, count);
    while (chosen.count < count) LIST_PUSH(it->arena, chosen, usable.items[chosen.count % usable.count]);
    return chosen;
}

static bool keep_draws(const BmodRun *run, const Approximation *it, BmodError *error) {
    BmodFit *fit = run->fit;
    if (!bmod_run_add_chains(run, error)) return false;
    BmodRowMaker maker = bmod_row_maker(it->arena, &run->columns, it->walker->evaluator);
    const Proposals draws = choose_draws(it, run->plan.sampler.n_draws);
    LIST_EACH (draw, draws) {
        if (!bmod_make_row(&maker, &(BmodTransition){.log_density = (*draw)->log_p},
                           approximation_position(it, *draw), error))
            return false;
        bmod_draws_append(fit->draws, fit->draws->chains.items, maker.row);
    }
    if (maker.rejections.count)
        LIST_PUSH(fit->arena, fit->warnings, bmod_rejections_warning(fit->arena, &maker.rejections));
    return true;
}

static void record(const BmodRun *run, const Approximation *it, const char *doubt) {
    BmodFit *fit = run->fit;
    const bool is_laplace = run->plan.method == BMOD_METHOD_LAPLACE,
               is_reliable = approximation_is_reliable(it);
    const char *method = is_laplace ? "laplace" : "pathfinder";
    json_object_update_new(
        fit->manifest,
        json_pack("{sb s{ss so ss ss?}}", "complete", true, "approximation", "method", method, "pareto_k",
                  bmod_json_number(it->pareto_k), "note",
                  approximation_note(it, is_laplace ? LAPLACE_NAME : PATHFINDER_NAME, is_reliable), "warning",
                  is_reliable ? doubt : approximation_warning(it, false)));
    bmod_draws_take_approximation(fit->draws, fit->manifest);
    *fit->outcomes =
        (BmodChainOutcome){.settings_comments = arena_printf(
                               fit->arena, "%s%s", bmod_method_comments(fit->arena, run->instance, method, 1),
                               approximation_comments(it)),
                           .tuning_comments = "",
                           .timing_comments = ""};
}

static bool approximate(Arena *arena, const BmodRun *run, int64_t n_shares, BmodError *error) {
    const bool is_laplace = run->plan.method == BMOD_METHOD_LAPLACE;
    const char *doubt = NULL;
    Components found = {0};
    if (is_laplace ? !by_curvature(arena, run, &found, &doubt, error)
                   : !by_paths(arena, run, n_shares, &found, error))
        return false;
    const int64_t n_each = run->plan.sampler.n_draws * (is_laplace ? n_shares : 1);
    const Approximation *it = approximation_new(arena, run->instance, 1, found, n_each, error);
    if (!it || !keep_draws(run, it, error)) return false;
    record(run, it, doubt);
    return true;
}

bool run_approximation(BmodRun *run, const BmodInstance *instance, const BmodPlan *plan, BmodError *error) {
    BmodPlan one_chain = *plan;
    one_chain.n_chains = 1;
    if (!bmod_run_begin(run, instance, &one_chain, error)) return false;
    if (!instance->dimension)
        return bmod_fail(error, "the model has no continuous parameter to approximate; leave out --method");
    Arena *arena = arena_new();
    const bool ok = approximate(arena, run, plan->n_chains, error);
    arena_free(arena);
    return ok;
}
