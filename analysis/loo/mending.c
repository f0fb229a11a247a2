#include "analysis/loo/mending.h"

#include "analysis/draws/derived.h"
#include "analysis/loo/counts.h"
#include "analysis/loo/points.h"
#include "analysis/loo/refits.h"
#include "analysis/study/cache.h"
#include "analysis/study/held_out.h"
#include "runtime/simd.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The bound on each method's work for one fit: so many seconds of one core, or so many times the fit's own
 * work, whichever is more. */
static const double most_seconds = 120, most_times_the_fit = 10;
/* Work that is too short to be worth avoiding. An integral has more than the least draws within it. */
static const double brief_seconds = 0.2;
enum { LEAST_INTEGRATED_DRAWS = 1000 };
/* What a point is expected to take, stepping stones included. */
enum { REFITS_A_POINT = 2 };

/* A k may be low by chance: the draws have missed the tail, and so the score is too high. Where many points
 * have a high k, that is likely of any with a k or a p_loo above the first pair. Otherwise it takes both of
 * the second, which a point with a parameter to itself passes. */
enum { FEWEST_OF_MANY = 5 };
static const double share_of_many = 0.03;
static const double k_among_many = 0.5, p_loo_among_many = 0.3, k_alone = 0.45, p_loo_alone = 0.5;

typedef struct {
    Loo *loo;
    Mending mending;
    const Question *points;
    const Refitter *refitter; /* NULL if there can be none */
    BmodError no_refitter;
    double bound;
    bool has_many_high; /* points with a high k, before any was mended */
} Mender;

static Mender mender_new(Loo *loo, Mending mending) {
    if (!mending.progress) mending.progress = ARENA_NEW(loo->arena, BmodProgress);
    Mender mender = {loo, mending, points_from_terms(loo->question), .bound = most_seconds};
    mender.has_many_high = loo->n_unreliable >= FEWEST_OF_MANY &&
                           (double)loo->n_unreliable >= share_of_many * (double)loo->n_points;
    mender.refitter = refitter_new(mender.points, &mender.no_refitter);
    if (mender.refitter)
        mender.bound = fmax(most_seconds, most_times_the_fit * refitter_cost_of_fit(mender.refitter));
    return mender;
}

static int64_t allowed_refits(const Mender *mender) {
    if (!mender->refitter) return 0;
    return mender->mending.most_refits >= 0 ? mender->mending.most_refits
                                            : (int64_t)(mender->bound / refitter_cost(mender->refitter));
}

typedef LIST(int64_t) Points;

/* Both methods take out a whole point, and not one of its observations. */
static bool is_mendable(const Loo *loo, int64_t point) { return loo_count(loo, point) == 1; }

static bool is_doubtful(const Loo *loo, bool has_many_high, int64_t point) {
    const double k = loo->pareto_k[point], p_loo = loo->p_loo[point];
    return is_mendable(loo, point) && loo->methods[point] == BY_WEIGHTS &&
           (!loo->is_shared || loo->is_shared[point]) &&
           (has_many_high ? k > k_among_many || p_loo > p_loo_among_many
                          : k > k_alone && p_loo > p_loo_alone);
}

static bool needs_mending(const Loo *loo) {
    for (int64_t i = 0; i < loo->n_points; i++)
        if (loo->is_unreliable[i] || is_doubtful(loo, false, i)) return true;
    return false;
}

/* A point that is alone in its level has weights with a heavy tail even where k has missed it, and it costs
 * nothing more. */
static Points points_to_integrate(const Mender *mender, const Ownership *ownership, int64_t *n_in_need) {
    const Loo *loo = mender->loo;
    Points wanted = {0};
    *n_in_need = 0;
    for (int64_t i = 0; i < loo->n_points; i++) {
        if (ownership->levels[i] < 0 || !is_mendable(loo, i)) continue;
        const bool is_in_need = loo->is_unreliable[i] || is_doubtful(loo, mender->has_many_high, i);
        *n_in_need += is_in_need;
        if (is_in_need || (ownership->n_members[ownership->levels[i]] == 1 && loo->methods[i] == BY_WEIGHTS))
            LIST_PUSH(loo->arena, wanted, i);
    }
    return wanted;
}

/* The most that integrating may cost, given what refitting those points would. */
static double worth_of_integrals(const Mender *mender, int64_t n_in_need) {
    const int64_t n_refits = REFITS_A_POINT * n_in_need;
    return n_refits > allowed_refits(mender)
               ? mender->bound
               : fmax(brief_seconds, fmin(mender->bound, (double)n_refits * refitter_cost(mender->refitter)));
}

