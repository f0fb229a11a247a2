#include "runtime/sampler/scouting.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    pthread_mutex_t lock;
    bool is_done;
    BmodAtlas *atlas;
    BmodError error;
} Set;

struct BmodScouting {
    Arena *arena;
    const BmodChainJob *jobs;
    Set **sets;    /* for each job; NULL if it wants no atlas */
    int n_threads; /* for each set */
    const atomic_bool *stop;
};

static void free_set(void *argument) {
    Set *set = argument;
    bmod_atlas_free(set->atlas);
    pthread_mutex_destroy(&set->lock);
}

static bool have_one_atlas(const BmodChainJob *one, const BmodChainJob *other) {
    const double *values = one->start.values, *others = other->start.values;
    if (one->instance != other->instance || one->settings.as_written != other->settings.as_written ||
        one->start.radius != other->start.radius)
        return false;
    return values == others ||
           (values && others && !memcmp(values, others, (size_t)one->instance->n_values * sizeof *values));
}

/* Callers list the chains of one posterior together. */
BmodScouting *bmod_scouting_new(const BmodChainJob *jobs, int64_t n_jobs, int n_threads,
                                const atomic_bool *stop) {
    Arena *arena = arena_new();
    Set **sets = ARENA_ARRAY(arena, Set *, n_jobs);
    int n_sets = 0;
    for (int64_t j = 0; j < n_jobs; j++) {
        if (!bmod_wants_atlas(jobs[j].instance, &jobs[j].settings, &jobs[j].start)) continue;
        if (j && have_one_atlas(&jobs[j - 1], &jobs[j])) sets[j] = sets[j - 1];
        if (sets[j]) continue;
        sets[j] = arena_defer(arena, free_set, ARENA_NEW(arena, Set));
        pthread_mutex_init(&sets[j]->lock, NULL);
        n_sets++;
    }
    BmodScouting *scouting = ARENA_NEW(arena, BmodScouting);
    *scouting =
        (BmodScouting){arena, jobs, sets, n_sets && n_sets < n_threads ? n_threads / n_sets : 1, stop};
    return scouting;
}

void bmod_scouting_free(BmodScouting *scouting) { arena_free(scouting->arena); }

bool bmod_scout_for(BmodScouting *scouting, BmodChainJob *job) {
    Set *set = scouting->sets[job - scouting->jobs];
    if (!set) return true;
    pthread_mutex_lock(&set->lock);
    if (!set->is_done)
        set->atlas = bmod_atlas_new(job->instance, job->settings.as_written, &job->start, scouting->n_threads,
                                    scouting->stop, &set->error);
    set->is_done = true;
    pthread_mutex_unlock(&set->lock);
    job->atlas = set->atlas;
    if (!job->atlas) job->error = set->error;
    return job->atlas;
}
