/* An answer's values across the draws, a block of rows at a time. */
#include "analysis/study/cache.h"

#include "analysis/study/points.h"
#include "support/parallel.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWS_A_JOB = 64, SERIES_A_JOB = 8, MAX_PASSES = 16 };

typedef struct {
    Asker **askers; /* one for each question */
    double *parameters;
    BmodError error;
    int64_t failed_draw; /* or -1 */
} Worker;

typedef struct {
    const Question *question; /* the first */
    int n_questions;
    SeriesVisitor *visit;
    void *context;
    Worker *workers;
    int64_t first, end; /* the block's slots */
    double *matrix;
    int64_t stride;
} Pass;

static void fill(void *shared, int64_t job, int number) {
    const Pass *pass = shared;
    const Study *study = pass->question->study;
    Worker *worker = &pass->workers[number];
    const uint64_t part = pass->question->derived->skips_unwanted ? (uint64_t)pass->first << 32 : 0;
    for (int64_t draw = job * DRAWS_A_JOB; draw < (job + 1) * DRAWS_A_JOB && draw < study->n_draws; draw++) {
        if (worker->failed_draw >= 0) return;
        const bool occurs = !study_rules_out(study, draw);
        study_parameters(study, draw, worker->parameters);
        for (int q = 0; q < pass->n_questions; q++) {
            Asker *asker = worker->askers[q];
            if (occurs && !asker_run(asker, worker->parameters, part + (uint64_t)draw, &worker->error))
                worker->failed_draw = draw;
            for (int64_t i = 0; i < pass->end - pass->first; i++)
                pass->matrix[i * pass->stride + q * study->n_draws + draw] = occurs ? asker->answer[i] : NAN;
        }
    }
}

static void visit_some(void *shared, int64_t job, int worker) {
    const Pass *pass = shared;
    for (int64_t i = job * SERIES_A_JOB; i < (job + 1) * SERIES_A_JOB && pass->first + i < pass->end; i++)
        pass->visit(pass->context, pass->first + i, &pass->matrix[i * pass->stride], worker);
}

/* Each pass repeats the work that does not go by row. In the short form that is in proportion to the
 * parameters. A block-form program may compute whole vectors, so it gets only a few passes. */
static int64_t rows_a_block(const Question *question) {
    const Study *study = question->study;
    const int64_t rows_a_megabyte = (1 << 17) / study->n_draws + 1;
    const int64_t wanted =
        question->narrows_fully ? study->cache->n_parameters / 2 : question->size / MAX_PASSES + 1;
    const int64_t least = (question->narrows_fully ? 8 : 32) * rows_a_megabyte;
    return wanted > least ? wanted : least;
}

/* Slots rise with keys. */
static void advance_keys(const Question *question, KeyRange *wanted, int64_t end_slot) {
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Elements *elements = &question->elements[s];
        wanted[s].first = wanted[s].last + 1;
        while (wanted[s].last < elements->count && elements->items[wanted[s].last].slot < end_slot)
            wanted[s].last++;
    }
}

static bool report(const Worker *workers, int n_workers, BmodError *error) {
    const Worker *first = NULL;
    for (const Worker *worker = workers; worker < workers + n_workers; worker++)
        if (worker->failed_draw >= 0 && (!first || worker->failed_draw < first->failed_draw)) first = worker;
    return !first ||
           bmod_fail(error, "in draw %lld: %.1900s", (long long)first->failed_draw + 1, first->error.text);
}

bool questions_each_series(const Question *const *questions, int count, SeriesVisitor *visit, void *context,
                           BmodError *error) {
    const Question *question = questions[0];
    const Study *study = question->study;
    Arena *arena = arena_new();
    const int n_workers = bmod_core_count();
    const int64_t n_rows = rows_a_block(question) < question->size ? rows_a_block(question) : question->size;
    /* An odd number of cache lines, so that a draw's values fall in different sets of the cache. */
    Pass pass = {question,
                 count,
                 visit,
                 context,
                 ARENA_ARRAY(arena, Worker, n_workers),
                 .stride = ((count * study->n_draws + BMOD_PADDING + 7) / 8 | 1) * 8};
    pass.matrix = bmod_array_new(n_rows * pass.stride);
    KeyRange **wanted = ARENA_ARRAY(arena, KeyRange *, count);
    for (int q = 0; q < count; q++)
        wanted[q] = ARENA_ARRAY(arena, KeyRange, questions[q]->derived->subjects.count);
    for (int w = 0; w < n_workers; w++) {
        pass.workers[w] = (Worker){ARENA_ARRAY(arena, Asker *, count),
                                   bmod_array_in(arena, study->cache->n_parameters), .failed_draw = -1};
        for (int q = 0; q < count; q++) pass.workers[w].askers[q] = asker_new(questions[q]);
    }
    bool is_done = true;
    for (; is_done && pass.first < question->size; pass.first = pass.end) {
        pass.end = pass.first + n_rows < question->size ? pass.first + n_rows : question->size;
        for (int q = 0; q < count; q++) {
            advance_keys(questions[q], wanted[q], pass.end);
            for (int w = 0; w < n_workers; w++) {
                Asker *asker = pass.workers[w].askers[q];
                asker->first_slot = pass.first;
                asker->end_slot = pass.end;
                asker->wanted = wanted[q];
            }
        }
        bmod_run_jobs((study->n_draws + DRAWS_A_JOB - 1) / DRAWS_A_JOB, n_workers, fill, &pass);
        is_done = report(pass.workers, n_workers, error);
        if (is_done)
            bmod_run_jobs((pass.end - pass.first + SERIES_A_JOB - 1) / SERIES_A_JOB, n_workers, visit_some,
                          &pass);
    }
    for (int w = 0; w < n_workers; w++)
        for (int q = 0; q < count; q++) asker_free(pass.workers[w].askers[q]);
    free(pass.matrix);
    arena_free(arena);
    return is_done;
}

bool question_each_series(const Question *question, SeriesVisitor *visit, void *context, BmodError *error) {
    return questions_each_series(&question, 1, visit, context, error);
}
