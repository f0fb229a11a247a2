/* support/parallel.h: numbered jobs on threads. */
#ifndef BMOD_SUPPORT_PARALLEL_H
#define BMOD_SUPPORT_PARALLEL_H

#include <stdint.h>

/* The cores that this process may use. */
int bmod_core_count(void);

/* `worker` is below n_workers, and no two jobs run at once with the same one. */
typedef void BmodJob(void *shared, int64_t job, int worker);

/* Runs jobs 0 to n_jobs - 1 and waits for them. The caller is one of the workers. */
void bmod_run_jobs(int64_t n_jobs, int n_workers, BmodJob *run, void *shared);

#endif
