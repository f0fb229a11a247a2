/* A point's score is the mean of its likelihood L over a refit's draws. Where a few draws decide that mean,
 * as for an outlier, it is reached by stepping stones (Xie, Lewis, Fan, Kuo and Chen 2011): refits with L to
 * the powers 0 < t1 < t2..., each of which gives the mean of L to the next power less its own.
 *
 * A series needs no refit for every time, since the draws of one can be weighed by the times that follow it
 * until the weights grow uneven (Buerkner, Gabry and Vehtari 2020). */
#include "analysis/loo/refits.h"

#include "analysis/draws/arrays.h"
#include "analysis/study/held_out.h"
#include "runtime/simd.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <stdlib.h>

/* Effective draws. The error of a log mean is about 1 / sqrt of them: 0.14, 0.07 and 0.045. A single point
 * gets the second where the work allows, as does each stepping stone; a series is weighed while it has the
 * third. */
enum { LEAST_ESS = 50, GOOD_ESS = 200, SERIES_ESS = 500 };
enum { MOST_STONES = 16, POINTS_A_BLOCK = 1024 };
/* A series is cut into stretches so that cores can share it. Their number is fixed, so that the result is. */
enum { N_STRETCHES = 8 };

typedef struct {
    int64_t n_refits, n_divergent;
    bool has_failed;
    BmodError error;
} Tally;

typedef struct {
    Loo *loo;
    const RefitPlan *plan;
    int64_t n_jobs;
    Tally *tallies;
} Shared;

typedef struct {
    Loo *loo;
    const RefitPlan *plan;
    Tally *tally;
    Arena *arena;
    int n_threads;
    int64_t part, n_spare, n_stones;
    double *powers;
    Asker *weigher, *scorer; /* of the likelihood, and of the same or its rounding */
    Refit refit;             /* with no arena while there is none */
    double *log_weights;     /* of its draws */
    LIST(int64_t) members;   /* the part's points */
} Job;

typedef struct {
    double log_mean, ess;
} Average;

/* Of exp(power * values + shifts). `shifts` may be NULL. */
static Average average_of(const double *values, double power, const double *shifts, int64_t count) {
    double *terms = bmod_array_new(count);
    for (int64_t s = 0; s < count; s++) terms[s] = power * values[s] + (shifts ? shifts[s] : 0);
    const double total = array_sum(terms, count);
    const double most = isnan(total) ? NAN : array_greatest(terms, count);
    Average average = {most, 0};
    if (isfinite(most)) {
        array_exp(terms, terms, count, 1, most);
        const Moments moments = array_moments(terms, count);
        average = (Average){most + log(moments.mean),
                            (double)count / (1 + moments.variance / (moments.mean * moments.mean))};
    }
    free(terms);
    return average;
}

static void drop_refit(Refit *refit) {
    arena_free(refit->arena);
    *refit = (Refit){0};
}

static bool run_refit(Job *job, Refit *refit) {
    drop_refit(refit);
    const RefitOrder order = {job->powers, job->part + job->n_stones * job->plan->split->n_parts,
                              job->n_threads, job->plan->progress};
    if (!refit_run(job->plan->refitter, order, refit, &job->tally->error)) return false;
    job->tally->n_refits++;
    job->tally->n_divergent += refit->has_divergences;
    return true;
}

/* The longest, by halving its logarithm's range. Too little of the point's support may leave none that is
 * good.
 */
static double next_step(const double *log_likelihoods, int64_t n_draws, double room) {
    double low = log(1e-30), high = log(room);
    for (int halving = 0; halving < 12; halving++) {
        const double middle = (low + high) / 2;
        *(average_of(log_likelihoods, exp(middle), NULL, n_draws).ess >= GOOD_ESS ? &low : &high) = middle;
    }
    return average_of(log_likelihoods, room, NULL, n_draws).ess >= GOOD_ESS ? room : exp(low);
}

static bool needs_stone(const Job *job, Average score) {
    const double wanted = job->plan->split->n_parts == job->plan->split->n_points ? GOOD_ESS : LEAST_ESS;
    return score.ess < wanted && isfinite(score.log_mean) && job->n_stones < job->n_spare &&
           refitter_tempers(job->plan->refitter);
}

/* With Z(t) the evidence at the power t and P the score, the mean of P is Z(t) / Z(0) times that of P / L^t
 * at t.
 */
static bool climb_stones(Job *job, int64_t point, Average *score) {
    const int64_t n = job->refit.n_draws;
    double *likelihoods = bmod_array_in(job->arena, n), *scores = bmod_array_in(job->arena, n);
    double *power = &job->powers[point], log_ratio = 0;
    BmodError *error = &job->tally->error;
    Refit stone = {0};
    bool ok = refit_ask(&job->refit, job->weigher, &point, 1, likelihoods, n, error);
    for (int i = 0; ok && i < MOST_STONES && *power < 1 && !stone.is_unmixed && needs_stone(job, *score);
         i++) {
        const double step = next_step(likelihoods, n, 1 - *power);
        const Average ratio = average_of(likelihoods, step, NULL, n);
        if (ratio.ess < LEAST_ESS) break;
        log_ratio += ratio.log_mean;
        *power = fmin(1, *power + step);
        job->n_stones++;
        ok = run_refit(job, &stone) && refit_ask(&stone, job->weigher, &point, 1, likelihoods, n, error) &&
             refit_ask(&stone, job->scorer, &point, 1, scores, n, error);
        if (!ok || stone.is_unmixed) break;
        *score = average_of(likelihoods, -*power, scores, n);
        score->log_mean += log_ratio;
    }
    *power = 0;
    drop_refit(&stone);
    return ok;
}

