/* Only R's own thread may call R. So the library's threads leave their news here, and that thread shows it.
 */
#include "glue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Soon enough for Ctrl-C to feel immediate. */
enum { NANOSECONDS_BETWEEN_LOOKS = 100000000, NANOSECONDS_IN_SECOND = 1000000000, PROGRESS_WIDTH = 50 };

static pthread_mutex_t news_lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *printed_stream;
static char *printed;
static size_t printed_length;

void keep_printed(const char *text, size_t length) {
    pthread_mutex_lock(&news_lock);
    if (!printed_stream) printed_stream = open_memstream(&printed, &printed_length);
    if (printed_stream) fwrite(text, 1, length, printed_stream);
    pthread_mutex_unlock(&news_lock);
}

void show_printed(void) {
    pthread_mutex_lock(&news_lock);
    if (printed_stream) fclose(printed_stream);
    char *text = printed;
    printed_stream = NULL;
    printed = NULL;
    pthread_mutex_unlock(&news_lock);
    if (text) REprintf("%s", text);
    free(text);
}

typedef struct {
    char text[PROGRESS_WIDTH];
} ProgressLine;

typedef struct {
    Task task;
    BmodError *error;
    const void *result;
    pthread_t thread;
    pthread_cond_t ended;
    bool has_ended; /* this and the line are under news_lock */
    ProgressLine line;
    bool has_shown_line;
    atomic_bool is_cancelled;
} Job;

static bool hear(void *context, const char *phase, double share) {
    Job *job = context;
    pthread_mutex_lock(&news_lock);
    snprintf(job->line.text, sizeof job->line.text, "%s: %.0f%%", phase, 100 * share);
    pthread_mutex_unlock(&news_lock);
    return !job->is_cancelled;
}

static void *work(void *context) {
    Job *job = context;
    job->result = job->task.work(job->task.request, (BmodListener){hear, job}, job->error);
    pthread_mutex_lock(&news_lock);
    job->has_ended = true;
    pthread_cond_signal(&job->ended);
    pthread_mutex_unlock(&news_lock);
    return NULL;
}

static bool ends_soon(Job *job, ProgressLine *line) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NANOSECONDS_BETWEEN_LOOKS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_IN_SECOND;
    until.tv_nsec %= NANOSECONDS_IN_SECOND;
    pthread_mutex_lock(&news_lock);
    if (!job->has_ended) pthread_cond_timedwait(&job->ended, &news_lock, &until);
    const bool has_ended = job->has_ended;
    *line = job->line;
    pthread_mutex_unlock(&news_lock);
    return has_ended;
}

static SEXP watch(void *context) {
    Job *job = context;
    for (ProgressLine line; !ends_soon(job, &line);) {
        show_printed();
        if (job->task.shows_progress && line.text[0]) {
            job->has_shown_line = true;
            REprintf("%-*s\r", PROGRESS_WIDTH, line.text);
        }
        R_CheckUserInterrupt();
    }
    return R_NilValue;
}

static void finish(void *context, Rboolean is_interrupted) {
    Job *job = context;
    job->is_cancelled = is_interrupted;
    pthread_join(job->thread, NULL);
    pthread_cond_destroy(&job->ended);
    if (is_interrupted && job->result) job->task.release(job->result);
    if (job->has_shown_line) REprintf("%*s\r", PROGRESS_WIDTH, "");
    show_printed();
}

const void *await_task(Task task, BmodError *error) {
    SEXP continuation = PROTECT(R_MakeUnwindCont());
    Job job = {.task = task, .error = error, .ended = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&job.thread, NULL, work, &job)) Rf_error("the system refused a new thread");
    R_UnwindProtect(watch, &job, finish, &job, continuation);
    UNPROTECT(1);
    return job.result;
}
