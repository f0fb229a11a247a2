/* A point that has a parameter u nearly to itself cannot be left out by weighing the draws, since these hold
 * only values of u that suit it. Given the other parameters, though, u can be integrated out:
 *   p(y[i] | others) = integral of p(u) p(all of the level | u) / integral of p(u) p(its others | u),
 * and the draws of the rest are weighed by that (Li, Qiu, Zhang and Feng 2016). One run of the program takes
 * every level to its next node, so a round finds one point of each level. */
#include "analysis/study/held_out.h"

#include "analysis/study/conditioner.h"
#include "support/parallel.h"

#include <math.h>

/* Five refinements of one score, or two of a pair. Past that a refit is cheaper. */
enum { MOST_NODES = 800, DRAWS_A_JOB = 8 };
/* For a run of the program, and for each point and each level in it. */
static const double seconds_a_run = 3e-7, seconds_a_term = 3e-8;

struct Integrator {
    const Question *question; /* the conditional one */
    Ownership ownership;
    const int64_t *wanted;
    int64_t count, n_rounds;
    int64_t *rounds; /* of each that is wanted */
};

/* One thread's. */
typedef struct {
    const Integrator *integrator;
    Asker *asker;
    double *parameters;
    int64_t *skipped; /* for each level, the point that is no evidence, or -1 */
    double *values;   /* of each that is wanted */
    int64_t n_runs;
} Work;

Integrator *integrator_new(const Question *points, const Ownership *ownership, const int64_t *wanted,
                           int64_t count) {
    Arena *arena = points->study->arena;
    BmodError ignored;
    const Question *question =
        question_derive(points->study, DERIVE_POINTWISE, NULL, ownership->parameter, &ignored);
    if (!question) return NULL;
    LIST_EACH (subject, question->derived->subjects) {
        const Elements *elements = &question->elements[subject - question->derived->subjects.items];
        if (subject->variable->block != BLOCK_PARAMETERS) continue;
        if (elements->count != study_parameter(points->study, subject->name)->count) return NULL;
        LIST_EACH (element, *elements)
            if (element->weight != 1) return NULL;
    }
    Integrator *integrator = ARENA_NEW(arena, Integrator);
    *integrator =
        (Integrator){question, *ownership, wanted, count, .rounds = ARENA_ARRAY(arena, int64_t, count)};
    int64_t *n_wanted = ARENA_ARRAY(arena, int64_t, ownership->n_levels);
    for (int64_t w = 0; w < count; w++) {
        integrator->rounds[w] = n_wanted[ownership->levels[wanted[w]]]++;
        if (integrator->rounds[w] == integrator->n_rounds) integrator->n_rounds++;
    }
    return integrator;
}

static void weigh_levels(Conditioner *it) {
    Work *work = it->context;
    const int64_t *levels = work->integrator->ownership.levels;
    for (int64_t i = 0; i < work->asker->question->size; i++)
        if (levels[i] >= 0 && work->skipped[levels[i]] != i)
            it->rows.items[levels[i]].log_evidence += work->asker->answer[i];
    work->n_runs++;
}

/* Adds the log of the integral with the round's points to their values, or takes away that without them. */
static bool integrate_round(Conditioner *it, int64_t round, bool is_without, BmodError *error) {
    Work *work = it->context;
    const Integrator *integrator = work->integrator;
    const int64_t *levels = integrator->ownership.levels;
    EACH_ROW(row, it) *row = (Row){.log_total = -INFINITY};
    for (int64_t w = 0; w < integrator->count; w++) {
        if (integrator->rounds[w] != round) continue;
        const int64_t point = integrator->wanted[w];
        it->rows.items[levels[point]].is_wanted = true;
        work->skipped[levels[point]] = is_without ? point : -1;
    }
    if (!integrate_rows(it, MOST_NODES, error)) return false;
    for (int64_t w = 0; w < integrator->count; w++) {
        if (integrator->rounds[w] != round) continue;
        const Row *row = &it->rows.items[levels[integrator->wanted[w]]];
        const double log_integral = row->is_open ? NAN : row->log_total;
        work->values[w] = is_without ? work->values[w] - log_integral : log_integral;
    }
    return true;
}

static bool integrate_points(Conditioner *it, BmodError *error) {
    const Integrator *integrator = ((Work *)it->context)->integrator;
    if (it->rows.count != integrator->ownership.n_levels || it->n_scores != it->axes.count ||
        it->n_scores > MOST_SCORES)
        return bmod_fail(error, "'%s' cannot be integrated out", integrator->ownership.parameter);
    it->weigh = weigh_levels;
    for (int64_t round = 0; round < integrator->n_rounds; round++)
        if (!integrate_round(it, round, false, error) || !integrate_round(it, round, true, error))
            return false;
    return true;
}

static void work_begin(Work *work, const Integrator *integrator) {
    const Question *question = integrator->question;
    Asker *asker = asker_new(question);
    Conditioner *it = conditioner_of(asker);
    *work = (Work){integrator, asker, bmod_array_in(it->arena, question->study->cache->n_parameters),
                   ARENA_ARRAY(it->arena, int64_t, integrator->ownership.n_levels),
                   .values = bmod_array_in(it->arena, integrator->count)};
    it->fill = integrate_points;
    it->context = work;
    it->is_rough = true;
}

static bool work_at(Work *work, int64_t draw) {
    BmodError ignored;
    study_parameters(work->asker->question->study, draw, work->parameters);
    return ask(work->asker, work->parameters, (uint64_t)draw, &ignored);
}

double integrator_cost(const Integrator *integrator) {
    const Question *question = integrator->question;
    Work work;
    work_begin(&work, integrator);
    const bool has_run = work_at(&work, question->study->n_draws - 1);
    asker_free(work.asker);
    const double n_terms = (double)(question->size + integrator->ownership.n_levels);
    return has_run ? (double)work.n_runs * (seconds_a_run + seconds_a_term * n_terms) : INFINITY;
}

typedef struct {
    Work *works;
    const int64_t *draws;
    int64_t n_draws, stride;
    double *series;
    BmodProgress *progress;
    atomic_bool has_failed;
} Sweep;

static void sweep_draws(void *shared, int64_t job, int worker) {
    Sweep *sweep = shared;
    Work *work = &sweep->works[worker];
    for (int64_t s = job * DRAWS_A_JOB; s < (job + 1) * DRAWS_A_JOB && s < sweep->n_draws; s++) {
        if (sweep->has_failed || sweep->progress->is_cancelled || !work_at(work, sweep->draws[s])) {
            sweep->has_failed = true;
            return;
        }
        for (int64_t w = 0; w < work->integrator->count; w++)
            sweep->series[w * sweep->stride + s] = work->values[w];
    }
    bmod_progress_add(sweep->progress, 1, "Integrating");
}

bool integrator_run(const Integrator *integrator, const int64_t *draws, int64_t n_draws, double *series,
                    int64_t stride, BmodProgress *progress) {
    const int n_workers = bmod_core_count();
    const int64_t n_jobs = (n_draws + DRAWS_A_JOB - 1) / DRAWS_A_JOB;
    Sweep sweep = {ARENA_ARRAY(integrator->question->study->arena, Work, n_workers), draws, n_draws, stride,
                   .progress = progress};
    sweep.series = series;
    for (int w = 0; w < n_workers; w++) work_begin(&sweep.works[w], integrator);
    bmod_progress_start(progress, n_jobs);
    bmod_run_jobs(n_jobs, n_workers, sweep_draws, &sweep);
    for (int w = 0; w < n_workers; w++) asker_free(sweep.works[w].asker);
    return !sweep.has_failed;
}
