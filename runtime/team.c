#include "runtime/team.h"

#include "runtime/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_HELPERS = 63,
    SPIN_NANOSECONDS = 30000, /* about what sleeping and being woken would cost */
    REST_PER_LOSS = 32,
};

struct BmodTeam {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_finished;
    pthread_t helpers[MAX_HELPERS];
    int n_helpers;
    _Atomic int n_threads, n_busy; /* allowed; members, and helpers at work */
    _Atomic int n_changes;         /* to what a waiting helper looks at */
    _Atomic int64_t rests_until;
    BmodTeamWork *offered;
};

static _Thread_local BmodTeam *own_team;
static _Thread_local int64_t n_jobs_taken;

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Gives up the lock for a moment, or until the value is no longer `seen`. */
static void spin_while(BmodTeam *team, const _Atomic int *value, int seen) {
    pthread_mutex_unlock(&team->lock);
    for (int64_t end = nanoseconds() + SPIN_NANOSECONDS; *value == seen && nanoseconds() < end;) continue;
    pthread_mutex_lock(&team->lock);
}

/* The work with the fewest helpers, or NULL. */
static BmodTeamWork *find_work(const BmodTeam *team) {
    BmodTeamWork *found = NULL;
    for (BmodTeamWork *work = team->offered; work && team->n_busy < team->n_threads; work = work->next)
        if (work->next_job < work->n_jobs && (!found || work->n_helpers < found->n_helpers)) found = work;
    return found;
}

static void help_with(BmodTeam *team, BmodTeamWork *work) {
    work->n_helpers++;
    team->n_busy++;
    pthread_mutex_unlock(&team->lock);
    work->worker(work, true);
    pthread_mutex_lock(&team->lock);
    team->n_busy--;
    if (--work->n_helpers == 0) pthread_cond_broadcast(&team->has_finished);
}

static void *help(void *argument) {
    BmodTeam *team = argument;
    pthread_mutex_lock(&team->lock);
    while (team->n_threads) {
        BmodTeamWork *work = find_work(team);
        if (work) {
            help_with(team, work);
            spin_while(team, &team->n_changes, team->n_changes);
        } else {
            pthread_cond_wait(&team->has_work, &team->lock);
        }
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

BmodTeam *bmod_team_new(int n_threads) {
    BmodTeam *team = bmod_resize(NULL, 1, sizeof *team);
    *team = (BmodTeam){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_work = PTHREAD_COND_INITIALIZER,
                       .has_finished = PTHREAD_COND_INITIALIZER,
                       .n_threads = n_threads};
    return team;
}

void bmod_team_join(BmodTeam *team) {
    own_team = team;
    team->n_busy++;
}

void bmod_team_leave(void) {
    own_team->n_busy--;
    own_team = NULL;
}

void bmod_team_free(BmodTeam *team) {
    pthread_mutex_lock(&team->lock);
    team->n_threads = 0;
    team->n_changes++;
    pthread_cond_broadcast(&team->has_work);
    pthread_mutex_unlock(&team->lock);
    while (team->n_helpers) pthread_join(team->helpers[--team->n_helpers], NULL);
    free(team);
}

int64_t bmod_team_take(BmodTeamWork *work) {
    int64_t job = work->next_job++;
    n_jobs_taken += job < work->n_jobs;
    return job < work->n_jobs ? job : -1;
}

/* If the system refuses a thread, the others do its share. */
static void offer(BmodTeam *team, BmodTeamWork *work) {
    pthread_mutex_lock(&team->lock);
    work->next = team->offered;
    team->offered = work;
    while (team->n_helpers < MAX_HELPERS && team->n_helpers + 1 < team->n_threads &&
           team->n_helpers + 1 < work->n_jobs &&
           !pthread_create(&team->helpers[team->n_helpers], NULL, help, team))
        team->n_helpers++;
    pthread_mutex_unlock(&team->lock);
    team->n_changes++;
    for (int64_t i = 1; i < work->n_jobs && i <= team->n_threads - team->n_busy; i++)
        pthread_cond_signal(&team->has_work);
}

static void withdraw(BmodTeam *team, BmodTeamWork *work) {
    pthread_mutex_lock(&team->lock);
    BmodTeamWork **link = &team->offered;
    while (*link != work) link = &(*link)->next;
    *link = work->next;
    if (work->n_helpers) spin_while(team, &work->n_helpers, work->n_helpers);
    while (work->n_helpers) pthread_cond_wait(&team->has_finished, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

/* On a busy machine a helper can lose its core in the middle of a job. Where waiting for it took longer than
 * doing without, the team rests, for long enough that such losses stay a small part of the time. */
void bmod_team_run(int64_t n_jobs, BmodTeamWorker *worker, void *shared) {
    BmodTeamWork work = {.shared = shared, .worker = worker, .n_jobs = n_jobs};
    BmodTeam *team = own_team;
    int64_t start = nanoseconds();
    if (!team || team->n_busy >= team->n_threads || start < team->rests_until) {
        worker(&work, false);
        return;
    }
    offer(team, &work);
    n_jobs_taken = 0;
    int64_t offered = nanoseconds();
    worker(&work, false);
    int64_t own_time = nanoseconds() - offered;
    withdraw(team, &work);
    int64_t end = nanoseconds(), loss = n_jobs_taken ? end - start - own_time * n_jobs / n_jobs_taken : 0;
    if (loss > SPIN_NANOSECONDS) team->rests_until = end + REST_PER_LOSS * loss;
}