static void integrate_out(const Mender *mender, const Ownership *ownership) {
    Loo *loo = mender->loo;
    int64_t n_in_need = 0;
    const Points wanted = points_to_integrate(mender, ownership, &n_in_need);
    const Integrator *integrator =
        n_in_need ? integrator_new(mender->points, ownership, wanted.items, wanted.count) : NULL;
    if (!integrator) return;
    const double cost = integrator_cost(integrator);
    const int64_t n_draws =
        (int64_t)fmin((double)loo->n_draws, fmax(LEAST_INTEGRATED_DRAWS, brief_seconds / cost));
    if (cost * (double)n_draws > worth_of_integrals(mender, n_in_need)) return;
    const int64_t stride = bmod_whole_lanes(n_draws);
    double *series = bmod_array_new(stride * wanted.count);
    if (integrator_run(integrator, spaced_draws(loo->arena, mender->points->study->draws, n_draws), n_draws,
                       series, stride, mender->mending.progress) &&
        loo_integrated_points(loo, (PointSeries){wanted.items, wanted.count, series, n_draws, stride}))
        LIST_PUSH(loo->arena, loo->integrated, ownership->parameter);
    free(series);
}

static Points points_to_refit(const Mender *mender, bool takes_doubtful) {
    const Loo *loo = mender->loo;
    Points points = {0};
    for (int64_t i = 0; i < loo->n_points; i++)
        if ((loo->is_unreliable[i] && is_mendable(loo, i)) ||
            (takes_doubtful && is_doubtful(loo, mender->has_many_high, i)))
            LIST_PUSH(loo->arena, points, i);
    return points;
}

/* Refits that would leave some points out of reach would rank nothing, so then there are none. Returns why
 * some points may remain. */
static const char *refit_points(const Mender *mender) {
    Loo *loo = mender->loo;
    const Points all = points_to_refit(mender, true);
    const Points points =
        REFITS_A_POINT * (int64_t)all.count <= allowed_refits(mender) ? all : points_to_refit(mender, false);
    if (!points.count) return NULL;
    if (!mender->refitter)
        return arena_printf(loo->arena, "The model cannot be refitted without them: %s.",
                            mender->no_refitter.text);
    if (points.count > allowed_refits(mender))
        return arena_printf(loo->arena,
                            "Mending them takes more than the %" PRId64
                            " refits that are allowed. Give --refits "
                            "%d, or --folds 10, which takes ten.",
                            allowed_refits(mender), REFITS_A_POINT * all.count);
    const Split split = split_of_points(loo->arena, loo->n_points);
    const RefitPlan plan = {mender->refitter,
                            mender->points,
                            &split,
                            points.items,
                            points.count,
                            allowed_refits(mender) - points.count,
                            mender->mending.progress};
    BmodError error;
    return loo_refit(loo, &plan, &error) ? LOO_OUT_OF_REACH
                                         : arena_printf(loo->arena, "In mending them, %s.", error.text);
}

/* Where the draws are unmixed or approximate, the other points are in doubt too. */
bool loo_mend(Loo *loo, Mending mending, BmodError *error) {
    if (!needs_mending(loo) || !loo->question || loo->is_unmixed ||
        loo->question->study->draws->approximation_note)
        return true;
    const Mender mender = mender_new(loo, mending);
    const Ownerships ownerships = loo->rounded ? (Ownerships){0} : points_ownerships(mender.points);
    LIST_EACH (ownership, ownerships) integrate_out(&mender, ownership);
    loo->remedy = refit_points(&mender);
    if (!loo->remedy && loo->counts)
        loo->remedy = "To mend a row with a weight above 1, fit a row for each observation.";
    loo_conclude(loo);
    return !mender.mending.progress->is_cancelled || bmod_fail(error, "interrupted");
}

/* Each part gets its refit, whatever the bound. Stepping stones get as many again, or what the bound leaves.
 */
static bool refit_parts(Loo *loo, const Split *split, Mending mending, BmodError *error) {
    const Mender mender = mender_new(loo, mending);
    if (!mender.refitter) return bmod_fail(error, "it cannot be refitted: %.1900s", mender.no_refitter.text);
    const int64_t count = split->n_parts - split->first_part, n_left = allowed_refits(&mender) - count;
    const int64_t n_least = mending.most_refits < 0 ? count : 0;
    const RefitPlan plan = {mender.refitter,
                            mender.points,
                            split,
                            split_of_points(loo->arena, split->n_parts).parts + split->first_part,
                            count,
                            n_left > n_least ? n_left : n_least,
                            mender.mending.progress};
    loo->remedy = LOO_OUT_OF_REACH;
    return loo_refit(loo, &plan, error);
}

bool loo_cross_validate(Loo *loo, const Split *split, Mending mending, BmodError *error) {
    loo->split = split;
    loo->counts = NULL;
    const bool ok =
        points_add_up(points_from_terms(loo->question))
            ? loo->is_exact ? loo_exact_parts(loo, loo->question->study, split, error)
                            : refit_parts(loo, split, mending, error)
            : bmod_fail(error, "its log_lik does not add up to its likelihood, so only one point at a "
                               "time can be left out");
    if (!ok) return bmod_reword(error, "cannot cross-validate %s: %s", loo->name, error->text);
    bool *is_kept = ARENA_ARRAY(loo->arena, bool, loo->n_points);
    for (int64_t i = 0; i < loo->n_points; i++) is_kept[i] = split->parts[i] >= split->first_part;
    loo_keep_points(loo, is_kept);
    return true;
}
