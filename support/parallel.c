#include "support/parallel.h"

#include "support/arena.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    BmodJob *run;
    void *shared;
    int64_t n_jobs;
    _Atomic int64_t next_job;
    _Atomic int next_worker;
} Queue;

int bmod_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? (int)sysconf(_SC_NPROCESSORS_ONLN)
                                                      : CPU_COUNT(&cores);
}

static void *work(void *argument) {
    Queue *queue = argument;
    int worker = queue->next_worker++;
    for (int64_t job; (job = queue->next_job++) < queue->n_jobs;) queue->run(queue->shared, job, worker);
    return NULL;
}

void bmod_run_jobs(int64_t n_jobs, int n_workers, BmodJob *run, void *shared) {
    Queue queue = {.run = run, .shared = shared, .n_jobs = n_jobs};
    if (n_workers > n_jobs) n_workers = (int)n_jobs;
    pthread_t *threads = calloc((size_t)n_workers + 1, sizeof *threads);
    if (!threads) out_of_memory();
    int n_started = 0;
    /* If the system refuses a thread, those that exist share its jobs. */
    while (n_started + 1 < n_workers && !pthread_create(&threads[n_started], NULL, work, &queue)) n_started++;
    work(&queue);
    for (int i = 0; i < n_started; i++) pthread_join(threads[i], NULL);
    free(threads);
}