typedef bool BlockVisitor(Job *job, int64_t point, const double *series);

/* Visits each of the part's points with its value in each draw, until the visitor returns false. */
static bool visit_members(Job *job, Asker *asker, BlockVisitor *visit) {
    const int64_t stride = bmod_whole_lanes(job->refit.n_draws), count = job->members.count;
    double *series = bmod_array_new(stride * (count < POINTS_A_BLOCK ? count : POINTS_A_BLOCK));
    bool goes_on = true;
    for (int64_t first = 0; goes_on && first < count; first += POINTS_A_BLOCK) {
        const int64_t length = count - first < POINTS_A_BLOCK ? count - first : POINTS_A_BLOCK;
        const int64_t *points = job->members.items + first;
        goes_on = refit_ask(&job->refit, asker, points, length, series, stride, &job->tally->error);
        job->tally->has_failed |= !goes_on;
        for (int64_t i = 0; goes_on && i < length; i++) goes_on = visit(job, points[i], series + i * stride);
    }
    free(series);
    return goes_on;
}

static bool score_afresh(Job *job, int64_t point, const double *series) {
    Average score = average_of(series, 1, NULL, job->refit.n_draws);
    if (needs_stone(job, score) && !job->refit.is_unmixed && !climb_stones(job, point, &score)) {
        job->tally->has_failed = true;
        return false;
    }
    const bool is_reliable = score.ess >= LEAST_ESS && !job->refit.is_unmixed;
    if (is_reliable || job->loo->split) loo_set_point(job->loo, point, score.log_mean, BY_REFIT, is_reliable);
    return true;
}

static bool score_by_weights(Job *job, int64_t point, const double *series) {
    const int64_t n = job->refit.n_draws;
    const Average score = average_of(series, 1, job->log_weights, n);
    loo_set_point(job->loo, point, score.log_mean - average_of(job->log_weights, 1, NULL, n).log_mean,
                  BY_WEIGHTS, true);
    return score.ess >= GOOD_ESS;
}

static bool add_to_weights(Job *job, int64_t point, const double *series) {
    (void)point;
    for (int64_t s = 0; s < job->refit.n_draws; s++) job->log_weights[s] += series[s];
    return true;
}

static bool can_weigh(const Job *job) {
    return job->refit.arena && !job->refit.is_unmixed && refitter_tempers(job->plan->refitter) &&
           average_of(job->log_weights, 1, NULL, job->refit.n_draws).ess >= SERIES_ESS;
}

static void score_part(Job *job) {
    const Split *split = job->plan->split;
    job->members.count = 0;
    for (int64_t i = 0; i < split->n_points; i++) {
        job->powers[i] = !split_omits(split, job->part, i);
        if (split->parts[i] == job->part) LIST_PUSH(job->arena, job->members, i);
    }
    const bool is_scored = can_weigh(job) && visit_members(job, job->scorer, score_by_weights);
    if (!is_scored && !job->tally->has_failed) {
        if ((job->tally->has_failed = !run_refit(job, &job->refit))) return;
        job->log_weights = bmod_array_in(job->refit.arena, job->refit.n_draws);
        visit_members(job, job->scorer, score_afresh);
    }
    if (split->is_future && !job->tally->has_failed) visit_members(job, job->weigher, add_to_weights);
}

static void run_job(void *argument, int64_t number, int worker) {
    (void)worker;
    const Shared *shared = argument;
    const RefitPlan *plan = shared->plan;
    const int64_t n_jobs = shared->n_jobs;
    Job job = {shared->loo,
               plan,
               &shared->tallies[number],
               arena_new(),
               n_jobs < bmod_core_count() ? bmod_core_count() / (int)n_jobs : 1,
               .n_spare = (plan->n_spare + number) / n_jobs,
               .weigher = asker_new(plan->points),
               .scorer = asker_new(shared->loo->rounded ? shared->loo->rounded : plan->points)};
    job.powers = bmod_array_in(job.arena, plan->split->n_points);
    asker_hold_out(job.weigher, job.powers);
    asker_hold_out(job.scorer, job.powers);
    for (int64_t i = number * plan->n_parts / n_jobs; i < (number + 1) * plan->n_parts / n_jobs; i++) {
        if (job.tally->has_failed || plan->progress->is_cancelled) break;
        job.part = plan->parts[i];
        score_part(&job);
        bmod_progress_add(plan->progress, 1, "Refitting");
    }
    drop_refit(&job.refit);
    asker_free(job.weigher);
    asker_free(job.scorer);
    arena_free(job.arena);
}

bool loo_refit(Loo *loo, const RefitPlan *plan, BmodError *error) {
    Shared shared = {loo, plan,
                     .n_jobs =
                         plan->split->is_future && plan->n_parts > N_STRETCHES ? N_STRETCHES : plan->n_parts};
    shared.tallies = ARENA_ARRAY(loo->arena, Tally, shared.n_jobs);
    bmod_progress_start(plan->progress, plan->n_parts);
    bmod_run_jobs(shared.n_jobs, bmod_core_count(), run_job, &shared);
    bool ok = true;
    for (const Tally *tally = shared.tallies; tally < shared.tallies + shared.n_jobs; tally++) {
        loo->n_refits += tally->n_refits;
        loo->n_divergent_refits += tally->n_divergent;
        if (ok && tally->has_failed) ok = bmod_fail(error, "a refit failed: %.1900s", tally->error.text);
    }
    return plan->progress->is_cancelled ? bmod_fail(error, "interrupted") : ok;
}
