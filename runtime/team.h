/* runtime/team.h: threads that help running chains with short pieces of work. They start when they are first
 * wanted, and sleep between jobs. */
#ifndef BMOD_RUNTIME_TEAM_H
#define BMOD_RUNTIME_TEAM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct BmodTeam BmodTeam;

/* Lets this many threads work at once, the members among them. */
BmodTeam *bmod_team_new(int n_threads);
/* Ends the team's threads. It must have no members. */
void bmod_team_free(BmodTeam *team);

/* A thread that runs a chain is a member of one team meanwhile. Nobody helps any other. */
void bmod_team_join(BmodTeam *team);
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
