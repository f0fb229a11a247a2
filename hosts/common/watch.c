#include "hosts/common/watch.h"

#include "support/terminal.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* In nanoseconds. The grace runs from a signal to the end of the process. */
enum { FLUSH_INTERVAL = 400000000, GRACE = 150000000, NANOSECONDS_A_SECOND = 1000000000 };

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    BmodWatch watch;
    struct sigaction before[COUNT_OF(signals)];
    pthread_t thread;
    bool has_thread;
    sem_t news;
    atomic_bool is_interrupted, is_over;
} state;

static void on_signal(int number) {
    (void)number;
    bmod_cancel(&bmod_progress);
    if (!atomic_exchange(&state.is_interrupted, true)) sem_post(&state.news);
}

/* Returns when the time is up or the watch is over, or else at a signal if there had been none. */
static void wait_a_while(bool was_interrupted) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += was_interrupted ? GRACE : FLUSH_INTERVAL;
    until.tv_sec += until.tv_nsec / NANOSECONDS_A_SECOND;
    until.tv_nsec %= NANOSECONDS_A_SECOND;
    while (!state.is_over && state.is_interrupted == was_interrupted)
        if (sem_clockwait(&state.news, CLOCK_MONOTONIC, &until) && errno == ETIMEDOUT) return;
}

static void *keep_watch(void *unused) {
    const BmodWatch *watch = &state.watch;
    while (!state.is_over && !state.is_interrupted) {
        wait_a_while(false);
        for (int64_t i = 0; i < watch->n_files; i++) bmod_chain_file_flush(watch->files[i]);
    }
    wait_a_while(true);
    if (state.is_over) return unused;
    for (int64_t i = 0; i < watch->n_files; i++) bmod_chain_file_seal(watch->files[i]);
    watch->last_words(watch->context);
    fflush(stderr);
    _exit(BMOD_EXIT_FAULT);
}

void bmod_watch_begin(const BmodWatch *watch) {
    state.watch = *watch;
    state.is_interrupted = state.is_over = false;
    sem_init(&state.news, 0, 0);
    state.has_thread = !pthread_create(&state.thread, NULL, keep_watch, NULL);
    /* With no thread to end the process, a second signal does. */
    const struct sigaction action = {.sa_handler = on_signal,
                                     .sa_flags = SA_RESTART | (state.has_thread ? 0 : (int)SA_RESETHAND)};
    for (int i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &state.before[i]);
        if (state.before[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL); /* nohup still holds */
    }
}

void bmod_watch_end(void) {
    state.is_over = true;
    sem_post(&state.news);
    if (state.has_thread) pthread_join(state.thread, NULL);
    for (int i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &state.before[i], NULL);
}
