/* hosts/common/watch.h: a thread that watches over a run. It gets rows to their files promptly, and sees
 * to it that Ctrl-C, SIGTERM and SIGHUP end the run at once, whatever the chains are in the middle of.
 * Signals belong to the process, so there is one watch at a time. */
#ifndef BMOD_HOSTS_COMMON_WATCH_H
#define BMOD_HOSTS_COMMON_WATCH_H

#include "hosts/common/progress_bar.h"
#include "runtime/fit/chain_file.h"

typedef struct {
    BmodChainFile *const *files;
    int64_t n_files;
    /* If the run has not ended soon after a signal, the files are sealed, this is called on the watch's own
     * thread, and the process exits with status 1. */
    void (*last_words)(const void *context);
    const void *context;
} BmodWatch;

void bmod_watch_begin(const BmodWatch *watch);
void bmod_watch_end(void);

#endif
