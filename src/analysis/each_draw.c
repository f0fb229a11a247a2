/* Whole answers, a draw at a time. */
#include "analysis/cache.h"

#include "runtime/parallel.h"

enum { DRAWS_A_JOB = 32 };

typedef struct {
    Asker **askers;
    const double **answers;
    double *parameters;
    bool has_failed;
    BmodError error;
} Worker;

typedef struct {
    const Study *study;
    int n_questions;
    DrawVisitor *visit;
    void *context;
    Worker *workers;
} Sweep;

static void sweep_draws(void *shared, int64_t job, int number) {
    const Sweep *sweep = shared;
    const Study *study = sweep->study;
    Worker *worker = &sweep->workers[number];
    for (int64_t draw = job * DRAWS_A_JOB; draw < (job + 1) * DRAWS_A_JOB && draw < study->n_draws; draw++) {
        if (study_rules_out(study, draw)) continue;
        study_parameters(study, draw, worker->parameters);
        for (int q = 0; q < sweep->n_questions && !worker->has_failed; q++) {
            worker->answers[q] = ask(worker->askers[q], worker->parameters, (uint64_t)draw, &worker->error);
            worker->has_failed = !worker->answers[q];
        }
        if (worker->has_failed) return;
        sweep->visit(sweep->context, draw, worker->answers);
    }
}

bool questions_each_draw(const Question *const *questions, int count, DrawVisitor *visit, void *context,
                         BmodError *error) {
    const Study *study = questions[0]->study;
    Arena *arena = arena_new();
    const int n_workers = bmod_core_count();
    Sweep sweep = {study, count, visit, context, ARENA_ARRAY(arena, Worker, n_workers)};
    for (Worker *it = sweep.workers; it < sweep.workers + n_workers; it++) {
        it->askers = ARENA_ARRAY(arena, Asker *, count);
        it->answers = ARENA_ARRAY(arena, const double *, count);
        it->parameters = bmod_array_in(arena, study->cache->n_parameters);
        for (int q = 0; q < count; q++) it->askers[q] = asker_new(questions[q]);
    }
    bmod_run_jobs((study->n_draws + DRAWS_A_JOB - 1) / DRAWS_A_JOB, n_workers, sweep_draws, &sweep);
    bool is_done = true;
    for (Worker *it = sweep.workers; it < sweep.workers + n_workers; it++) {
        if (it->has_failed) *error = it->error, is_done = false;
        for (int q = 0; q < count; q++) asker_free(it->askers[q]);
    }
    arena_free(arena);
    return is_done;
}
