/* Whole answers, a draw at a time. */
#include "analysis/study/cache.h"

#include "support/parallel.h"

/* Where the draws are few, a job has fewer, so that each worker gets several jobs. */
enum { MOST_DRAWS_A_JOB = 32, LEAST_JOBS_A_WORKER = 8 };

typedef struct {
    Asker **askers;
    const double **answers;
    double *parameters;
    bool has_failed;
    BmodError error;
} Worker;

typedef struct {
    const Question *const *questions;
    int n_questions;
    const int64_t *chosen; /* NULL for all */
    int64_t n_draws;
    DrawVisitor *visit;
    void *context;
    int64_t draws_a_job;
    Worker *workers;
} Sweep;

static void sweep_draws(void *shared, int64_t job, int number) {
    const Sweep *sweep = shared;
    const Study *study = sweep->questions[0]->study;
    Worker *worker = &sweep->workers[number];
    const int64_t first = job * sweep->draws_a_job;
    for (int64_t index = first; index < first + sweep->draws_a_job && index < sweep->n_draws; index++) {
        const int64_t draw = sweep->chosen ? sweep->chosen[index] : index;
        if (study_rules_out(study, draw)) continue;
        study_parameters(study, draw, worker->parameters);
        for (int q = 0; q < sweep->n_questions && !worker->has_failed; q++) {
            worker->answers[q] = ask(worker->askers[q], worker->parameters, (uint64_t)index, &worker->error);
            worker->has_failed = !worker->answers[q];
        }
        if (worker->has_failed) return;
        sweep->visit(sweep->context, (AskedDraw){index, worker->parameters, worker->answers});
    }
}

static bool run_sweep(Sweep sweep, BmodError *error) {
    const Study *study = sweep.questions[0]->study;
    Arena *arena = arena_new();
    const int n_workers = bmod_core_count(), count = sweep.n_questions;
    const int64_t share = sweep.n_draws / n_workers / LEAST_JOBS_A_WORKER + 1;
    sweep.draws_a_job = share < MOST_DRAWS_A_JOB ? share : MOST_DRAWS_A_JOB;
    sweep.workers = ARENA_ARRAY(arena, Worker, n_workers);
    for (Worker *it = sweep.workers; it < sweep.workers + n_workers; it++) {
        it->askers = ARENA_ARRAY(arena, Asker *, count);
        it->answers = ARENA_ARRAY(arena, const double *, count);
        it->parameters = bmod_array_in(arena, study->cache->n_parameters);
        for (int q = 0; q < count; q++) it->askers[q] = asker_new(sweep.questions[q]);
    }
    bmod_run_jobs((sweep.n_draws + sweep.draws_a_job - 1) / sweep.draws_a_job, n_workers, sweep_draws,
                  &sweep);
    bool is_done = true;
    for (Worker *it = sweep.workers; it < sweep.workers + n_workers; it++) {
        if (it->has_failed) *error = it->error, is_done = false;
        for (int q = 0; q < count; q++) asker_free(it->askers[q]);
    }
    arena_free(arena);
    return is_done;
}

bool questions_each_draw(const Question *const *questions, int count, DrawVisitor *visit, void *context,
                         BmodError *error) {
    return run_sweep(
        (Sweep){questions, count, NULL, questions[0]->study->n_draws, .visit = visit, .context = context},
        error);
}

bool question_at_draws(const Question *question, const int64_t *chosen, int64_t n_chosen, DrawVisitor *visit,
                       void *context, BmodError *error) {
    return run_sweep((Sweep){&question, 1, chosen, n_chosen, .visit = visit, .context = context}, error);
}
