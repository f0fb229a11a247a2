/* runtime/team.h: threads that help running chains with short pieces of work. There is one team in a process,
 * as there is one set of cores. Its threads start when they are first wanted, and sleep between jobs. */
#ifndef BMOD_RUNTIME_TEAM_H
#define BMOD_RUNTIME_TEAM_H

#include <stdbool.h>
#include <stdint.h>

/* Lets this many threads work at once, the members among them. Until then, and after closing, nobody helps.
 */
void bmod_team_open(int n_threads);
/* Ends the team's threads. No work may be running. */
void bmod_team_close(void);

/* A thread that runs a chain is a member meanwhile. */
void bmod_team_join(void);
void bmod_team_leave(void);

typedef struct BmodTeamWork BmodTeamWork;

/* Does the jobs that bmod_team_take gives it, until there are none. */
typedef void BmodTeamWorker(BmodTeamWork *work, bool is_helper);

struct BmodTeamWork {
    void *shared;
    BmodTeamWorker *worker;
    int64_t n_jobs;
    _Atomic int64_t next_job;
    _Atomic int n_helpers;
    BmodTeamWork *next;
};

/* Calls `worker` on this thread and on any that are spare, and waits for them. */
void bmod_team_run(int64_t n_jobs, BmodTeamWorker *worker, void *shared);

/* The number of a job that no other thread has, or -1. */
int64_t bmod_team_take(BmodTeamWork *work);

#endif
